"""The columns of a regression as a matrix, and the passes over it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit

from firesteel.errors import DataError
from firesteel.kernels.statistics.factors import Factor
from firesteel.kernels.statistics.groups import numbers, without_infinity


class Variable(NamedTuple):
    """A column of numbers, of categories (with `levels`) or of arrays (with `width`)."""

    name: str
    levels: Sequence[Any] = ()  # the first is the reference, and has no term
    width: int = 0


class Design(NamedTuple):
    rows: int  # with those that were left out
    matrix: np.ndarray  # the outcome is the last column


class Curvature(NamedTuple):
    log_likelihood: float
    gradient: np.ndarray
    information: np.ndarray


def design(table: pa.Table, variables: Sequence[Variable]) -> Design:
    """The rows of `table` that have every variable."""
    parts = zip(table.columns, variables, strict=True)
    terms = np.vstack([_terms(column, variable) for column, variable in parts])
    complete = ~np.isnan(terms).any(axis=0)
    return Design(len(table), (terms if complete.all() else terms.compress(complete, axis=1)).T)


def _terms(column: pa.ChunkedArray, variable: Variable) -> np.ndarray:
    if variable.levels:
        codes = pc.index_in(column, pa.array(variable.levels, column.type)).to_numpy()
        indicators = codes == np.arange(1, len(variable.levels))[:, np.newaxis]
        return np.where(np.isnan(codes), np.nan, indicators)
    if variable.width:
        return _array_terms(column.combine_chunks(), variable)
    return numbers(column, variable.name)


def _array_terms(arrays: pa.ListArray, variable: Variable) -> np.ndarray:
    if others := set(arrays.value_lengths().unique().to_pylist()) - {variable.width, None}:
        raise DataError(
            f"The column {variable.name!r} has vectors of sizes {variable.width:,} and "
            f"{min(others):,}. Give every row the same features."
        )
    terms = np.full((len(arrays), variable.width), np.nan)
    values = without_infinity(arrays.flatten().to_numpy(zero_copy_only=False), variable.name)
    terms[arrays.is_valid().to_numpy(zero_copy_only=False)] = values.reshape(-1, variable.width)
    return terms.T


def block_factor(block: Design) -> Factor:
    return Factor.of(block.matrix, block.rows)


def table_factor(table: pa.Table, variables: Sequence[Variable]) -> Factor:
    return block_factor(design(table, variables))


def logistic_curvature(
    block: Design, means: np.ndarray, whitener: np.ndarray, weights: np.ndarray
) -> Curvature:
    """In the coordinates [1, (x - means) @ whitener], where the information is well conditioned."""
    x, y = block.matrix[:, :-1], block.matrix[:, -1]
    z = np.column_stack([np.ones(len(x)), (x - means) @ whitener])
    margins = (2 * y - 1) * (z @ weights)
    missed = expit(-margins)
    scaled = z * np.sqrt(missed * (1 - missed))[:, np.newaxis]
    log_likelihood = -np.logaddexp(0, -margins).sum()
    return Curvature(float(log_likelihood), (missed * (2 * y - 1)) @ z, scaled.T @ scaled)
