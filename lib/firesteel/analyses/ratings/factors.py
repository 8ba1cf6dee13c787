"""A recommender's numbers, and its scores. Arrays in, arrays out.

    prediction(u, i) = mean + bias[u] + bias[i] + vector[u] · vector[i]
    score(u, i)      = interest[u] · interest[i] + weight · prediction(u, i) + pull · popularity[i]

Lists follow the score. People rate few of the items that they would rate highly, so a prediction
alone fills a list with obscure ones; the interests model who rates what. Implicit feedback needs
none. A new user or item has zeros throughout, and a new user's list follows popularity.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from firesteel.analyses.ratings.ids import NEW
from firesteel.kernels import ranking

_USERS_AT_ONCE = 4096
_PRIOR_USERS = 5  # the direction of an item with this many users is half trusted


class Side(NamedTuple):
    """The users or the items."""

    counts: np.ndarray  # of the other side's members that each was seen with
    biases: np.ndarray
    vectors: np.ndarray
    interests: np.ndarray

    @classmethod
    def blank(cls, counts: np.ndarray) -> Self:
        nothing = np.zeros((len(counts), 0), np.float32)
        return cls(counts, np.zeros(len(counts)), nothing, nothing)

    def known(self, numbers: np.ndarray) -> np.ndarray:
        """`numbers`, with NEW for those that had no training rows."""
        inside = np.where(numbers < len(self.counts), numbers, NEW)
        return np.where(_at(self.counts, inside) > 0, inside, NEW)


class Constants(NamedTuple):
    population: int  # of users
    mean: float = 0.0
    limits: tuple[float, float] | None = None  # of the ratings; None for implicit feedback
    weight: float = 1.0
    pull: float = 0.0


@dataclass(frozen=True)
class Factors:
    users: Side
    items: Side
    constants: Constants

    @property
    def popularity(self) -> np.ndarray:
        """The share of the users that have each item."""
        return self.items.counts / self.constants.population

    def predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """For each pair, within the range of the ratings."""
        predicted = self.constants.mean + _at(self.users.biases, users)
        predicted += _at(self.items.biases, items)
        products = ranking.dots(self.users.vectors, users, self.items.vectors, items)
        predicted += np.nan_to_num(products)
        if self.constants.limits is None:
            return np.where(users == NEW, _at(self.popularity, items), predicted)
        return predicted.clip(*self.constants.limits)

    def best_unseen(
        self, users: np.ndarray, seen: csr_array, top: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each user's best items outside their row of `seen`, and their scores, best first.

        A list ends in NEW if the unseen items run out.
        """
        new, weight = users == NEW, self.constants.weight
        interests, vectors = _at(self.users.interests, users), _at(self.users.vectors, users)
        parts = interests, weight * vectors, ~new, np.where(new, 1, self.constants.pull)
        tastes = ranking.Embedding(np.arange(len(users)), np.column_stack(parts).astype(np.float32))
        blocks = ranking.best(tastes, tastes.ids, self._traits, top, _USERS_AT_ONCE, seen)
        _, items, scores = map(np.concatenate, zip(*blocks, strict=True))
        own = weight * (self.constants.mean * ~new + _at(self.users.biases, users))
        return np.where(scores > -np.inf, items, NEW), scores + own[:, None]

    def biases_alone(self) -> "Factors":
        users, items = (Side.blank(s.counts)._replace(biases=s.biases) for s in self._sides)
        return replace(self, users=users, items=items)

    def popularity_alone(self) -> "Factors":
        users, items = (Side.blank(side.counts) for side in self._sides)
        items = items._replace(biases=self.popularity)
        return Factors(users, items, Constants(self.constants.population))

    def directions(self) -> "Factors":
        """Scores become cosines, shrunk for items of few users, which align by chance."""
        users, items = map(_directions, self._sides)
        return Factors(users, items, Constants(self.constants.population))

    @property
    def _sides(self) -> tuple[Side, Side]:
        return self.users, self.items

    @cached_property
    def _traits(self) -> ranking.Embedding:
        """With the bias and the popularity as two more factors, a score is one dot product."""
        items, weight = self.items, self.constants.weight
        parts = items.interests, items.vectors, weight * items.biases, self.popularity
        met = np.flatnonzero(items.counts)
        return ranking.Embedding(met, np.column_stack(parts)[met].astype(np.float32))


def _directions(side: Side) -> Side:
    vectors = side.interests if side.interests.shape[1] else side.vectors
    lengths = np.linalg.norm(vectors, axis=1)
    scales = np.sqrt(side.counts / (side.counts + _PRIOR_USERS)) / np.where(lengths, lengths, 1)
    return Side.blank(side.counts)._replace(vectors=(vectors * scales[:, None]).astype(np.float32))


def _at(values: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    if not len(values):
        return np.zeros((len(numbers), *values.shape[1:]), values.dtype)
    found = values.take(numbers, axis=0)
    found[numbers == NEW] = 0
    return found
