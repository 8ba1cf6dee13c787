"""Counting distinct rows by their hashes, which are dealt out so that equal ones meet."""

from collections.abc import Iterator

import numpy as np

from firesteel.kernels.profiles.coding import CodedRows, distinct


def row_hashes(block: CodedRows) -> np.ndarray:
    return block.hashes


def deal(block: CodedRows, hands: int) -> Iterator[tuple[int, np.ndarray]]:
    bounds = np.arange(1, hands, dtype=np.uint64) * np.uint64((2**64 - 1) // hands)
    return enumerate(np.split(block.hashes, block.hashes.searchsorted(bounds)))


def count_distinct(_: int, pieces: list[np.ndarray]) -> np.ndarray:
    return np.array([len(distinct(np.concatenate(pieces)))])
