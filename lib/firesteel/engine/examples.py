"""Packing a DataFrame of features, labels and weights for an estimator."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql.types import NumericType

from firesteel.engine.blocks import Blocks
from firesteel.engine.columns import column, require_columns
from firesteel.engine.vectors import one_width, to_matrix, vector_parts
from firesteel.engine.workspace import Workspace
from firesteel.errors import DataError, UsageError, require_rows
from firesteel.kernels.examples import Examples
from firesteel.kernels.rounding import rounded_if_harmless


class ExampleColumns(NamedTuple):
    features: str
    label: str | None = None
    weight: str | None = None


class Note(NamedTuple):
    """What the driver learns of each block as it is packed."""

    width: int
    weight: float
    sparse: bool
    surveyed: Any


def pack_examples(
    workspace: Workspace,
    df: DataFrame,
    names: ExampleColumns,
    survey: Callable[[Examples], Any] | None = None,
    rounding: bool = False,
) -> tuple[Blocks, int]:
    """Blocks of `Examples`, of which there is at least one, and the number of features.

    Each block's note holds its `survey`, which saves a pass but must be small. With `rounding`,
    a block may hold float32.
    """
    require_columns(df, [names.features], "features column")
    selected = vector_parts(df, names.features)
    selected += [_numbers(df, names.label, "label")] if names.label else []
    selected += [_numbers(df, names.weight, "weight")] if names.weight else []
    to_block = partial(_to_examples, names=names, rounding=rounding)
    blocks = workspace.pack(df.select(selected), to_block, note=partial(_note, survey=survey))

    require_rows(blocks.rows)
    widths, weights, *_ = zip(*blocks.notes, strict=True)
    if not sum(weights):
        raise DataError(f"Every weight in {names.weight!r} is zero. Give some rows a weight.")
    return blocks, one_width(list(widths), names.features)


def _numbers(df: DataFrame, name: str, role: str) -> Column:
    require_columns(df, [name], f"{role} column")
    kind = df.select(column(name)).schema[0].dataType
    if not isinstance(kind, NumericType):
        raise UsageError(
            f"The {role} column {name!r} holds {kind.simpleString()}, not numbers. "
            "Cast or index it first."
        )
    return column(name).cast("double").alias(role)


def _to_examples(table: pa.Table, names: ExampleColumns, rounding: bool) -> Examples:
    labels = _finite(table, "label", names.label) if names.label else None
    weights = _finite(table, "weight", names.weight) if names.weight else np.ones(len(table))
    if weights.min() < 0:
        raise DataError(
            f"The weight column {names.weight!r} holds {weights.min():g}. Weights are 0 or more."
        )
    block = Examples(to_matrix(table, names.features), labels, weights)
    return rounded_if_harmless(block) if rounding else block


def _finite(table: pa.Table, role: str, name: str) -> np.ndarray:
    values = table[role].to_numpy()
    if not np.isfinite(values).all():
        raise DataError(
            f"The {role} column {name!r} has NaN, null or infinite values. Drop those rows first."
        )
    return values


def _note(block: Examples, survey: Callable[[Examples], Any] | None) -> Note:
    rows, weight = block.features, float(block.weights.sum())
    return Note(rows.shape[1], weight, not isinstance(rows, np.ndarray), survey and survey(block))
