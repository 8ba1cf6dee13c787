"""Comparing categories: the test, and the table of counts."""

import numpy as np
import pyarrow as pa

from firesteel.analyses.comparisons.plan import Plan, needs_simulation
from firesteel.analyses.details.compare import Cell
from firesteel.analyses.options import Comparison
from firesteel.kernels.significance import independence
from firesteel.stats import Outcome
from firesteel.stats.categories import chi_squared_outcome
from firesteel.stats.counts import Counts
from firesteel.stats.proportions import fisher_outcome, proportion_outcome
from firesteel.stats.resampling import REPLICATES
from firesteel.stats.variables import label_text

_LEVELS_SHOWN = 8


def run_test(method: Comparison, counts: Counts, plan: Plan) -> Outcome:
    if method == "fisher":
        return fisher_outcome(counts, plan.question, plan.positive)
    if method == "proportions":
        return proportion_outcome(counts, plan.question, plan.positive)
    replicates = plan.replicates
    if replicates is None and plan.method == "auto" and needs_simulation(counts):
        replicates = REPLICATES
    return chi_squared_outcome(counts, plan.question, replicates=replicates, seed=plan.seed)


def counts_table(counts: Counts) -> pa.Table:
    table = counts.table
    return pa.table(
        {
            "group": np.repeat(np.array(counts.names, object), table.shape[1]),
            "level": list(map(label_text, counts.levels)) * len(table),
            "rows": table.ravel(),
            "share": (table / table.sum(axis=1, keepdims=True)).ravel(),
            "expected": independence(table).expected.ravel(),
        }
    )


def cells(counts: Counts, most_groups: int) -> list[Cell]:
    """The largest groups by the commonest levels. The other levels are shown as one."""
    table, levels = counts.table, list(map(label_text, counts.levels))
    if len(levels) > _LEVELS_SHOWN:
        kept = largest(table.sum(axis=0), _LEVELS_SHOWN - 1)
        levels = [*(levels[place] for place in kept), f"({len(levels) - len(kept):,} others)"]
        table = np.column_stack([table[:, kept], np.delete(table, kept, axis=1).sum(axis=1)])
    expected = independence(table).expected
    free = np.outer(1 - table.sum(axis=1) / counts.n, 1 - table.sum(axis=0) / counts.n)
    residuals, names = (table - expected) / np.sqrt(expected * free), counts.names
    return [
        Cell(group=names[i], level=level, rows=int(table[i, j]), residual=float(residuals[i, j]))
        for i in largest(table.sum(axis=1), most_groups)
        for j, level in enumerate(levels)
    ]


def largest(sizes: np.ndarray, most: int) -> list[int]:
    """The places of the `most` largest, in their own order."""
    return sorted(np.argsort(-sizes, kind="stable")[:most].tolist())
