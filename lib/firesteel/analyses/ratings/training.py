"""Fitting one part of the packed ratings: the biases, and then ALS with any settings."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from firesteel.analyses.ratings.factors import Constants, Factors, Side
from firesteel.analyses.ratings.parts import Part, owners
from firesteel.analyses.ratings.settings import (
    BIAS_SWEEPS,
    PRIOR_RATINGS,
    RANK,
    STRONGEST,
    Settings,
)
from firesteel.engine.blocks import Blocks, Passes
from firesteel.kernels.als import Objective
from firesteel.kernels.ratings import ITEMS, USERS, Layout
from firesteel.ml.solvers import alternating

_ROUNDS = 6  # of each fit. The later ones go on from where the last one stopped.


class Vectors(NamedTuple):
    users: np.ndarray
    items: np.ndarray


class Learnt(NamedTuple):
    """What ALS has found. Implicit feedback has only the interests."""

    ratings: Vectors | None = None
    interests: Vectors | None = None


class _Survey(NamedTuple):
    biases: Factors
    deviation: float = 1.0  # of the ratings
    spread: float = 1.0  # of what the biases leave
    strength: float = 1.0  # the mean of log(1 + strength)


class Trainer:
    """`parts` are blocks of `Part`."""

    def __init__(self, parts: Blocks, implicit: bool, seed: int):
        self.parts, self.implicit, self._seed = parts, implicit, seed
        self._survey: _Survey = parts.solve(_survey, implicit)

    def ratings(self, settings: Settings, start: Vectors | None = None) -> Vectors:
        return self._alternate(self._residuals, settings.of_ratings, start)

    def interests(self, settings: Settings, start: Vectors | None = None) -> Vectors:
        return self._alternate(self._strengths, settings.of_interest, start)

    def fit(self, settings: Settings, start: Learnt) -> Learnt:
        ratings = None if self.implicit else self.ratings(settings, start.ratings)
        return Learnt(ratings, self.interests(settings, start.interests))

    def factors(self, settings: Settings, learnt: Learnt) -> Factors:
        blank, deviation, spread, _ = self._survey
        users, items, constants = blank.users, blank.items, blank.constants
        if vectors := learnt.interests if self.implicit else learnt.ratings:
            users = users._replace(vectors=vectors.users * np.float32(spread))
            items = items._replace(vectors=vectors.items)
        if learnt.interests and not self.implicit:
            users = users._replace(interests=learnt.interests.users)
            items = items._replace(interests=learnt.interests.items)
            constants = constants._replace(weight=settings.weight(deviation))
        return Factors(users, items, constants._replace(pull=settings.popularity_pull))

    @cached_property
    def _residuals(self) -> Blocks:
        return self.parts.derive(_residuals, self._survey)

    @cached_property
    def _strengths(self) -> Blocks:
        return self.parts.derive(_strengths, self._survey)

    def _alternate(self, layouts: Blocks, objective: Objective, start: Vectors | None) -> Vectors:
        blank = self._survey.biases
        sizes = len(blank.users.counts), len(blank.items.counts)
        settings = alternating.Settings(sizes, RANK, _ROUNDS, objective, self._seed, loose=True)
        return Vectors(*alternating.factorise(layouts, settings, start and start.users))


def _survey(parts: Passes, implicit: bool) -> _Survey:
    *sides, sums = zip(*parts.map(_census, implicit), strict=True)
    users, items = (Side.blank(np.concatenate(counts)) for counts in sides)
    totals, lows, highs = np.transpose(sums)
    pairs, population = users.counts.sum(), int(np.count_nonzero(users.counts))
    mean = float(totals.sum() / pairs)
    if implicit:
        return _Survey(Factors(users, items, Constants(population)), strength=mean or 1.0)
    limits = float(lows.min()), float(highs.max())
    factors = Factors(users, items, Constants(population, float(np.clip(mean, *limits)), limits))
    for side, name in [(USERS, "users"), (ITEMS, "items")] * BIAS_SWEEPS:
        biases = np.concatenate(parts.map(_biases, side, factors))
        factors = replace(factors, **{name: getattr(factors, name)._replace(biases=biases)})
    deviation, spread = np.sqrt(parts.reduce(_squared_errors, factors) / pairs).tolist()
    return _Survey(factors, deviation or 1.0, spread or 1.0)


def _census(part: Part, implicit: bool) -> tuple[np.ndarray, np.ndarray, list[float]]:
    values = np.log1p(part.by_user.values) if implicit else part.by_user.values
    sums = [values.sum(), values.min(initial=np.inf), values.max(initial=-np.inf)]
    return np.diff(part.by_user.starts), np.diff(part.by_item.starts), sums


def _biases(part: Part, side: int, factors: Factors) -> np.ndarray:
    """Of one side, given the other's."""
    layout, other = (
        (part.by_user, factors.items) if side == USERS else (part.by_item, factors.users)
    )
    left = layout.values - factors.constants.mean - other.biases.take(layout.others)
    counts = np.diff(layout.starts)
    return np.bincount(owners(layout) - layout.first, left, len(counts)) / (counts + PRIOR_RATINGS)


def _left(layout: Layout, own: Side, other: Side, mean: float) -> np.ndarray:
    return layout.values - mean - own.biases.take(owners(layout)) - other.biases.take(layout.others)


def _squared_errors(part: Part, factors: Factors) -> np.ndarray:
    """Of the mean, and of the biases."""
    mean = factors.constants.mean
    errors = part.by_user.values - mean, _left(part.by_user, factors.users, factors.items, mean)
    return np.array([np.square(each).sum() for each in errors])


def _residuals(part: Part, survey: _Survey) -> list[Layout]:
    users, items, mean = survey.biases.users, survey.biases.items, survey.biases.constants.mean
    return [
        layout._replace(values=(_left(layout, own, other, mean) / survey.spread).astype(np.float32))
        for layout, own, other in ((part.by_user, users, items), (part.by_item, items, users))
    ]


def _strengths(part: Part, survey: _Survey) -> list[Layout]:
    """Counts have long tails, so their logarithms serve. A low rating shows no interest."""
    constants = survey.biases.constants

    def strengths(values: np.ndarray) -> np.ndarray:
        if constants.limits is None:
            return np.log1p(values) / survey.strength
        return np.clip(1 + (values - constants.mean) / survey.deviation, 0, STRONGEST)

    return [
        layout._replace(values=strengths(layout.values).astype(np.float32))
        for layout in (part.by_user, part.by_item)
    ]
