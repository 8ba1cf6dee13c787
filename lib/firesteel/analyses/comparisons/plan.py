"""Which test to run, and why."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from firesteel.analyses.options import SEED, Comparison
from firesteel.errors import DataError, UsageError
from firesteel.kernels.significance import independence
from firesteel.stats.categories import MOST_SIMULATED_CELLS
from firesteel.stats.counts import Counts
from firesteel.stats.question import Question
from firesteel.stats.results import figure
from firesteel.stats.samples import Sample

FOR_CATEGORIES = ("chi-squared", "fisher", "proportions")
FOR_ONE_SAMPLE = ("auto", "t-test", "z-test")

_ASKED = "It was asked for."
_MOST_SD_RATIO = 1.25
_ROWS_PER_SQUARED_SKEW = 25  # Cochran's rule for when a mean is near enough to normal
_LEAST_EXPECTED = 5


class Choice(NamedTuple):
    method: Comparison
    reason: str


@dataclass(frozen=True)
class Plan:
    """What was asked of `compare`, beyond which columns."""

    method: Comparison
    question: Question
    mean: float | None
    positive: Any
    replicates: int | None
    seed: int

    def require_used(self, method: Comparison, groups: int) -> None:
        """Refuse an option that `method` would ignore."""
        of_means = method in ("t-test", "student", "z-test") or (method, groups) == ("welch", 2)
        sided = of_means or method in ("mann-whitney", "ks", "permutation", "fisher", "proportions")
        random = method in ("permutation", "chi-squared")
        unused = {
            "alternative": not sided and self.question.alternative != "two-sided",
            "mean": not of_means and self.mean is not None,
            "positive": method not in ("fisher", "proportions") and self.positive is not None,
            "replicates": not random and self.replicates is not None,
            "seed": not random and self.seed != SEED,
        }
        for option, given in unused.items():
            if given:
                raise UsageError(
                    f"{option} has no meaning for the method {method!r} on {groups:,} "
                    f"group{'s' * (groups > 1)}. Leave it out, or name another method or groups."
                )

    def for_numbers(self, sample: Sample) -> Choice:
        if self.method != "auto":
            return Choice(self.method, _ASKED)
        if sample.by is None:
            return Choice("t-test", "There is one set of numbers, and a mean to test.")
        _require_repeats(sample.by, len(sample.groups), sample.n)
        two = len(sample.groups) == 2
        if self.mean is None and (doubt := _doubt_about_means(sample)):
            return Choice("mann-whitney" if two else "kruskal", f"{doubt}, so ranks are safer.")
        if two:
            return Choice("welch", "There are two groups of numbers, whose spreads may differ.")
        variances = [group.variance for group in sample.groups]
        if max(variances) > _MOST_SD_RATIO**2 * min(variances):
            return Choice("welch", "There are several groups of numbers, with unequal spreads.")
        return Choice("anova", "There are several groups of numbers, with similar spreads.")

    def for_categories(self, counts: Counts) -> Choice:
        if self.method != "auto":
            return Choice(self.method, _ASKED)
        _require_repeats(str(counts.by), len(counts.labels), counts.n)
        _require_repeats(counts.value, len(counts.levels), counts.n)
        one_share = self.positive is not None or self.question.alternative != "two-sided"
        opening = f"{counts.value!r} holds categories"
        if is_sparse(counts) and (one_share or counts.table.shape == (2, 2)):
            return Choice("fisher", f"{opening}, with counts too small for chi-squared.")
        if one_share:
            return Choice("proportions", f"{opening}, and the question is about one of them.")
        few = ", with counts so small that random tables give the p-value" * is_sparse(counts)
        return Choice("chi-squared", f"{opening}{few}.")


def is_sparse(counts: Counts) -> bool:
    """Cochran's rule for when the chi-squared distribution is too rough a guide."""
    expected = independence(counts.table).expected
    return bool(expected.min() < 1 or np.mean(expected < _LEAST_EXPECTED) > 0.2)


def needs_simulation(counts: Counts) -> bool:
    if not is_sparse(counts):
        return False
    if counts.table.size > MOST_SIMULATED_CELLS:
        raise DataError(
            f"The table of {counts.value!r} by {counts.by!r} has {counts.table.size:,} cells, many "
            "nearly empty, so no test can be trusted. Merge the rare categories, or name groups."
        )
    return True


def _doubt_about_means(sample: Sample) -> str | None:
    for name, group in zip(sample.names, sample.groups, strict=True):
        where = f"{sample.value!r} where {sample.by!r} is {name!r}"
        if not group.variance:
            return f"There is only one value of {where}"
        if abs(group.skewness) > 1 and group.n < _ROWS_PER_SQUARED_SKEW * group.skewness**2:
            skew = f"a skewness of {figure(group.skewness, 2)}"
            return f"With {skew}, {group.n:,} rows are too few to trust the mean of {where}"
    return None


def _require_repeats(name: str, values: int, rows: int) -> None:
    if values > max(12, rows / 2):
        raise DataError(
            f"{name!r} has {values:,} different values in {rows:,} rows, too many to make groups. "
            "Name a column of categories, or put its values in bands first."
        )
