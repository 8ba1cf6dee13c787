"""To pandas and back with every value intact.

Spark hands pandas a column of whole numbers as floats if it has a null, which rounds large ones.
"""

from collections.abc import Callable, Iterable, Iterator

import pandas as pd
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import types as T
from pyspark.sql.pandas.types import to_arrow_schema

from firesteel.engine.columns import require_columns
from firesteel.engine.frames import to_table

_NULLABLE = {
    pa.int8(): pd.Int8Dtype(),
    pa.int16(): pd.Int16Dtype(),
    pa.int32(): pd.Int32Dtype(),
    pa.int64(): pd.Int64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
}


def to_pandas(df: DataFrame) -> pd.DataFrame:
    """All of `df` on the driver. Whole numbers and booleans get pandas' nullable types."""
    require_columns(df, [])
    return _as_pandas(to_table(df))


def map_pandas(
    df: DataFrame,
    function: Callable[[pd.DataFrame], pd.DataFrame],
    schema: T.StructType | str | None = None,
) -> DataFrame:
    """`function` of each batch of rows, in the executors. `schema` is that of `df` by default."""
    require_columns(df, [])
    fields = T._parse_datatype_string(schema) if isinstance(schema, str) else schema or df.schema
    assert isinstance(fields, T.StructType)
    names, arrow = df.columns, to_arrow_schema(fields)

    def apply(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            result = function(_as_pandas(pa.table(batch.columns, names=names)))
            yield from pa.Table.from_pandas(result, arrow, preserve_index=False).to_batches()

    # `mapInArrow` would read a dot in a name as a struct's field.
    return df.toDF(*(f"_{at}" for at in range(len(names)))).mapInArrow(apply, fields)


def _as_pandas(table: pa.Table) -> pd.DataFrame:
    def dtype(kind: pa.DataType) -> pd.api.extensions.ExtensionDtype | None:
        return pd.ArrowDtype(kind) if pa.types.is_nested(kind) else _NULLABLE.get(kind)

    return table.to_pandas(types_mapper=dtype)
