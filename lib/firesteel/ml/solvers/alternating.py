"""Alternating least squares: solve the items given the users, then the users given the items."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from firesteel.engine.blocks import Blocks, Passes
from firesteel.kernels import als
from firesteel.kernels.als import Factors, Objective
from firesteel.kernels.ratings import ITEMS, USERS

# The next round moves the target, so solving any closer than this gains nothing.
_TOLERANCE = 0.1
# The model's user factors are the least-squares ones for its item factors, as MLlib's are.
# Implicit feedback gets this in every round, and so follows MLlib's path from the same start.
_CLOSE_TOLERANCE = 1e-3
_SINGLE_TASK_WORK = 1 << 30  # bytes of layouts, times the rank


class Settings(NamedTuple):
    sizes: tuple[int, int]  # users, items
    rank: int
    rounds: int
    objective: Objective
    seed: int
    loose: bool = False  # no round is solved closely, where nothing need agree with MLlib


def factorise(
    layouts: Blocks, settings: Settings, start: np.ndarray | None = None
) -> Sequence[np.ndarray]:
    """`alternate`, inside one task if the layouts are small."""
    work = max(32, settings.rank**2 if settings.objective.nonnegative else settings.rank)
    return layouts.solve(alternate, settings, start, up_to=_SINGLE_TASK_WORK // work)


def alternate(
    layouts: Passes, settings: Settings, start: np.ndarray | None = None
) -> Sequence[np.ndarray]:
    """The users' factors and the items'. `start` is the users' from an earlier fit."""
    if not settings.rounds:
        return [_random_factors(settings, side) for side in (USERS, ITEMS)]
    factors = {USERS: _random_factors(settings, USERS) if start is None else start}
    with ExitStack() as users, ExitStack() as items:
        # Factors are sent once, and serve two passes: as the fixed side, then as the start.
        leases, sent = {USERS: users, ITEMS: items}, dict.fromkeys((USERS, ITEMS))
        for step in range(2 * settings.rounds):
            fixed, side = (ITEMS, USERS) if step % 2 else (USERS, ITEMS)
            leases[fixed].close()
            [sent[fixed]] = leases[fixed].enter_context(layouts.lend([Factors(factors[fixed])]))
            close = settings.objective.implicit or step == 2 * settings.rounds - 1
            tolerance = _CLOSE_TOLERANCE if close and not settings.loose else _TOLERANCE
            state = side, sent[fixed], sent[side], settings.objective, tolerance
            factors[side] = np.concatenate(layouts.map(als.solve, *state))
    return factors[USERS], factors[ITEMS]


def _random_factors(settings: Settings, side: int) -> np.ndarray:
    """Random directions of length 1, as in MLlib."""
    random = np.random.default_rng([settings.seed % 2**64, side])
    factors = random.standard_normal((settings.sizes[side], settings.rank), np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", factors, factors))
    factors /= np.maximum(lengths, np.finfo(np.float32).tiny)[:, None]
    return np.abs(factors) if settings.objective.nonnegative else factors
