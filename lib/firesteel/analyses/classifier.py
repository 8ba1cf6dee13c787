"""A fitted classifier: the encoding, a Spark ML model, the labels and how to decide."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from pydantic import BaseModel
from pyspark.ml.functions import vector_to_array
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from firesteel.analyses.labels import Labels
from firesteel.analyses.supervised.predictor import Predictor


class Decision(BaseModel, frozen=True):
    """From a Spark ML classifier's output to probabilities and a class."""

    slope: float | None = None  # if given, the probabilities are softmax(slope * rawPrediction)
    threshold: float | None = None  # the least probability at which the positive class is chosen

    def apply(self, scored: DataFrame, carried: Sequence[str], classes: int) -> DataFrame:
        """The `carried` columns, `chances` of each class, the `predicted` one, and a `score`.

        The score is the chance of the positive class of two, or else of the predicted class.
        """
        chances, predicted = F.col("chances"), F.col("prediction")
        if self.threshold is not None:
            predicted = (chances[1] >= self.threshold).cast("double")
        score = chances[1] if classes == 2 else chances[predicted.cast("int")]
        return scored.withColumn("chances", self._chances()).select(
            *carried, chances, predicted.alias("predicted"), score.alias("score")
        )

    def against(self, scored: DataFrame, classes: int) -> DataFrame:
        """The columns that `evaluate` reads, from a model's output with the class as `label`."""
        # A grouped split can leave a class out of the training rows, and so out of the vector.
        chance = F.coalesce(F.get("chances", F.col("label").cast("int")), F.lit(0.0))
        squares = F.aggregate("chances", F.lit(0.0), lambda total, each: total + each * each)
        return self.apply(scored, ["label"], classes).select(
            F.col("label").alias("actual"),
            "predicted",
            "score",
            chance.alias("chance"),
            (squares - 2 * chance + 1).alias("squared_error"),
        )

    def _chances(self) -> Column:
        if (slope := self.slope) is None:
            return vector_to_array(F.col("probability"))
        scores = F.transform(vector_to_array(F.col("rawPrediction")), lambda raw: raw * slope)
        return F.aggregate(
            scores,
            F.lit(float("-inf")),
            lambda total, each: F.greatest(total, each) + F.log1p(F.exp(-F.abs(total - each))),
            lambda log_total: F.transform(scores, lambda each: F.exp(each - log_total)),
        )


@dataclass(frozen=True, repr=False)
class Classifier(Predictor):
    """Adds `prediction`, and the `probability` of the positive class, or else of that one."""

    job = "classify"
    outputs = ("prediction", "probability")
    counted = "prediction"

    labels: Labels
    decision: Decision

    def against(self, df: DataFrame, actual: Column) -> DataFrame:
        """The columns that `evaluate` reads, given each row's class number."""
        scored = self.fitted.transform(self.encoding.encode(df, [actual.alias("label")]))
        return self.decision.against(scored, len(self.labels.classes))

    def _score(self, df: DataFrame, carried: list[Column]) -> DataFrame:
        encoded = self.encoding.encode(df, carried)
        names, classes = encoded.columns[:-1], len(self.labels.classes)
        decided = self.decision.apply(self.fitted.transform(encoded), names, classes)
        return decided.select(*names, self.labels.value(F.col("predicted")), "score")

    def _write(self, folder: str) -> dict[str, Any]:
        own = {"labels": self.labels.model_dump(), "decision": self.decision.model_dump()}
        return super()._write(folder) | own

    @classmethod
    def _read(cls, folder: str, manifest: dict[str, Any]) -> Self:
        labels = Labels.model_validate(manifest["labels"])
        decision = Decision.model_validate(manifest.get("decision", {}))
        return cls(*cls._shared(folder, manifest), labels, decision)
