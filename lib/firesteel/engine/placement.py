"""Sending tasks to where the blocks are, and rebuilding blocks where they are not."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from pyspark import RDD

from firesteel.engine import tasks
from firesteel.engine.scratch import Census, Handle
from firesteel.errors import DataError, FiresteelError

log = logging.getLogger(__name__)

# The partitions that each task works on, keyed by the partition whose place it runs in.
Plan = Mapping[int, Sequence[int]]
# What a task does with its partitions. It must not start until it is iterated.
Work = Callable[[Sequence[int]], Iterator[tasks.Done]]


class InputChanged(DataError):
    """A block came out differently when it was rebuilt from the input."""

    def __init__(self) -> None:
        super().__init__(
            "The input gives other rows each time Spark computes it, and executors keep losing "
            "their cached copy. Write it to a file or table first, and read that."
        )


class Placement:
    """Runs work on the partitions of one set of blocks.

    `cached` is the cached RDD of handles. Spark sends its tasks to the executor that wrote them,
    and computes them again if that executor is lost. But locality is only a preference, so there
    is `rebuilding` too: the same RDD with nothing cached, whose tasks write the blocks wherever
    they land.
    """

    def __init__(self, cached: RDD, rebuilding: Callable[[], RDD], handles: Sequence[Handle]):
        self.cached = cached
        self.rebuilding = rebuilding
        self.rebuilds = 0
        self._cores = cached.context.defaultParallelism
        self._homes = {handle.partition: handle.home for handle in handles}
        self._bytes: dict[int, int] = defaultdict(int)
        for handle in handles:
            self._bytes[handle.partition] += handle.nbytes

    def run(self, partitions: Sequence[int], work: Work, census: Census) -> list[tasks.Done]:
        """The outcomes that cover `partitions`, in their order."""
        done = self.attempt(self.cached, self._shared_out(partitions), work, census)
        if missed := _alone(partitions, done):
            found = self.attempt(self.cached, missed, work, census)
            self._homes |= {outcome.partitions[0]: outcome.home for outcome in found}
            done += found
        if missed := _alone(partitions, done):
            log.info("Rebuilding %d partitions whose tasks did not find their blocks", len(missed))
            self.rebuilds += len(missed)
            done += self.attempt(self.rebuilding(), missed, work, census)
        if _alone(partitions, done):
            raise InputChanged
        return sorted(done, key=lambda outcome: outcome.partitions)

    @staticmethod
    def attempt(rdd: RDD, plan: Plan, work: Work, census: Census) -> list[tasks.Done]:
        """One Spark job. Partitions whose blocks were not found are left out of the result."""

        def task(place: int, upstream: Any) -> Iterator[Any]:
            return tasks.guarded(census, upstream, work(plan[place]))

        outcomes: list = rdd.context.runJob(rdd.mapPartitionsWithIndex(task), iter, list(plan))
        raise_mistakes(outcomes)
        return outcomes

    @property
    def on_one_executor(self) -> bool:
        return len(set(self._homes.values())) == 1

    def _shared_out(self, partitions: Sequence[int]) -> Plan:
        """One task per core, however many partitions: any task can map its executor's blocks.

        Each takes a run of about equal bytes, since neighbours' results can be merged on the spot.
        """
        by_home = defaultdict(list)
        for partition in partitions:
            by_home[self._homes[partition]].append(partition)
        cores = -(-self._cores // len(by_home))

        runs = defaultdict(list)
        for home, neighbours in by_home.items():
            sizes = [self._bytes[partition] + 1 for partition in neighbours]
            share = sum(sizes) / cores
            for partition, size, end in zip(neighbours, sizes, accumulate(sizes), strict=True):
                runs[home, (end - size / 2) // share].append(partition)
        return {run[0]: run for run in runs.values()}


def raise_mistakes(outcomes: Sequence[Any]) -> None:
    for outcome in outcomes:
        if isinstance(outcome, FiresteelError):
            raise outcome


def _alone(partitions: Sequence[int], done: Iterable[tasks.Done]) -> Plan:
    covered = {partition for outcome in done for partition in outcome.partitions}
    return {partition: [partition] for partition in partitions if partition not in covered}
