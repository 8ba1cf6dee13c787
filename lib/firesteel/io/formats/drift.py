"""Typed files whose schemas differ, as one table. Types are widened only if no value can change."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import reduce

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import types as T
from pyspark.sql.pandas.types import from_arrow_type

from firesteel.engine.columns import column
from firesteel.errors import DataError
from firesteel.io.inputs import Inputs

# Each type can hold every value of those before it in its row.
_WIDENINGS = (
    (T.ByteType(), T.ShortType(), T.IntegerType(), T.LongType()),
    (T.ByteType(), T.ShortType(), T.IntegerType(), T.DoubleType()),
    (T.FloatType(), T.DoubleType()),
)
_MOST_DIGITS = 38


def united(
    inputs: Inputs, frames: Sequence[DataFrame], untyped: Sequence[Collection[str]] = ()
) -> DataFrame:
    """Match columns and nested fields by name. `untyped` names each frame's columns of no type."""
    if len(frames) == 1:
        return frames[0]
    types: dict[str, T.DataType] = {}
    for frame, skipped in zip(frames, untyped or [()] * len(frames), strict=True):
        for field in frame.schema:
            for name, type in () if field.name in skipped else _parts(field.name, field.dataType):
                key = name.casefold()
                types[key] = _widest(inputs, name, type, types.get(key, type))
    frames = [frame.select(*(_widened(name, types) for name in frame.columns)) for frame in frames]
    return reduce(lambda one, other: one.unionByName(other, allowMissingColumns=True), frames)


def with_partitions(inputs: Inputs, stored: T.StructType) -> T.StructType:
    """Left to itself, Spark would read the folders code=01 and code=1 as the same number."""
    if inputs.manifest:
        keys = [inputs.manifest.schema[name] for name in inputs.manifest.partition_by]
    else:
        keys = [
            T.StructField(name, _partition_type({f.partition.get(name) for f in inputs.files}))
            for name in inputs.files[0].partition
        ]
    return T.StructType(stored.fields + [key for key in keys if key.name not in stored.names])


def _partition_type(values: set[str | None]) -> T.DataType:
    texts = pa.array(values - {None}, pa.string())
    for type in (pa.int64(), pa.date32()):
        with suppress(pa.ArrowInvalid):
            if texts.cast(type).cast(pa.string()) == texts:
                return from_arrow_type(type)
    return T.StringType()


def _parts(name: str, type: T.DataType) -> Iterator[tuple[str, T.DataType]]:
    yield name, type
    if isinstance(type, T.ArrayType):
        yield from _parts(f"{name}[]", type.elementType)
    if isinstance(type, T.StructType):
        for field in type:
            yield from _parts(f"{name}.{field.name}", field.dataType)


def _widened(name: str, types: dict[str, T.DataType]) -> Column:
    """Nested fields are left to Spark's union, which widens them the same way."""
    type = types.get(name.casefold())
    return column(name).cast(type).alias(name) if isinstance(type, T.AtomicType) else column(name)


def _widest(inputs: Inputs, name: str, one: T.DataType, other: T.DataType) -> T.DataType:
    are_nested_alike = isinstance(one, T.ArrayType | T.StructType) and type(one) is type(other)
    if are_nested_alike or one.simpleString() == other.simpleString():
        return one
    for row in _WIDENINGS:
        if one in row and other in row:
            return max(one, other, key=row.index)
    if isinstance(one, T.DecimalType) and isinstance(other, T.DecimalType):
        scale = max(one.scale, other.scale)
        digits = scale + max(one.precision - one.scale, other.precision - other.scale)
        if digits <= _MOST_DIGITS:
            return T.DecimalType(digits, scale)
    raise DataError(
        f"{inputs.name}: the column {name!r} is {other.simpleString()} in some files and "
        f"{one.simpleString()} in others. Read them apart, and cast one."
    )
