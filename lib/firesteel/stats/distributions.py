"""Distributions fitted by maximum likelihood, and tested against the data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from pyspark.sql import DataFrame
from scipy import stats

from firesteel.errors import DataError, UsageError, require_choice
from firesteel.kernels import power_law
from firesteel.kernels.statistics import ranks
from firesteel.kernels.statistics.tallies import pooled
from firesteel.stats.question import (
    CONFIDENCE,
    Question,
    require_number,
    require_whole,
)
from firesteel.stats.ranking import Ranking, ranked
from firesteel.stats.results import Interval, Outcome
from firesteel.stats.samples import Sample, select
from firesteel.stats.shapes import gaps

Family = Literal["normal", "poisson", "exponential", "binomial", "power-law"]

_MOST_BINS = 50
_LEAST_EXPECTED = 5


@dataclass(frozen=True, kw_only=True)
class DistributionFit(Outcome):
    """The test is Pearson's, on bins of about equal probability. A small p-value is a poor fit."""

    parameters: dict[str, float]
    standard_errors: dict[str, float]
    """Of the parameters that were estimated. The first is also the `estimate`."""
    log_likelihood: float
    aic: float


class _Law(NamedTuple):
    parameters: dict[str, float]
    errors: dict[str, float]
    cdf: ranks.Cdf
    ppf: ranks.Cdf
    log_density: ranks.Cdf
    discrete: bool
    rows: int
    start: float = -np.inf

    @classmethod
    def of(
        cls, law: Any, rows: int, given: dict[str, float], **fitted: tuple[float, float]
    ) -> "_Law":
        """From one of SciPy's, and the value and standard error of each fitted parameter."""
        discrete = hasattr(law, "logpmf")
        values = {name: value for name, (value, _) in fitted.items()} | given
        errors = {name: error for name, (_, error) in fitted.items()}
        log_density = law.logpmf if discrete else law.logpdf
        return cls(values, errors, law.cdf, law.ppf, log_density, discrete, rows)


def fit_distribution(
    df: DataFrame,
    value: str,
    family: Family = "normal",
    *,
    trials: int | None = None,
    x_min: float | None = None,
    confidence: float = CONFIDENCE,
) -> DistributionFit:
    """Fit a `family` of distributions to `value`.

    A binomial needs its number of `trials`. A power law covers the values from `x_min` up, or
    else the tail that it fits best.
    """
    question = Question(confidence=confidence)
    _check(family, trials, x_min)
    with ranked(select(df, value)) as ranking:
        ranking.sample.require_spread("Fitting a distribution")
        if family == "power-law":
            law = _power_law(ranking, x_min)
        else:
            law = _closed_form(ranking.sample, family, trials or 0)
        return _tested(law, family, ranking, question)


def _check(family: Family, trials: int | None, x_min: float | None) -> None:
    require_choice("family", family, Family)
    if family == "binomial":
        require_whole("trials", trials, 1)
    elif trials is not None:
        raise UsageError("trials is for the binomial family. Leave it out.")
    if x_min is not None:
        require_number("x_min", x_min, above=0)
        if family != "power-law":
            raise UsageError("x_min is for the power-law family. Leave it out.")


def _closed_form(sample: Sample, family: Family, trials: int) -> _Law:
    n, mean = sample.n, sample.pooled.mean
    if family == "normal":
        sd = (sample.pooled.squares / n) ** 0.5
        errors = sd / n**0.5, sd / (2 * n) ** 0.5
        return _Law.of(stats.norm(mean, sd), n, {}, mean=(mean, errors[0]), sd=(sd, errors[1]))
    _require_support(sample, family, trials or np.inf)
    if family == "exponential":
        return _Law.of(stats.expon(scale=mean), n, {}, rate=(1 / mean, 1 / mean / n**0.5))
    if family == "poisson":
        return _Law.of(stats.poisson(mean), n, {}, rate=(mean, (mean / n) ** 0.5))
    chance = mean / trials
    error = (chance * (1 - chance) / (n * trials)) ** 0.5
    return _Law.of(stats.binom(trials, chance), n, {"trials": trials}, probability=(chance, error))


