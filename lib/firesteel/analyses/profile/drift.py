"""Whether a column differs between populations. Each is tested against all the others together."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from firesteel.analyses.details.describe import Drift
from firesteel.analyses.profile.measuring import Column
from firesteel.analyses.profile.populations import Populations
from firesteel.kernels.profiles.plans import CUTS, MOST_LEVELS
from firesteel.kernels.significance import adjusted, independence, ks_two_sample

# With millions of rows any difference is significant, so it must be large enough to matter too.
LEAST_DISTANCE = 0.05

_SIGNIFICANCE = 0.05
_LEAST_EXPECTED = 5


class _Test(NamedTuple):
    p_value: float
    distance: float
    population: int
    aspect: Literal["values", "missing"]

    @property
    def matters(self) -> bool:
        return self.distance >= LEAST_DISTANCE


def drift(columns: list[Column], populations: Populations) -> list[Drift]:
    """Bonferroni's correction applies within a column, and Holm's across the columns."""
    tested = [(c, test) for c in columns if (test := _clearest(c, populations.cells(c)))]
    corrected = adjusted([test.p_value for _, test in tested], "holm").tolist() if tested else []
    found: list[Drift] = []
    for (column, test), p_value in zip(tested, corrected, strict=True):
        ordered = test.aspect == "values" and column.plan.scale is not None
        cells = CUTS if ordered else MOST_LEVELS
        found.append(
            {
                "column": column.name,
                "population": populations.listed[test.population]["name"],
                "aspect": test.aspect,
                "test": "Kolmogorov-Smirnov" if ordered else "chi-squared",
                "distance": test.distance,
                "p_value": p_value,
                "drifted": test.matters and p_value < _SIGNIFICANCE,
                "approximate": test.aspect == "values" and column.pooled.distinct > cells,
            }
        )
    return sorted(found, key=lambda one: (not one["drifted"], -one["distance"]))


def _clearest(column: Column, cells: np.ndarray) -> _Test | None:
    gaps = np.column_stack([cells[:, :-1].sum(axis=1), cells[:, -1]])
    missing = list(_chi_squared(gaps, "missing"))
    if column.plan.scale is None:
        values = list(_chi_squared(_common_to_all(column, cells), "values"))
    else:
        values = _kolmogorov_smirnov(cells[:, :-2])
    if not (tests := values + missing):
        return None
    chances = (bool(values) + bool(missing)) * len(list(_splits(gaps)))
    best = min(
        tests,
        key=lambda t: (
            not (t.matters and t.p_value * chances < _SIGNIFICANCE),
            t.p_value,
            -t.distance,
        ),
    )
    return best._replace(p_value=min(1.0, best.p_value * chances))


def _common_to_all(column: Column, cells: np.ndarray) -> np.ndarray:
    """The commonest values over all populations, and the rest as one.

    Values that were picked for being common in the first data set would differ by chance.
    """
    commonest = column.pooled.tally.keys[column.pooled.commonest(MOST_LEVELS)]
    kept = cells[:, np.flatnonzero(np.isin(column.plan.levels, commonest))]
    return np.column_stack([kept, cells[:, :-1].sum(axis=1) - kept.sum(axis=1)])


def _splits(cells: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each population's counts above those of the rest. Two populations make only one split."""
    for at in range(1 if len(cells) == 2 else len(cells)):
        table = np.array([cells[at], cells.sum(axis=0) - cells[at]])
        if table.any(axis=1).all():
            yield at, table


def _share_gaps(table: np.ndarray) -> np.ndarray:
    return table[0] / table[0].sum() - table[1] / table[1].sum()


def _kolmogorov_smirnov(cells: np.ndarray) -> list[_Test]:
    """Only the most promising split is tested, as an exact p-value is slow to find."""

    def promise(split: tuple[int, np.ndarray]) -> tuple[bool, float]:
        distance = np.abs(np.cumsum(_share_gaps(split[1]))).max()
        return distance >= LEAST_DISTANCE, distance / np.sqrt((1 / split[1].sum(axis=1)).sum())

    best = sorted(_splits(cells), key=promise)[-1:]
    return [_Test(p, gap, at, "values") for at, table in best for gap, p in [ks_two_sample(*table)]]


def _chi_squared(cells: np.ndarray, aspect: Literal["values", "missing"]) -> Iterator[_Test]:
    for at, table in _splits(cells):
        if (pooled := _without_rare(table)).shape[1] > 1:
            distance = float(np.abs(_share_gaps(pooled)).sum() / 2)
            yield _Test(independence(pooled)[1], distance, at, aspect)


def _without_rare(table: np.ndarray) -> np.ndarray:
    """Values pooled, from the rarest up, until every cell expects enough rows for the test."""
    table = table[:, np.argsort(table.sum(axis=0), kind="stable")]
    expected = table.sum(axis=0) * (table.sum(axis=1).min() / table.sum())
    rare = max(
        np.count_nonzero(expected < _LEAST_EXPECTED),
        np.count_nonzero(np.cumsum(expected) < _LEAST_EXPECTED) + 1,
    )
    return np.column_stack([table[:, :rare].sum(axis=1), table[:, rare:]])
