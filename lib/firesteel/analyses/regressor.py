"""A fitted regressor: the encoding and a Spark ML model."""

from dataclasses import dataclass
from typing import Any, Self

from pyspark.sql import Column, DataFrame

from firesteel.analyses.supervised.predictor import Predictor


@dataclass(frozen=True, repr=False)
class Regressor(Predictor):
    """Adds `prediction`, a double."""

    job = "regress"
    outputs = ("prediction",)

    def against(self, df: DataFrame, actual: Column) -> DataFrame:
        """The columns `actual` and `prediction`."""
        return self._score(df, [actual.alias("actual")])

    def _score(self, df: DataFrame, carried: list[Column]) -> DataFrame:
        encoded = self.encoding.encode(df, carried)
        return self.fitted.transform(encoded).select(*encoded.columns[:-1], "prediction")

    @classmethod
    def _read(cls, folder: str, manifest: dict[str, Any]) -> Self:
        return cls(*cls._shared(folder, manifest))
