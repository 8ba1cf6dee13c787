"""How factors fare on one block of a part: in a quick trial, or in the full test."""

import numpy as np
from scipy.sparse import csr_array

from firesteel.analyses.ratings import scoring
from firesteel.analyses.ratings.factors import Factors
from firesteel.analyses.ratings.ids import NEW
from firesteel.analyses.ratings.parts import Entries, Part

_TRAINING_USERS = 5  # one in this many of a trial's users shows how well the learnt pairs rank


def full_totals(part: Part, factors: Factors, top: int) -> scoring.Totals:
    held = part.held
    users, items = factors.users.known(held.users), factors.items.known(held.items)
    lists = _Lists(part, held, factors)
    outcomes = scoring.Outcomes(
        lists.owners,
        held.ratings,
        factors.predict(users, items),
        factors.biases_alone().predict(users, items),
        (users != NEW) & (items != NEW),
        lists.wanted,
        lists.ranks(factors, top),
        lists.ranks(factors.popularity_alone(), top),
    )
    return scoring.totals(outcomes, factors.constants, top)


def squared_errors(part: Part, factors: Factors) -> np.ndarray:
    """Their sum and their number, on the learnt pairs and then on the held rows."""

    def summed(rows: Entries) -> tuple[float, int]:
        guesses = factors.predict(factors.users.known(rows.users), factors.items.known(rows.items))
        return np.square(guesses - rows.ratings).sum(), len(guesses)

    return np.array([summed(part.learnt), summed(part.held)])


def summed_ndcg(part: Part, factors: Factors, top: int, every: int) -> np.ndarray:
    """Its sum and its users, on the learnt pairs and then on the held rows, of `every`th users."""

    def summed(rows: Entries, step: int, hide_seen: bool) -> tuple[float, int]:
        lists = _Lists(part, rows.where(rows.users % step == 0), factors, hide_seen)
        ranks = lists.ranks(factors, top)
        ndcg, _ = scoring.gains(lists.owners[lists.wanted], ranks[lists.wanted], top)
        return ndcg.sum(), len(ndcg)

    few = every if every == 1 else every * _TRAINING_USERS
    return np.array([summed(part.learnt, few, False), summed(part.held, every, True)])


class _Lists:
    """Which of `rows` a list should hold. New items count too, though no list can hold them."""

    def __init__(self, part: Part, rows: Entries, factors: Factors, hide_seen: bool = True):
        numbers, self.owners = np.unique(rows.users, return_inverse=True)
        self._items, self._users = rows.items, factors.users.known(numbers)
        width = max(len(factors.items.counts), int(rows.items.max(initial=0)) + 1)
        nothing = csr_array((len(numbers), width), dtype=bool)
        self._seen = part.seen(numbers, width) if hide_seen else nothing

        liked = scoring.liked(rows.ratings, factors.constants) & ~self._of_rows(self._seen)
        _, firsts = np.unique((self.owners * width + rows.items)[liked], return_index=True)
        self.wanted = np.zeros(len(liked), bool)
        self.wanted[np.flatnonzero(liked)[firsts]] = True

    def ranks(self, factors: Factors, top: int) -> np.ndarray:
        """The place of each row's item in its user's list, from 1; or 0."""
        if not len(self._users):
            return np.zeros(0, int)
        best, _ = factors.best_unseen(self._users, self._seen, top)
        owners, places = np.nonzero(best != NEW)
        return self._of_rows(
            csr_array((places + 1, (owners, best[owners, places])), self._seen.shape)
        )

    def _of_rows(self, matrix: csr_array) -> np.ndarray:
        return matrix[self.owners, self._items] if len(self._items) else np.zeros(0, matrix.dtype)
