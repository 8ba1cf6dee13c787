"""Rows that were set aside, in one form whatever refused them."""

from collections.abc import Iterable
from functools import reduce

import pyarrow as pa
from pyspark.sql import DataFrame

# `line` starts at 1. It and `file` are null for a row that has no place in a file.
REJECTS = pa.schema(
    {"file": pa.string(), "line": pa.int64(), "raw": pa.string(), "reason": pa.string()}
)
REJECTS_DDL = "file string, line bigint, raw string, reason string"


def all_rejects(frames: Iterable[DataFrame | None]) -> DataFrame | None:
    """One table of rejects. A column that only some of `frames` have is null in the others."""
    present = [frame for frame in frames if frame is not None]
    return reduce(_united, present) if present else None


def _united(one: DataFrame, other: DataFrame) -> DataFrame:
    return one.unionByName(other, allowMissingColumns=True)
