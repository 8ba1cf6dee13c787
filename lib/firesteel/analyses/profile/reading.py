"""Coded rows to make passes over: blocks on the executors, or else the DataFrame read again."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_schema

from firesteel.engine import resident
from firesteel.engine.blocks import Blocks
from firesteel.engine.passes import fold
from firesteel.engine.tasks import Kernel, Merge
from firesteel.engine.workspace import Workspace
from firesteel.errors import NotNative
from firesteel.kernels.profiles import repeats
from firesteel.kernels.profiles.coding import distinct, encode
from firesteel.kernels.profiles.tallies import BYTES_PER_COLUMN

log = logging.getLogger(__name__)

T = TypeVar("T")

_HASHES_PER_TASK = 2_000_000
_HASHES_WITHOUT_A_SHUFFLE = 250_000


class Coded(Protocol):
    def reduce(self, kernel: Kernel, *state: Any, merge: Merge) -> Any: ...
    def distinct_rows(self) -> int: ...


def with_coded(frames: Sequence[DataFrame], work: Callable[..., T]) -> T:
    """`work(*coded)`, with one `Coded` for each of `frames`."""

    def packed(workspace: Workspace, _: DataFrame) -> T:
        return work(*(_packed(workspace, frame) for frame in frames))

    try:
        return resident.run(frames[0], packed)
    except NotNative as reason:
        log.info("Reading the input for each pass, because %s", reason)
        return work(*(_Empty(frame) if frame.isEmpty() else _Reread(frame) for frame in frames))


def _packed(workspace: Workspace, frame: DataFrame) -> Coded:
    blocks = workspace.pack(frame, encode)
    return _Packed(blocks, len(frame.columns)) if blocks.rows else _Empty(frame)


@dataclass(frozen=True)
class _Packed:
    blocks: Blocks
    width: int

    def reduce(self, kernel: Kernel, *state: Any, merge: Merge) -> Any:
        returns = self.width * min(BYTES_PER_COLUMN, 32 * self.blocks.rows)
        return self.blocks.reduce(kernel, *state, merge=merge, returns=returns)

    def distinct_rows(self) -> int:
        if self.blocks.rows <= _HASHES_WITHOUT_A_SHUFFLE:
            return len(distinct(np.concatenate(self.blocks.map(repeats.row_hashes))))
        hands = max(self.blocks.workspace.cores, self.blocks.rows // _HASHES_PER_TASK)
        counts = self.blocks.exchange(
            repeats.deal, hands, combine=repeats.count_distinct, destinations=hands
        )
        return counts.reduce(np.ndarray.item)


@dataclass(frozen=True)
class _Reread:
    frame: DataFrame

    def reduce(self, kernel: Kernel, *state: Any, merge: Merge) -> Any:
        return fold(self.frame, lambda table: kernel(encode(table), *state), merge)

    def distinct_rows(self) -> int:
        return self.frame.distinct().count()


@dataclass(frozen=True)
class _Empty:
    frame: DataFrame

    def reduce(self, kernel: Kernel, *state: Any, merge: Merge) -> Any:
        return kernel(encode(to_arrow_schema(self.frame.schema).empty_table()), *state)

    def distinct_rows(self) -> int:
        return 0
