"""The owner of a computation's blocks, cached handles and broadcasts."""

import logging
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from pyspark import RDD, Broadcast
from pyspark.sql import DataFrame, SparkSession

from firesteel.engine import packing, tasks
from firesteel.engine.blocks import Blocks
from firesteel.engine.budget import Budget
from firesteel.engine.placement import raise_mistakes
from firesteel.engine.scratch import Census, Folder, take_apart
from firesteel.errors import NotNative

log = logging.getLogger(__name__)

# Smaller state rides in the task itself.
_BROADCAST_BYTES = 256 << 10


class _Folders:
    """Numbers this process's workspaces, and knows which are still open."""

    def __init__(self) -> None:
        self._driver = uuid.uuid4().hex[:12]
        self._lock = threading.Lock()
        self._created = 0
        self._in_use: frozenset[int] = frozenset()

    def open(self) -> Folder:
        with self._lock:
            self._in_use |= {self._created}
            self._created += 1
            return Folder(self._driver, self._created - 1)

    def close(self, folder: Folder) -> None:
        with self._lock:
            self._in_use -= {folder.number}

    def census(self) -> Census:
        with self._lock:
            return Census(self._driver, self._created, self._in_use)


_folders = _Folders()
census = _folders.census


class Workspace:
    """Packs blocks, and releases them with all that was made from them. See `resident.run`."""

    def __init__(self, spark: SparkSession):
        self.spark = spark
        self._context = spark.sparkContext
        if self._context.getConf().get("spark.io.encryption.enabled", "").lower() == "true":
            raise NotNative("spark.io.encryption.enabled is on, and blocks are not encrypted")
        self.budget = Budget.of(spark)
        self.cores = self._context.defaultParallelism
        self.folder = _folders.open()
        self._owned = ExitStack()
        self._owned.callback(self._sweep)

    def pack(
        self,
        rows: DataFrame,
        to_block: packing.ToBlock,
        *,
        note: packing.Note | None = None,
        block_bytes: int = packing.BLOCK_BYTES,
    ) -> Blocks:
        """Turn `rows` into blocks, one for each Arrow table of about `block_bytes`.

        `note(block)` is a few bytes to bring back about each block, as `Blocks.notes`, which saves
        a pass.
        """
        source = packing.packing_rdd(rows, to_block, note, block_bytes, self.folder, self.census())
        # A union of one is a copy made in the JVM, which leaves `source` itself uncached.
        cached = self._context.union([source]).cache()
        self._owned.callback(cached.unpersist)
        receipts = cached.collect()
        raise_mistakes(receipts)
        handles, notes = zip(*receipts, strict=True) if receipts else ((), ())
        return Blocks(self, cached, lambda: source, handles, notes)

    def share(self, value: Any) -> Broadcast:
        """Broadcast state that several passes use. Kernels receive the value itself."""
        return self._broadcast(value, self._owned)

    def ship(self, state: Sequence[Any]) -> tuple[Any, ...]:
        """`state` made ready for tasks, for as long as the workspace is open."""
        return self._ship(state, self._owned)

    @contextmanager
    def lend(self, state: Sequence[Any]) -> Iterator[tuple[Any, ...]]:
        """`state` made ready for the tasks of one pass."""
        with ExitStack() as owner:
            yield self._ship(state, owner)

    def keep(self, handles: RDD) -> RDD:
        """Cache an RDD that was made from other blocks."""
        self._owned.callback(handles.unpersist)
        # This stops at cached ancestors, which are released later, so it spares users' shuffles.
        self._owned.callback(handles.cleanShuffleDependencies)
        return handles.cache()

    def census(self) -> Census:
        return census()

    def release(self) -> None:
        _folders.close(self.folder)
        try:
            self._owned.close()
        except Exception:  # must not hide the error that ended the work, such as a dead JVM
            log.debug("Could not release everything; later tasks sweep the rest", exc_info=True)

    def _ship(self, state: Sequence[Any], owner: ExitStack) -> tuple[Any, ...]:
        return tuple(self._broadcast(part, owner) if _is_large(part) else part for part in state)

    def _broadcast(self, value: Any, owner: ExitStack) -> Broadcast:
        broadcast = self._context.broadcast(value)
        owner.callback(broadcast.destroy)
        return broadcast

    def _sweep(self) -> None:
        """No job is sure to reach every executor, so every later task sweeps too."""
        in_use = census()
        everywhere: RDD = self._context.parallelize([], self._context.defaultParallelism)
        everywhere.mapPartitions(lambda nothing: tasks.guarded(in_use, nothing, ())).collect()


def _is_large(value: Any) -> bool:
    if isinstance(value, Broadcast) or callable(value):
        return False
    outline, buffers = take_apart(value)
    return len(outline) + sum(map(len, buffers)) > _BROADCAST_BYTES
