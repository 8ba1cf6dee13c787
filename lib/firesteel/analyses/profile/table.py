"""A profile as a DataFrame, with a row for each column."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import types as T
from pyspark.sql.pandas.types import to_arrow_schema

from firesteel.analyses.details.describe import ColumnProfile, Moments
from firesteel.analyses.profile.columns import QUANTILES
from firesteel.engine.frames import to_frame

_FIELDS: list[tuple[T.DataType, Sequence[str]]] = [
    (T.StringType(), ("column", "type")),
    (T.LongType(), ("count", "missing", "infinite", "distinct")),
    (T.DoubleType(), (*Moments.__annotations__, "min", *QUANTILES, "max")),
    (T.LongType(), ("outliers",)),
    (T.StringType(), ("earliest", "latest", "top")),
    (T.LongType(), ("top_rows", "min_length", "max_length")),
    (T.DoubleType(), ("mean_length",)),
    (T.ArrayType(T.StringType()), ("flags", "approximate")),
]
_SCHEMA = T.StructType([T.StructField(name, kind) for kind, names in _FIELDS for name in names])


def profile_table(spark: SparkSession, columns: Sequence[ColumnProfile]) -> DataFrame:
    table = pa.Table.from_pylist([_row(column) for column in columns], to_arrow_schema(_SCHEMA))
    return to_frame(spark, table, _SCHEMA)


def _row(column: ColumnProfile) -> dict[str, Any]:
    row = {**column, **(column["moments"] or {}), "column": column["name"], "top": None}
    if column["kind"] == "time" and (times := column["quantiles"]):
        row |= {"earliest": times["min"], "latest": times["max"]}
    else:
        row |= {name: float(value) for name, value in column["quantiles"].items()}
    if top := column["top"]:
        row |= {"top": top[0]["value"], "top_rows": top[0]["rows"]}
    if lengths := column["lengths"]:
        row |= {"min_length": lengths["shortest"], "max_length": lengths["longest"]}
        row["mean_length"] = lengths["mean"]
    return row
