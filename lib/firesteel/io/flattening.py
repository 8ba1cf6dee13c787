"""Nested objects as columns of their own."""

from collections.abc import Iterator

from pyspark.sql import DataFrame
from pyspark.sql.types import StructType

from firesteel.engine.columns import quoted
from firesteel.io.inference.shapes import distinct_names


def flattened(df: DataFrame) -> DataFrame:
    """A column such as address.city for each field. Lists stay lists, so the rows stay the same."""
    paths = list(_leaves(df.schema))
    if all(len(path) == 1 for path in paths):
        return df
    names = distinct_names(".".join(path) for path in paths)
    return df.select([".".join(map(quoted, path)) for path in paths]).toDF(*names)


def _leaves(struct: StructType) -> Iterator[tuple[str, ...]]:
    for field in struct:
        if isinstance(field.dataType, StructType) and field.dataType.fields:
            yield from ((field.name, *path) for path in _leaves(field.dataType))
        else:
            yield (field.name,)
