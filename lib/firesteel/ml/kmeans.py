"""MLlib's KMeans, fitted on the engine."""

import logging
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from pyspark.ml import clustering
from pyspark.ml.param import TypeConverters
from pyspark.mllib.common import _py2java
from pyspark.mllib.linalg import DenseVector
from pyspark.sql import DataFrame
from scipy.sparse import csr_array

from firesteel.engine.blocks import Blocks
from firesteel.errors import UsageError
from firesteel.kernels.kmeans import moved, on_unit_sphere
from firesteel.ml.native import NativeEstimator, jvm, parameter
from firesteel.ml.solvers import lloyd
from firesteel.ml.solvers.columns import column_statistics
from firesteel.ml.solvers.narrowing import narrowed

log = logging.getLogger(__name__)

_COPIES_OF_CENTERS = 5
_CHEAP_CENTERS = 256 << 10  # bytes that take no time to return
_COPIES_OF_SAMPLE = 8
_LARGEST_SAMPLE = 16 << 20  # thrice this is offered, and the JVM copies it several times over


class KMeans(NativeEstimator, clustering.KMeans):  # type: ignore[misc]
    """`pyspark.ml.clustering.KMeans`, with two more parameters: `engine` and `restarts`."""

    restarts = parameter(
        "restarts", "how many clusterings to fit, keeping the cheapest.", TypeConverters.toInt
    )
    _own_defaults: ClassVar[Mapping[str, Any]] = {"restarts": 1}

    def setRestarts(self, value: int) -> Self:
        return self._set(restarts=value)

    def getRestarts(self) -> int:
        return self.getOrDefault(self.restarts)

    def _check_ranges(self) -> None:
        super()._check_ranges()
        if self.getRestarts() < 1:
            raise UsageError(f"KMeans cannot take restarts={self.getRestarts()}. Give 1 or more.")

    def _fit_native(self, dataset: DataFrame) -> clustering.KMeansModel:
        result = self._run(dataset, self._cluster)
        if len(result.centers) < self.getK():
            log.warning("KMeans found only %d distinct points, so as many clusters", len(result[0]))
        return self._model(result, dataset)

    def _fit_mllib(self, dataset: DataFrame) -> clustering.KMeansModel:
        seeds = range(self.getSeed(), self.getSeed() + self.getRestarts())
        fits = (NativeEstimator._fit_mllib(self.copy({self.seed: seed}), dataset) for seed in seeds)
        return min(fits, key=lambda model: model.summary.trainingCost)

    def _cluster(self, packed: tuple[Blocks, int]) -> lloyd.Clustering:
        blocks, width = packed
        workspace = blocks.workspace
        cosine = self.getDistanceMeasure() == "cosine"
        if cosine:
            blocks = blocks.derive(on_unit_sphere, self.getFeaturesCol())
        points = narrowed(blocks, width)
        blocks, origin = points.blocks, np.zeros(points.width)
        sparse = any(note.sparse for note in packed[0].notes)
        if sparse and not cosine:
            blocks, origin = _near_the_origin(blocks, points.width)

        k = min(self.getK(), blocks.rows)
        center_bytes = 8 * k * points.width
        workspace.budget.require(_COPIES_OF_CENTERS * center_bytes + 8 * k * width, "the centers")
        sample_bytes = min(_LARGEST_SAMPLE, workspace.budget.bytes // _COPIES_OF_SAMPLE)
        affordable = sample_bytes * blocks.rows // blocks.nbytes
        settings = lloyd.Settings(
            k=k,
            max_iter=self.getMaxIter(),
            tol=self.getTol(),
            spherical=cosine,
            seeding_passes=0 if self.getInitMode() == "random" else self.getInitSteps(),
            sample_size=max(2 * k, min(max(4096, 20 * k), affordable)),
            restarts=self.getRestarts(),
            running_totals=sparse and center_bytes > max(_CHEAP_CENTERS, 2 * blocks.rows),
            seed=self.getSeed(),
        )
        centers, cost, iterations = blocks.solve(lloyd.kmeans, settings, state=center_bytes)
        return lloyd.Clustering(
            points.widen(centers + origin), cost / 2 if cosine else cost, iterations
        )

    def _model(self, result: lloyd.Clustering, dataset: DataFrame) -> clustering.KMeansModel:
        centers, cost, iterations = _java_vectors(result.centers, dataset), *result[1:]
        inner = jvm().mllib.clustering.KMeansModel(
            centers, self.getDistanceMeasure(), float(cost), iterations
        )
        model = self._adopt(self._create_model(jvm().ml.clustering.KMeansModel(self.uid, inner)))
        summary = jvm().ml.clustering.KMeansSummary(
            model.transform(dataset)._jdf,
            self.getPredictionCol(),
            self.getFeaturesCol(),
            self.getK(),
            iterations,
            float(cost),
        )
        return self._with_summary(model, summary)


def _near_the_origin(points: Blocks, width: int) -> tuple[Blocks, np.ndarray]:
    """Sparse distances come from ‖x‖² - 2 x·c + ‖c‖², in which a large offset drowns the rest."""
    columns = column_statistics(points, width)
    origin = np.where(columns.far_from_zero, columns.means, 0)
    return points.derive(moved, csr_array(origin[None])) if origin.any() else points, origin


def _java_vectors(matrix: np.ndarray, dataset: DataFrame) -> Any:
    context = dataset.sparkSession.sparkContext
    array = context._gateway.new_array(jvm().mllib.linalg.Vector, len(matrix))  # type: ignore[union-attr]
    vectors = _py2java(context, tuple(map(DenseVector, matrix)))  # a tuple crosses in one call
    context._jvm.System.arraycopy(vectors, 0, array, 0, len(matrix))  # type: ignore[union-attr]
    return array
