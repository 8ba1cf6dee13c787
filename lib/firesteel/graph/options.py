"""Checks of the options that several algorithms take."""

import numpy as np
from pyspark.sql import DataFrame

from firesteel.errors import UsageError


def require_whole(name: str, value: int, least: int = 1) -> None:
    if not isinstance(value, int | np.integer) or value < least:
        raise UsageError(f"{name} must be a whole number from {least}, not {value!r}.")


def require_table(name: str, value: object) -> None:
    if not isinstance(value, DataFrame):
        kind = type(value)
        raise UsageError(
            f"{name} takes a Spark DataFrame, not a {kind.__module__}.{kind.__name__}."
        )


def require_not_negative(name: str, value: float) -> None:
    if not value >= 0:
        raise UsageError(f"{name} must be 0 or more, not {value!r}.")
