"""The sets of rows that a profile compares: the groups of `by`, or the two data sets."""

from typing import NamedTuple

import numpy as np

from firesteel.analyses.details.describe import Population
from firesteel.analyses.profile.measuring import Column, Measured
from firesteel.analyses.profile.values import label


class Populations(NamedTuple):
    listed: list[Population]
    places: list[int]  # of each in the kernels' counts, where a second data set follows the first

    def cells(self, column: Column) -> np.ndarray:
        """Rows by population and cell. It has no rows for a column that cannot be compared."""
        return self._chosen([counts.cells for counts in (column.counts, column.twin) if counts])

    def totals(self, column: Column) -> np.ndarray:
        return self._chosen([counts.totals for counts in (column.counts, column.twin) if counts])

    def _chosen(self, parts: list[np.ndarray]) -> np.ndarray:
        joined = np.concatenate(parts)
        return joined[self.places if len(joined) > 1 else []]


def populations_of(measured: Measured, names: tuple[str, str]) -> Populations:
    """Groups come largest first, and then the rest and the rows without a group, if any."""
    if measured.plan.by is not None:
        by = measured.columns[measured.plan.by]
        labels = [*(label(by, key) for key in measured.plan.groups), "(other)", "(missing)"]
        rows = by.counts.cells.sum(axis=1).tolist()
        order = sorted(range(len(rows) - 2), key=lambda at: (-rows[at], labels[at]))
        places = [at for at in (*order, len(rows) - 2, len(rows) - 1) if rows[at]]
        return Populations([{"name": labels[at], "rows": rows[at]} for at in places], places)
    for twin in (column.twin for column in measured.columns if column.twin):
        first: Population = {"name": names[0], "rows": measured.rows}
        return Populations([first, {"name": names[1], "rows": int(twin.cells.sum())}], [0, 1])
    return Populations([], [])