def _require_support(sample: Sample, family: Family, most: float) -> None:
    seen = sample.pooled
    faults = {
        f"{seen.low:g}": seen.low < 0,
        f"{seen.high:g}": seen.high > most,
        "fractions": family != "exponential" and not seen.whole,
    }
    for fault, found in faults.items():
        if found:
            raise DataError(
                f"{sample.value!r} holds {fault}, which this {family} distribution cannot give. "
                "Fit another family, or check the column."
            )


def _power_law(ranking: Ranking, x_min: float | None) -> _Law:
    """A thinned tally only places x_min. The exponent comes from every row."""
    sample, discrete = ranking.sample, ranking.sample.pooled.whole
    if x_min is None:
        values, counts, _ = pooled(ranking.map(ranks.thinned_tail, sample.n))
        rough = power_law.fit_power_law(values, counts, discrete=discrete)
        x_min = rough.x_min if rough else np.inf
    start = float(np.ceil(x_min) if discrete else x_min)
    if start >= sample.pooled.high:
        raise DataError(
            f"{sample.value!r} has too few different values above 0, or from x_min up, for a "
            "power law. Lower x_min, or check the column."
        )
    rows = sample.n - int(ranking.counts_up_to(np.nextafter([start], 0))[0, 0])
    logs = _total(ranking, lambda x: np.log(x / start), start)
    alpha, error = power_law.exponent(rows, logs / rows, start, discrete)
    return _Law(
        {"alpha": alpha, "x_min": start},
        {"alpha": error},
        cdf=lambda x: 1 - power_law.at_least(x + discrete, alpha, start, discrete),
        ppf=lambda q: (np.floor if discrete else np.array)(start * (1 - q) ** (1 / (1 - alpha))),
        log_density=lambda x: power_law.log_density(x, alpha, start, discrete),
        discrete=discrete,
        rows=rows,
        start=start,
    )


def _total(ranking: Ranking, function: Callable[[np.ndarray], np.ndarray], start: float) -> float:
    return sum(ranking.map(ranks.weighted_sum, function, start))


def _tested(law: _Law, family: Family, ranking: Ranking, question: Question) -> DistributionFit:
    sample = ranking.sample
    statistic, freedom = _pearson(law, ranking)
    log_likelihood = _total(ranking, law.log_density, law.start)
    name, error = next(iter(law.errors.items()))
    low, high = question.around(law.parameters[name], error, stats.norm)
    tail = f" from {law.start:g} up" if family == "power-law" else ""
    return DistributionFit(
        method=f"{family.capitalize()} fit",
        statistic=statistic,
        p_value=None if statistic is None else float(stats.chi2.sf(statistic, freedom)),
        degrees_of_freedom=freedom,
        effect_name="Kolmogorov-Smirnov distance",
        effect_size=max(gaps(ranking, law.cdf, law.rows, law.start, law.discrete)),
        estimate_name=f"the fitted {name}",
        estimate=law.parameters[name],
        interval=Interval(
            low if family == "normal" else max(low, 0.0),
            min(high, 1.0) if family == "binomial" else high,
        ),
        confidence=question.confidence,
        rows_used=law.rows,
        rows_left_out=sample.left_out + sample.n - law.rows,
        claim=f"{sample.value!r}{tail} departs from the best {family} distribution",
        parameters=law.parameters,
        standard_errors=law.errors,
        log_likelihood=log_likelihood,
        aic=2 * len(law.errors) - 2 * log_likelihood,
    )


def _pearson(law: _Law, ranking: Ranking) -> tuple[float | None, int | None]:
    """The statistic and its degrees of freedom, if the rows fill enough bins to leave any."""
    bins = int(min(_MOST_BINS, 2 * law.rows**0.4, law.rows / _LEAST_EXPECTED))
    edges = np.unique(law.ppf(np.arange(1, bins) / max(1, bins)))
    edges = edges[(1 - law.cdf(edges)) * law.rows > _LEAST_EXPECTED - 1e-6]
    if (freedom := len(edges) - len(law.errors)) < 1:
        return None, None
    in_tail = ranking.counts_up_to(edges)[0] - (ranking.sample.n - law.rows)
    seen = np.diff([0, *in_tail, law.rows])
    expected = np.diff([0, *law.cdf(edges), 1]) * law.rows
    return float(((seen - expected) ** 2 / expected).sum()), freedom
