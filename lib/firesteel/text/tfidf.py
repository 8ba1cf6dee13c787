"""The TF-IDF estimator."""

import logging
from typing import Any, Self

from pyspark.ml import Estimator
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame

from firesteel.engine.choice import choose
from firesteel.engine.params import HasEngine, set_checked
from firesteel.errors import DataError
from firesteel.text import counting, stages
from firesteel.text.model import TfIdfModel
from firesteel.text.params import TfIdfParams

log = logging.getLogger(__name__)


class NoTerms(DataError):
    """No term is common enough to be a feature."""


class TfIdf(
    Estimator[TfIdfModel], TfIdfParams, HasEngine, DefaultParamsReadable, DefaultParamsWritable
):
    """Turns text, or arrays of tokens, into sparse TF-IDF vectors. See `explainParams()`."""

    __module__ = "firesteel.text"  # Spark saves this path

    def __init__(self, **settings: Any):
        super().__init__()
        self.setParams(**settings)

    def setParams(self, **settings: Any) -> Self:
        set_checked(self, settings)
        return self

    def _fit(self, dataset: DataFrame) -> TfIdfModel:
        recipe = self._recipe()
        self._check_weighting()
        documents = self._only_documents(dataset)
        size, fewest = self._get("numFeatures"), self._get("minDocFreq")

        def native() -> counting.Frequencies:
            if self._get("hashed"):
                return counting.count_hashed(documents, recipe, size)
            return counting.count_vocabulary(documents, recipe, size, fewest)

        frequencies, engine = choose(
            self.getEngine(), "TfIdf", native, mllib=lambda: stages.count(self, documents)
        )
        model = TfIdfModel(frequencies, engine)
        model._set(**{param.name: self._get(param.name) for param in model.params})
        model._set(stopWords=list(recipe.stop_words) or None)  # Spark's lists may change
        if not model.size:
            raise NoTerms(
                f"No term in {self.getInputCol()!r} occurs in {max(1, fewest)} or more documents. "
                "Check the column, or lower minDocFreq."
            )
        log.info("TfIdf: about %.1f%% of terms share a feature", 100 * model.collisionRate)
        return model
