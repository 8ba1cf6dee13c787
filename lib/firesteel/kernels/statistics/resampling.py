"""Every replicate of a permutation test or a bootstrap, in one pass.

A replicate's draws are first dealt among the ranges, and then among small chunks of each, with
the right law: hypergeometric without replacement, multinomial with. So the resampling is exact,
and each chunk is read once, from the CPU's cache.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from firesteel.kernels.jit import vectorised
from firesteel.kernels.statistics.tallies import Range, Tally, pooled

_CHUNK = 4096
_COMMON = 200  # dealing to a value this common costs less than drawing among its rows
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def deal(
    sizes: Sequence[int], draws: np.ndarray, replace: bool, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """For each part of the rows in turn, how many of each replicate's `draws` fall in it."""
    left = sum(sizes)
    for size in sizes:
        if size in (0, left):
            here = draws * (size > 0)
        elif replace:
            here = random.binomial(draws, size / left)
        else:
            here = random.hypergeometric(size, left - size, draws)
        yield here
        draws, left = draws - here, left - size


def permuted_sums(part: Range, draws: np.ndarray, center: float, seed: int) -> np.ndarray:
    """Each replicate's sum of `value - center`, over rows drawn from all groups, each once."""
    random = np.random.default_rng([seed, 1, part.number])
    return _sums(pooled(part.groups), draws[part.number], center, False, random)


def bootstrap_sums(
    part: Range, draws: Sequence[np.ndarray], centers: Sequence[float], seed: int
) -> np.ndarray:
    """The same for each group by itself, drawn with replacement."""
    random = np.random.default_rng([seed, 1, part.number])
    groups = zip(part.groups, draws, centers, strict=True)
    return np.array([_sums(one, d[part.number], center, True, random) for one, d, center in groups])


def _sums(
    tally: Tally, draws: np.ndarray, center: float, replace: bool, random: np.random.Generator
) -> np.ndarray:
    common = tally.counts >= _COMMON
    rare = np.flatnonzero(~common)
    chunks = [rare[start : start + _CHUNK] for start in range(0, len(rare), _CHUNK)]
    chunks += list(np.flatnonzero(common)[:, np.newaxis])
    sizes = [int(tally.counts[chunk].sum()) for chunk in chunks]
    kernel = _with_replacement if replace else _without_replacement
    sums = np.zeros(len(draws))
    for chunk, here in zip(chunks, deal(sizes, draws, replace, random), strict=True):
        values = tally.values[chunk] - center
        if len(values) == 1:
            sums += values[0] * here
        else:
            keys = random.integers(2**64, size=len(draws), dtype=np.uint64)
            sums += kernel(values.repeat(tally.counts[chunk]), here.astype(float), keys)
    return sums


@vectorised
def _uniform(key: np.uint64, count: int) -> float:
    """The `count`th number in [0, 1) of SplitMix64, which needs no state and so suits SIMD."""
    bits = key + np.uint64(count) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(12))) * 2.0**-52


@vectorised
def _without_replacement(values: np.ndarray, wanted: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Selection sampling: take each row with the chance of (still wanted) / (still to come)."""
    sums = np.zeros(len(keys))
    for row in range(len(values)):
        value, to_come = values[row], float(len(values) - row)
        for replicate in range(len(keys)):
            taken = 1.0 if _uniform(keys[replicate], row) * to_come < wanted[replicate] else 0.0
            wanted[replicate] -= taken
            sums[replicate] += taken * value
    return sums


@vectorised
def _with_replacement(values: np.ndarray, wanted: np.ndarray, keys: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(keys))
    for replicate in range(len(keys)):
        key, total = keys[replicate], 0.0
        for draw in range(int(wanted[replicate])):
            total += values[np.uint64(_uniform(key, draw) * len(values))]
        sums[replicate] = total
    return sums
