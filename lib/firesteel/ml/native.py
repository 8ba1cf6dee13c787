"""What every native estimator shares: the `engine` parameter, the hand-over and saving."""

import copy
import logging
import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from pyspark import SparkContext
from pyspark.errors import IllegalArgumentException
from pyspark.ml.linalg import Matrix, Vector, VectorUDT
from pyspark.ml.param import Param, Params
from pyspark.ml.util import (
    DefaultParamsReader,
    DefaultParamsWriter,
    JavaMLWriter,
    MLReader,
    MLWriter,
)
from pyspark.ml.wrapper import JavaEstimator
from pyspark.sql import DataFrame

from firesteel.engine.choice import choose
from firesteel.engine.columns import require_columns
from firesteel.engine.params import HasEngine, refusal
from firesteel.errors import NotNative, UsageError
from firesteel.ml.packed import PackedEstimator

log = logging.getLogger(__name__)

_ROLES = ("features", "label", "weight", "user", "item", "rating")
_EXECUTION_ONLY = (
    *("aggregationDepth", "maxBlockSizeInMB", "solver", "cacheNodeIds", "maxMemoryInMB"),
    *("checkpointInterval", "numUserBlocks", "numItemBlocks", "intermediateStorageLevel"),
)


def parameter(name: str, doc: str, converter: Any) -> Param:
    """Declare a parameter that the MLlib twin lacks. Give its default in `_own_defaults`."""
    return Param(Params._dummy(), name, doc, converter)


class NativeEstimator(PackedEstimator, HasEngine, JavaEstimator):
    """Comes before the MLlib twin among the bases, and replaces only its fit.

    A fitted model's `engine` attribute names the engine that ran.
    """

    # Defaults of the further parameters that the twin lacks.
    _own_defaults: ClassVar[Mapping[str, Any]] = {}

    def __init__(self, **settings: Any):
        super().__init__()
        self._setDefault(**self._own_defaults)
        if self.hasParam("seed"):
            self._setDefault(seed=0)  # MLlib's is a string's hash, which differs in each process
        self.setParams(**settings)

    def clear(self, param: Param) -> None:
        (Params if param.name in self._own_params else JavaEstimator).clear(self, param)

    def write(self) -> MLWriter:
        """As JSON, unless a parameter is a vector or a matrix, which only MLlib can write."""
        plain = not any(isinstance(value, Vector | Matrix) for value in self._paramMap.values())
        return DefaultParamsWriter(self) if plain else JavaMLWriter(self)  # type: ignore[arg-type]

    @classmethod
    def read(cls) -> MLReader:
        return _Reader(cls)  # type: ignore[arg-type]

    @property
    def _own_params(self) -> set[str]:
        return {"engine", *self._own_defaults}

    @abstractmethod
    def _fit_native(self, dataset: DataFrame) -> Any:
        """Fit on the engine, or raise NotNative with the reason."""

    def _fit_mllib(self, dataset: DataFrame) -> Any:
        return JavaEstimator._fit(self, dataset)

    def _fit(self, dataset: DataFrame) -> Any:
        self._check_ranges()
        self._check_columns(dataset)

        def native() -> Any:
            for name in filter(None, map(self._column, _ROLES)):
                if _is_nested(name, dataset):
                    raise NotNative(f"the column {name!r} is a field of a struct")
            for name in _EXECUTION_ONLY:
                if self.hasParam(name) and self.isSet(name):
                    log.info("%s only steers MLlib's execution, so here it changes nothing", name)
            return self._fit_native(dataset)

        model, engine = choose(
            self.getEngine(),
            type(self).__name__,
            native,
            mllib=lambda: self._fit_mllib(dataset),
        )
        model.engine = engine
        return model

    def _check_ranges(self) -> None:
        """The twin's JVM object knows each parameter's allowed values."""
        try:
            self._transfer_params_to_java()
        except IllegalArgumentException as error:
            refused = re.search(r"parameter (\w+) given invalid value", str(error))
            if not refused:
                raise
            raise refusal(self, refused[1], self.getOrDefault(refused[1])) from None

    def _check_columns(self, dataset: DataFrame) -> None:
        """Refuse before the fit what the model's `transform` would refuse after it."""
        for role in _ROLES:
            if (name := self._column(role)) and not _is_nested(name, dataset):
                require_columns(dataset, [name], f"{role} column")
        try:
            self._java_obj.transformSchema(dataset._jdf.schema())  # type: ignore[union-attr]
        except IllegalArgumentException as error:
            cause = str(error).splitlines()[0].removeprefix("requirement failed: ")
            cause = cause.replace(VectorUDT.sqlType().simpleString(), "vector")
            raise UsageError(f"{type(self).__name__}: {cause}") from None

    def _check_thresholds(self, classes: int) -> None:
        given = self.getOrDefault("thresholds") if classes and self.isDefined("thresholds") else ()
        if given and len(given) != classes:
            raise UsageError(
                f"{type(self).__name__} has {len(given)} thresholds, but the labels have "
                f"{classes} classes. Give one threshold for each class."
            )

    def _to_java(self) -> Any:
        """Spark saves a grid search's estimators in the JVM, as their twins."""
        lost = sorted(filter(self.isSet, self._own_params))
        without = f", without its {' and '.join(lost)}" if lost else ""
        log.warning("Spark saves this %s as MLlib's%s", type(self).__name__, without)
        return super()._to_java()

    def _transfer_params_to_java(self) -> None:
        twin = copy.copy(self)
        twin._params = [param for param in self.params if param.name not in self._own_params]
        try:
            JavaEstimator._transfer_params_to_java(twin)
        finally:
            twin._java_obj = None  # or the copy's finaliser would detach the JVM object

    def _adopt(self, model: Any) -> Any:
        """Give a model that was built by hand this estimator's parameters, as a fit would."""
        self._copyValues(model)
        model._transfer_params_to_java()
        return model

    @staticmethod
    def _with_summary(model: Any, java_summary: Any) -> Any:
        model._java_obj.setSummary(SparkContext._jvm.scala.Some(java_summary))  # type: ignore[union-attr]
        return model


class _Reader(DefaultParamsReader):
    """Also loads what the MLlib twin saved."""

    def load(self, path: str) -> Any:
        if not self.loadMetadata(path, self.sc)["class"].startswith("org.apache.spark."):
            return super().load(path)
        twin: Any = next(
            base
            for base in self.cls.__mro__
            if base.__module__.startswith("pyspark") and hasattr(base, "load")
        )
        stock = twin.load(path)
        return self.cls(**{param.name: value for param, value in stock._paramMap.items()})


def _is_nested(name: str, dataset: DataFrame) -> bool:
    return name not in dataset.columns and name.partition(".")[0] in dataset.columns


def jvm() -> Any:
    """The `org.apache.spark` package, for building MLlib's models."""
    return SparkContext._jvm.org.apache.spark  # type: ignore[union-attr]


def java_doubles(values: Sequence[float]) -> Any:
    double = SparkContext._jvm.double  # type: ignore[union-attr]
    return JavaEstimator._new_java_array([float(value) for value in values], double)
