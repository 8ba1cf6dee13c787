"""The second pass: exact counts and sums, laid out as the plan says."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from firesteel.kernels.merging import summed
from firesteel.kernels.profiles.coding import Coded, CodedRows
from firesteel.kernels.profiles.pairs import PairSums, pair_sums
from firesteel.kernels.profiles.plans import ColumnPlan, Plan, places_in


class ColumnCounts(NamedTuple):
    cells: np.ndarray  # rows, by population and cell
    levels: np.ndarray  # rows with each of the plan's levels
    totals: np.ndarray  # the sum of the centred numbers in each population
    powers: np.ndarray  # the sums of their first four powers


class Counts(NamedTuple):
    columns: list[ColumnCounts]
    crossed: list[np.ndarray]  # rows by cell and cell, for each two of the plan's categories
    linear: PairSums
    ranked: PairSums
    sample: np.ndarray  # the plan's numbers by some rows, and then those rows' populations


def count(block: CodedRows, plan: Plan) -> Counts:
    columns = list(block.columns())[: len(plan.columns)]
    groups, size = _populations(columns, plan)
    numbers = [columns[at] for at in plan.numbers]
    values = [_numbers(column) for column in numbers]
    codes = [column.codes for column in numbers]
    scales = [scale for at in plan.numbers if (scale := plan.columns[at].scale)]
    drawn = np.random.default_rng(block.hashes[:1]).random(len(groups)) < plan.sample_share
    sample = [each[rows[drawn]] for each, rows in zip(values, codes, strict=True)]
    return Counts(
        columns=[_counted(*pair, groups, size) for pair in zip(columns, plan.columns, strict=True)],
        crossed=_crossed(columns, plan),
        linear=pair_sums([s.centered(v) for s, v in zip(scales, values, strict=True)], codes),
        ranked=pair_sums([s.ranked(v) for s, v in zip(scales, values, strict=True)], codes),
        sample=np.array([*sample, groups[drawn]], float),
    )


def merge_counts(left: Counts, right: Counts) -> Counts:
    return Counts(
        columns=list(map(summed, left.columns, right.columns)),
        crossed=list(map(summed, left.crossed, right.crossed)),
        linear=summed(left.linear, right.linear),
        ranked=summed(left.ranked, right.ranked),
        sample=np.hstack([left.sample, right.sample]),
    )


def _populations(columns: list[Coded], plan: Plan) -> tuple[np.ndarray, int]:
    """Each row's population, and how many there are."""
    if plan.by is None:
        return np.zeros(len(columns[0].codes), np.intp), 1
    by, size = columns[plan.by], len(plan.groups) + 2
    return np.append(places_in(plan.groups, by.keys), size - 1).take(by.codes), size


def _numbers(column: Coded) -> np.ndarray:
    """The number for each code, which is NaN where it is missing or infinite."""
    return np.append(np.where(np.isfinite(column.keys), column.keys, np.nan), np.nan)


def _counted(column: Coded, plan: ColumnPlan, groups: np.ndarray, size: int) -> ColumnCounts:
    rows, cells = column.counts(), plan.cells_of(column)
    x = np.nan_to_num(plan.scale.centered(_numbers(column))) if plan.scale else np.zeros(len(rows))
    weighted, squares = rows * x, x * x
    powers = np.array([rows @ x, weighted @ x, weighted @ squares, (weighted * x) @ squares])
    found = places_in(column.keys, plan.levels)
    levels = np.where(found < len(column.keys), rows[found], 0)
    if size == 1:
        by_cell = np.bincount(cells, rows, plan.cells).astype(np.int64)
        return ColumnCounts(by_cell[None], levels, powers[:1], powers)
    pairs = groups * plan.cells + cells.take(column.codes)
    by_cell = np.bincount(pairs, minlength=size * plan.cells).reshape(size, -1)
    return ColumnCounts(by_cell, levels, np.bincount(groups, x.take(column.codes), size), powers)


def _crossed(columns: list[Coded], plan: Plan) -> list[np.ndarray]:
    categories = [
        (plan.columns[at].cells_of(columns[at]).take(columns[at].codes), plan.columns[at].cells)
        for at in plan.categories
    ]
    return [
        np.bincount(down * width + across, minlength=height * width).reshape(height, width)
        for (down, height), (across, width) in combinations(categories, 2)
    ]
