"""Before and after the tests: power, sample size, and the correction for making many."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Literal

import numpy as np
from scipy import stats

from firesteel.errors import UsageError, require_choice
from firesteel.kernels.significance import Alternative, Correction, adjusted
from firesteel.stats.question import (
    Question,
    noncentral_cdf,
    require_number,
    require_share,
    require_whole,
)
from firesteel.stats.results import Outcome

Design = Literal["two-sample", "one-sample", "paired", "proportions", "anova", "chi-squared"]

_MOST_ROWS = 10**15


def power(
    effect_size: float,
    n: int,
    test: Design = "two-sample",
    *,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    ratio: float = 1.0,
    k: int | None = None,
) -> float:
    """The chance that a test at level `alpha` detects a true effect, with `n` rows in each group.

    `effect_size` is Cohen's: d for the t-tests, h for proportions, f for ANOVA of `k` groups, and
    w for chi-squared with `k` degrees of freedom on `n` rows in all. The second of two groups
    has `ratio` times `n` rows.
    """
    _check(effect_size, test, alpha, alternative, ratio, k)
    require_whole("n", n, 2)
    if k is not None:
        return _omnibus_power(effect_size, n, test, alpha, k)
    two_groups = test in ("two-sample", "proportions")
    shift = effect_size * (n * ratio / (1 + ratio) if two_groups else n) ** 0.5
    freedom = n * (1 + ratio) - 2 if two_groups else n - 1
    tail = Question(alternative, 1 - alpha).tail
    shifts = {"greater": [shift], "less": [-shift]}.get(alternative, [shift, -shift])
    if test == "proportions":
        return float(stats.norm.sf(stats.norm.isf(tail), shifts).sum())
    return float(
        stats.nct.sf(stats.t.isf(tail, freedom), freedom, np.clip(shifts, -1e3, 1e3)).sum()
    )


_power = power  # the name is also a parameter below


def sample_size(
    effect_size: float,
    power: float = 0.8,
    test: Design = "two-sample",
    *,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
    ratio: float = 1.0,
    k: int | None = None,
) -> int:
    """The least `n` that gives the wanted `power`. The function `power` explains the options."""
    require_share("power", power)

    def reached(n: int) -> float:
        return _power(effect_size, n, test, alpha=alpha, alternative=alternative, ratio=ratio, k=k)

    enough = 2
    while reached(enough) < power:
        if (enough := enough * 4) > _MOST_ROWS:
            raise UsageError(
                f"No sample size detects an effect of {effect_size:g} with that power. Give a "
                "larger effect, with the sign that the alternative looks for."
            )
    return bisect_left(range(enough), power, lo=2, key=reached)


def adjust_p_values(
    p_values: Iterable[float | Outcome | None], method: Correction = "holm"
) -> list[float | None]:
    """Correct p-values, or the tests' results that hold them, for their number. None stays None.

    Holm and Bonferroni bound the chance of any false finding; the other two, their share.
    """
    require_choice("method", method, Correction)
    given = np.array([p.p_value if isinstance(p, Outcome) else p for p in p_values], float)
    if len(outside := given[(given < 0) | (given > 1)]):
        raise UsageError(f"{outside[0]:g} is not a p-value. Give numbers from 0 to 1.")
    return [None if np.isnan(p) else float(p) for p in adjusted(given, method)]


def _omnibus_power(effect_size: float, n: int, test: Design, alpha: float, k: int) -> float:
    if test == "chi-squared":
        return float(1 - noncentral_cdf(stats.chi2.isf(alpha, k), k, np.inf, effect_size**2 * n))
    critical = (k - 1) * stats.f.isf(alpha, k - 1, k * (n - 1))
    return float(1 - noncentral_cdf(critical, k - 1, k * (n - 1), effect_size**2 * n * k))


def _check(
    effect_size: float, test: Design, alpha: float, alternative: str, ratio: float, k: int | None
) -> None:
    require_choice("test", test, Design)
    require_number("effect_size", effect_size)
    require_share("alpha", alpha)
    require_number("ratio", ratio, above=0)
    omnibus = test in ("anova", "chi-squared")
    if omnibus:
        require_whole("k", k, 2 if test == "anova" else 1)
    unused = {
        "k": not omnibus and k is not None,
        "alternative": omnibus and alternative != "two-sided",
        "ratio": ratio != 1 and test not in ("two-sample", "proportions"),
    }
    for option, given in unused.items():
        if given:
            raise UsageError(f"{option} has no meaning for the {test} test. Leave it out.")
