"""How columns go together: correlations, associations and a view of a sample."""

from itertools import combinations

import numpy as np
import pandas as pd

from firesteel.analyses.details.describe import Association, Correlation, Sample
from firesteel.analyses.profile.measuring import Measured
from firesteel.analyses.profile.values import finite
from firesteel.kernels.significance import independence

_POINTS = 600
_FEWEST_POINTS = 10


def correlations(measured: Measured) -> list[Correlation]:
    columns = [measured.columns[at] for at in measured.plan.numbers]
    rows = measured.counts.linear.rows
    pearson, spearman = measured.counts.linear.correlations(), _spearman(measured)
    exact = ~_has_gaps(rows) | (measured.plan.sample_share >= 1)
    return [
        {
            "first": a.name,
            "second": b.name,
            "rows": int(rows[i, j]),
            "pearson": finite(pearson[i, j]),
            "spearman": finite(spearman[i, j]),
            "approximate": not (exact[i, j] and a.survey.tally.exact and b.survey.tally.exact),
        }
        for (i, a), (j, b) in combinations(enumerate(columns), 2)
    ]


def associations(measured: Measured) -> list[Association]:
    names = [measured.columns[at].name for at in measured.plan.categories]
    found: list[Association] = []
    for (first, second), crossed in zip(
        combinations(names, 2), measured.counts.crossed, strict=True
    ):
        table = crossed[:-1, :-1]
        _, p, freedom, v, _ = independence(table)
        if freedom:
            rows = int(table.sum())
            found.append(
                {"first": first, "second": second, "rows": rows, "cramers_v": v, "p_value": p}
            )
    return found


def sample(
    measured: Measured, pair: Correlation | None, labels: set[str], places: list[int]
) -> Sample:
    """`labels` are no amounts. `places` says which populations are shown, and in what order."""
    names = [measured.columns[at].name for at in measured.plan.numbers]
    *numbers, groups = np.random.default_rng(0).permutation(measured.counts.sample, axis=1)
    shown: Sample = {"columns": [], "pair": [], "explained": [], "components": []}
    if pair:
        shown["columns"] = [pair["first"], pair["second"]]
        both = np.array([numbers[names.index(name)] for name in shown["columns"]]).T
        shown["pair"] = [(x, y) for x, y in both[np.isfinite(both).all(axis=1)][:_POINTS].tolist()]
    amounts = [column for name, column in zip(names, numbers, strict=True) if name not in labels]
    if len(amounts) > 2 and len(groups) >= _FEWEST_POINTS:
        points, shown["explained"] = _principal_components(np.array(amounts).T)
        shown["components"] = [
            (x, y, places.index(int(group)) if places else 0)
            for (x, y), group in zip(points[:_POINTS].round(3).tolist(), groups, strict=False)
        ]
    return shown


def _has_gaps(rows: np.ndarray) -> np.ndarray:
    """Whether either column of each pair has a number in some row where the other has none."""
    return rows < np.maximum.outer(np.diag(rows), np.diag(rows))


def _spearman(measured: Measured) -> np.ndarray:
    """Each column is ranked once, but a pair with gaps should be ranked on its own rows alone.

    The difference that this makes is measured on the sample, and so exactly if that is every row.
    """
    found, gaps = measured.counts.ranked.correlations(), _has_gaps(measured.counts.ranked.rows)
    if not gaps.any():
        return found
    scales = [scale for at in measured.plan.numbers if (scale := measured.plan.columns[at].scale)]
    ranks = [s.ranked(values) for s, values in zip(scales, measured.counts.sample, strict=False)]
    drawn = pd.DataFrame(np.array(ranks).T)
    difference = np.nan_to_num(drawn.corr("spearman") - drawn.corr("pearson"))
    return np.clip(found + gaps * difference, -1, 1)


def _principal_components(rows: np.ndarray) -> tuple[np.ndarray, list[float]]:
    """Of the standardised columns, with a missing number at its column's mean."""
    table = pd.DataFrame(rows)
    table /= table.abs().max()  # so that no square overflows
    scores = ((table - table.mean()) / table.std()).to_numpy()
    left, sizes, _ = np.linalg.svd(np.where(np.isfinite(scores), scores, 0), full_matrices=False)
    return left[:, :2] * sizes[:2], (sizes[:2] ** 2 / ((sizes @ sizes) or 1)).tolist()
