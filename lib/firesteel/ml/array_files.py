"""Named arrays on disk, in Spark's layout: JSON in `metadata` and Parquet in `data`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.ml.param import Params
from pyspark.ml.util import DefaultParamsReader, DefaultParamsWriter, MLReader, MLWriter
from pyspark.sql.types import ArrayType, DoubleType, LongType, StringType, StructType

from firesteel.engine.frames import to_frame, to_table
from firesteel.errors import DataError
from firesteel.io import storage

FORMAT_VERSION = 1

_RUN = 4096  # values in a row of the table
_SCHEMA = (
    StructType()
    .add("array", StringType())
    .add("start", LongType())
    .add("values", ArrayType(DoubleType()))
)


class Writer(MLWriter):
    def __init__(self, model: Params, arrays: Mapping[str, np.ndarray], classes: int):
        super().__init__()
        self._model, self._arrays, self._classes = model, arrays, classes

    def saveImpl(self, path: str) -> None:
        forms = {name: [each.dtype.name, each.shape] for name, each in self._arrays.items()}
        facts = {"formatVersion": FORMAT_VERSION, "numClasses": self._classes, "arrays": forms}
        DefaultParamsWriter.saveMetadata(self._model, path, self.sc, facts)
        table = pa.concat_tables(_runs(name, array) for name, array in self._arrays.items())
        to_frame(self.sparkSession, table, _SCHEMA).write.parquet(storage.join(path, "data"))


class Reader(MLReader):
    def __init__(self, model_class: Any, arrays_class: Any):
        super().__init__()
        self._model_class, self._arrays_class = model_class, arrays_class

    def load(self, path: str) -> Any:
        name = self._model_class.__name__
        with storage.explained(f"Cannot load a {name} from {path}"):
            metadata = DefaultParamsReader.loadMetadata(path, self.sc)
            if metadata["class"] != f"firesteel.ml.{name}":
                raise DataError(f"{path} holds a {metadata['class']}. Load it as that.")
            if metadata["formatVersion"] > FORMAT_VERSION:
                raise DataError(f"{path} was saved by a later Firesteel. Upgrade to open it.")
            rows = self.sparkSession.read.schema(_SCHEMA).parquet(storage.join(path, "data"))
            table = to_table(rows).sort_by("start")
        arrays = {key: _array(table, path, key, *form) for key, form in metadata["arrays"].items()}
        model = self._model_class(self._arrays_class(**arrays), metadata["numClasses"])
        DefaultParamsReader.getAndSetParams(model._resetUid(metadata["uid"]), metadata)
        return model


def _runs(name: str, array: np.ndarray) -> pa.Table:
    starts = np.arange(0, array.size, _RUN)
    offsets = np.append(starts, array.size).astype(np.int32)
    values = pa.ListArray.from_arrays(offsets, array.ravel().astype(float))
    return pa.table([pa.repeat(name, len(starts)), starts, values], _SCHEMA.names)


def _array(table: pa.Table, path: str, name: str, dtype: str, shape: list[int]) -> np.ndarray:
    values = pc.list_flatten(table.filter(pc.field("array") == name)["values"]).to_numpy()
    if len(values) != np.prod(shape):
        raise DataError(f"Some of the data in {path} is missing. Save or copy the model again.")
    return values.astype(dtype).reshape(shape)
