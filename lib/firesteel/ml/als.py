"""MLlib's ALS, fitted on the engine."""

import os
import re
from typing import Any

from pyspark import SparkContext
from pyspark.ml import recommendation
from pyspark.sql import DataFrame

from firesteel.engine.appending import require_free
from firesteel.engine.budget import parse_size
from firesteel.engine.workspace import Workspace
from firesteel.errors import NotNative, UsageError
from firesteel.kernels.als import Objective
from firesteel.kernels.ranking import Embedding
from firesteel.ml.als_input import Names, PackedRatings, require_room, selected
from firesteel.ml.als_model import ALSModel, java_model
from firesteel.ml.native import NativeEstimator
from firesteel.ml.solvers import alternating

HIGHEST_RANK = 1024  # a factor lives in the processor's registers, or near them
_LARGEST = 1e12  # of ratings, whose squares are summed
# MLlib's plan grows with each round until a checkpoint, and a stack overflow kills the JVM.
_MLLIB_ROUNDS_PER_MEBIBYTE = 15


class ALS(NativeEstimator, recommendation.ALS):  # type: ignore[misc]
    """`pyspark.ml.recommendation.ALS`, with one more parameter: `engine`."""

    def _fit_native(self, dataset: DataFrame) -> ALSModel:
        if self.getRank() > HIGHEST_RANK:
            raise NotNative(f"rank is over {HIGHEST_RANK}")
        users, items = self._run(dataset, self._factorise)
        level = self._given("finalStorageLevel")
        model = ALSModel(java_model(dataset.sparkSession, self.uid, users, items, level))
        model._embeddings = users, items
        return self._adopt(model)

    def _fit_mllib(self, dataset: DataFrame) -> recommendation.ALSModel:
        unchecked, interval = self.getMaxIter(), self.getCheckpointInterval()
        if dataset.sparkSession.sparkContext.getCheckpointDir() and interval > 0:
            unchecked = min(unchecked, interval)
        safe = _MLLIB_ROUNDS_PER_MEBIBYTE * _stack_bytes(dataset.sparkSession.sparkContext) >> 20
        if unchecked > safe:
            raise UsageError(
                f"MLlib's ALS can overflow Java's stack in {unchecked} rounds with no checkpoint. "
                "Call spark.sparkContext.setCheckpointDir and keep checkpointInterval at "
                f"{safe} or less, or lower maxIter."
            )
        return super()._fit_mllib(dataset)

    def _check_columns(self, dataset: DataFrame) -> None:
        selected(dataset, self._names())
        require_free(dataset, self.getPredictionCol(), "predictionCol")

    def _pack(self, workspace: Workspace, rows: DataFrame) -> PackedRatings:
        return PackedRatings(workspace, rows, self._names())

    def _factorise(self, packed: PackedRatings) -> tuple[Embedding, ...]:
        rank, nonnegative = self.getRank(), self.getNonnegative()
        require_room(packed.budget, sum(packed.sizes), rank)
        if packed.largest * (max(1, self.getAlpha()) if self.getImplicitPrefs() else 1) > _LARGEST:
            raise NotNative(f"ratings as large as {packed.largest:g} overflow single precision")
        objective = Objective(
            self.getRegParam(), self.getImplicitPrefs(), self.getAlpha(), nonnegative
        )
        settings = alternating.Settings(
            packed.sizes, rank, self.getMaxIter(), objective, self.getSeed()
        )
        layouts = packed.layouts(self._given("numUserBlocks"), self._given("numItemBlocks"))
        return tuple(map(Embedding, packed.ids, alternating.factorise(layouts, settings)))

    def _names(self) -> Names:
        return self.getUserCol(), self.getItemCol(), self.getRatingCol()

    def _given(self, name: str) -> Any:
        """None, unless the user set it: MLlib's default suits only MLlib's way of working."""
        return self.getOrDefault(name) if self.isSet(name) else None


def _stack_bytes(context: SparkContext) -> int:
    """The smallest thread stack among the driver and the executors."""
    setting = context.getConf().get
    jvms = [f"{os.environ.get('SPARK_SUBMIT_OPTS')} {setting('spark.driver.extraJavaOptions')}"]
    if not context._jsc.sc().isLocal():
        jvms.append(str(setting("spark.executor.extraJavaOptions")))
    sizes = (re.findall(r"-Xss(\w+)", f"-Xss1m {options}")[-1] for options in jvms)
    return min(parse_size(size, "-Xss", unit=1) for size in sizes)
