"""A column of numbers, parted by a column of labels."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firesteel.errors import DataError

T = TypeVar("T")

MOST_GROUPS = 10_000
_LARGEST = 1e70  # Welch's tests need fourth powers


def is_label(label: Any) -> bool:
    """Null, NaN and blank text name no group."""
    if isinstance(label, str):
        return bool(label.strip())
    return label is not None and not (isinstance(label, float) and math.isnan(label))


def numbers(column: pa.ChunkedArray, name: str) -> np.ndarray:
    """A column of doubles, with NaN for null. `name` is for the error message."""
    return without_infinity(column.to_numpy(), name)


def without_infinity(values: np.ndarray, name: str) -> np.ndarray:
    if (np.abs(values) > _LARGEST).any():
        raise DataError(
            f"The column {name!r} holds infinite values, or ones beyond {_LARGEST:g}. "
            "Filter them out, make them null, or take logarithms."
        )
    return values


def split(table: pa.Table, value: str, by: str | None) -> dict[Any, np.ndarray]:
    """The numbers under each label, less the missing. Without `by`, the one label is None."""
    values = numbers(table["value"], value)
    present = ~np.isnan(values)
    if by is None:
        return {None: values[present]} if present.any() else {}
    labels = table["label"].combine_chunks()
    if pa.types.is_floating(labels.type):
        labels = pc.add(labels, pa.scalar(0.0, labels.type))  # -0.0 becomes 0.0
    encoded = labels.dictionary_encode(null_encoding="encode")
    require_few(len(encoded.dictionary), by)
    codes = encoded.indices.to_numpy().astype(np.uint16)[present]  # which NumPy sorts by radix
    ends = np.bincount(codes, minlength=len(encoded.dictionary)).cumsum()
    parts = np.split(values[present][codes.argsort(kind="stable")], ends[:-1])
    found = zip(encoded.dictionary.to_pylist(), parts, strict=True)
    return {label: part for label, part in found if len(part) and is_label(label)}


def united(left: dict[Any, T], right: dict[Any, T], merge: Callable[[T, T], T]) -> dict[Any, T]:
    return left | {key: merge(left[key], one) if key in left else one for key, one in right.items()}


def require_few(groups: int, by: str | None) -> None:
    if groups > MOST_GROUPS:
        raise DataError(
            f"The column {by!r} has more than {MOST_GROUPS:,} different values, too many to be "
            "groups. Name a column of categories, or put its values in bands first."
        )
