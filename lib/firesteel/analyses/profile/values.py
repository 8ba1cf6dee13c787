"""A column's keys as a reader knows them."""

import numpy as np
from pyspark.sql import types as T

from firesteel.analyses.profile.measuring import Column
from firesteel.kernels.profiles.coding import LABEL_BYTES


def label(column: Column, key: np.generic) -> str:
    """The value of `key`, which a text's tally must hold, cut short if it is long."""
    if column.source.kind == "time":
        return time_text(column, key)
    if not column.survey.is_text:
        single = isinstance(column.source.field.dataType, T.FloatType)
        return str(np.float32(key) if single else key).removesuffix(".0")
    tally = next(one.tally for one in (column.survey, column.pooled) if key in one.tally.keys)
    start = tally.labels[int(tally.keys.searchsorted(key))].as_py()
    return start.decode(errors="ignore") + "…" * (len(start) == LABEL_BYTES)


def time_text(column: Column, microseconds: np.generic) -> str:
    moment = str(np.datetime64(int(microseconds.item()), "us")).removesuffix(".000000")
    kind = column.source.field.dataType
    if isinstance(kind, T.DateType):
        return moment.partition("T")[0]
    return moment.replace("T", " ") + " UTC" * isinstance(kind, T.TimestampType)


def finite(value: float | np.ndarray) -> float | None:
    return float(value) if np.isfinite(value) else None
