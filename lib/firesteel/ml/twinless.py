"""The base of estimators that MLlib has no twin of. They run on the engine only."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasLabelCol, HasWeightCol
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame

from firesteel.engine.params import refusal
from firesteel.ml.array_model import ArrayModel, ScoringColumns, public_module
from firesteel.ml.packed import PackedEstimator


class Setting(Param):
    """A numeric parameter, with its default and its range in the one place."""

    def __init__(self, name: str, default: float, doc: str, least: float, most: float = math.inf):
        convert = TypeConverters.toInt if isinstance(default, int) else TypeConverters.toFloat
        allowed = f"{least:g} or more" if most == math.inf else f"From {least:g} to {most:g}"
        super().__init__(Params._dummy(), name, f"{doc} {allowed}.", convert)
        self.default, self.least, self.most = default, least, most


class TwinlessEstimator(
    PackedEstimator,
    ScoringColumns,
    HasLabelCol,
    HasWeightCol,
    DefaultParamsReadable,
    DefaultParamsWritable,
):
    """Raises NotNative, with the reason, where one with a twin would hand over."""

    _classifies: ClassVar[bool]

    def __init__(self, **settings: Any):
        super().__init__()
        self._setDefault(**{each.name: each.default for each in self._settings()})
        self.setParams(**settings)

    def __init_subclass__(cls) -> None:
        cls.__module__ = public_module(cls)

    @abstractmethod
    def _learn(self, packed: Any) -> ArrayModel:
        """Fit to what `_pack` gave."""

    def _fit(self, dataset: DataFrame) -> ArrayModel:
        for each in self._settings():
            if not each.least <= (value := self.getOrDefault(each)) <= each.most:
                raise refusal(self, each.name, value)
        self._outputs(dataset, self._classifies)
        return self._copyValues(self._run(dataset, self._learn))

    def _settings(self) -> list[Setting]:
        return [param for param in self.params if isinstance(param, Setting)]

    def _values(self) -> Mapping[str, Any]:
        return {each.name: self.getOrDefault(each) for each in self._settings()}
