"""What a fitted classifier and a fitted regressor share: the encoding and a Spark ML model."""

from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame

from firesteel.analyses.features.encoding import Encoding
from firesteel.analyses.fitted import FittedModel
from firesteel.analyses.supervised.learner import learner_named
from firesteel.io import storage


@dataclass(frozen=True, repr=False)
class Predictor(FittedModel):
    name: str
    encoding: Encoding
    fitted: Any

    def check(self, df: DataFrame) -> None:
        self.encoding.check(df)

    def _write(self, folder: str) -> dict[str, Any]:
        self.fitted.save(storage.join(folder, "estimator"))
        stored_as = type(self.fitted).__name__
        return {"model": self.name, "stored_as": stored_as, **self.encoding.write(folder)}

    @classmethod
    def _shared(cls, folder: str, manifest: dict[str, Any]) -> tuple[str, Encoding, Any]:
        learner = learner_named(manifest["model"], classifies=cls.job == "classify")
        fitted = learner.load(storage.join(folder, "estimator"), manifest.get("stored_as"))
        return manifest["model"], Encoding.read(folder, manifest), fitted
