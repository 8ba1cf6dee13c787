"""A model that is a few arrays: it scores in Python, and saves as JSON and Parquet."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar, Protocol

import numpy as np
import pyarrow as pa
from pyspark.ml import Model
from pyspark.ml.functions import array_to_vector
from pyspark.ml.param.shared import (
    HasFeaturesCol,
    HasPredictionCol,
    HasProbabilityCol,
    HasRawPredictionCol,
)
from pyspark.ml.util import MLReadable, MLReader, MLWritable, MLWriter
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DoubleType, StructField

from firesteel.engine.appending import append_column, require_free
from firesteel.engine.columns import require_columns, unused_name
from firesteel.engine.vectors import to_matrix, vector_parts
from firesteel.errors import DataError
from firesteel.kernels.examples import Matrix
from firesteel.kernels.scores import answers
from firesteel.ml import array_files


class Arrays(Protocol):
    """A named tuple of NumPy arrays, defined among the kernels."""

    @property
    def width(self) -> int: ...

    def scores(self, rows: Matrix) -> np.ndarray:
        """For each row, one score for each class, or just one for a number or for two classes."""


def public_module(cls: type) -> str:
    """Spark saves a class's module. Ours name the package, so that their files are free to move."""
    return "firesteel.ml" if cls.__module__.startswith("firesteel.") else cls.__module__


class ScoringColumns(HasFeaturesCol, HasPredictionCol, HasProbabilityCol, HasRawPredictionCol):
    def _outputs(self, dataset: DataFrame, classifies: bool) -> list[str]:
        """The names of the columns to add, which are checked. One that is off has an empty name."""
        params = ["rawPredictionCol", "probabilityCol"] * classifies + ["predictionCol"]
        require_columns(dataset, [self.getFeaturesCol()], "features column")
        for param in params:
            require_free(dataset, self.getOrDefault(param), param)
        return [self.getOrDefault(param) for param in params]


class ArrayModel(Model, ScoringColumns, MLReadable, MLWritable):
    """`numClasses` is 0 for a regression, whose model adds only the prediction."""

    engine = "native"
    _arrays_class: ClassVar[Any]

    def __init__(self, arrays: Any, classes: int):
        super().__init__()
        self.arrays, self.numClasses, self.numFeatures = arrays, classes, arrays.width

    def __init_subclass__(cls) -> None:
        cls.__module__ = public_module(cls)

    def write(self) -> MLWriter:
        return array_files.Writer(self, self.arrays._asdict(), self.numClasses)

    @classmethod
    def read(cls) -> MLReader:
        return array_files.Reader(cls, cls._arrays_class)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        features, classes = self.getFeaturesCol(), self.numClasses
        names = self._outputs(dataset, bool(classes))
        field = StructField(
            unused_name("answers", dataset.columns + names), ArrayType(DoubleType())
        )
        compute = partial(_answers, self.arrays, classes, features)
        scored = append_column(dataset, F.struct(*vector_parts(dataset, features)), field, compute)
        starts = (1, 1 + classes) if classes else ()
        columns = [array_to_vector(F.slice(field.name, start, classes)) for start in starts]
        columns.append(F.element_at(field.name, -1))
        added = [each.alias(name) for each, name in zip(columns, names, strict=True) if name]
        return scored.select("*", *added).drop(field.name)


def _answers(arrays: Arrays, classes: int, name: str, parts: pa.Array) -> Iterator[pa.Array]:
    if not len(parts):
        return
    rows = to_matrix(pa.Table.from_struct_array(parts), name)
    if rows.shape[1] != arrays.width:
        raise DataError(
            f"The column {name!r} has vectors of size {rows.shape[1]:,}, but the model learnt "
            f"from {arrays.width:,} features. Build them in the same way."
        )
    found = answers(arrays.scores(rows), classes)
    starts = np.arange(len(found) + 1, dtype=np.int32) * found.shape[1]
    yield pa.ListArray.from_arrays(starts, found.ravel())
