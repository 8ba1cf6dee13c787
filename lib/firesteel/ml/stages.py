"""MLlib's Pipeline, aware of Firesteel's estimators among its stages."""

from collections.abc import Iterator, Sequence
from typing import Any

from pyspark.ml import pipeline
from pyspark.ml.util import MLWriter
from pyspark.sql import DataFrame

from firesteel.ml.packed import PackedEstimator


class Pipeline(pipeline.Pipeline):
    """`pyspark.ml.Pipeline`. It fits MLlib's own `PipelineModel`."""

    __module__ = "firesteel.ml"  # Spark saves this path

    def fitMultiple(self, dataset: DataFrame, paramMaps: Sequence[Any]) -> Iterator[Any]:
        """If a grid varies only the last stage, fits the others once and packs their rows once."""
        first, last = self.getStages()[:-1], next(reversed(self.getStages()), None)
        varied = {param.parent for settings in paramMaps for param in settings}
        if not isinstance(last, PackedEstimator) or varied - {last.uid}:
            return super().fitMultiple(dataset, paramMaps)
        shared = pipeline.Pipeline(stages=first).fit(dataset)

        def whole(fit: tuple[int, Any]) -> tuple[int, pipeline.PipelineModel]:
            return fit[0], pipeline.PipelineModel([*shared.stages, fit[1]])

        # Unlike a generator, a map can be advanced from several threads.
        return map(whole, last.fitMultiple(shared.transform(dataset), paramMaps))

    def write(self) -> MLWriter:
        """The JVM would save a native estimator as its twin."""
        if any(isinstance(stage, PackedEstimator) for stage in self.getStages()):
            return pipeline.PipelineWriter(self)
        return super().write()

    @classmethod
    def read(cls) -> pipeline.PipelineReader:
        return _Reader(pipeline.Pipeline)


class _Reader(pipeline.PipelineReader):
    def load(self, path: str) -> Pipeline:
        stock = super().load(path)
        return Pipeline(stages=stock.getStages())._resetUid(stock.uid)
