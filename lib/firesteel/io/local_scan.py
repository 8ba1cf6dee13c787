"""Files that the executors can open themselves, which spares their bytes a trip through the JVM.

Spark too needs a path without a scheme, or with `file:`, to be the same on every executor.
"""

import gzip
import io
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import StructType

from firesteel.engine import worker
from firesteel.engine.session import session
from firesteel.errors import DataError
from firesteel.io.inference.values import TooManyFields
from firesteel.io.inputs import InputFile, is_compressed, local_path
from firesteel.io.parsing import LARGEST_RECORD, DocumentParser, RecordTooLong, TextFile
from firesteel.io.scan import CHUNK, pinned
from firesteel.io.splits import Splits

SMALLEST_TASK = 4 << 20
_LARGEST_TASK_ON_A_CLUSTER = 128 << 20
_WINDOW = 32 << 10
_MOST_STARTS_TRIED = 30


class _Range(NamedTuple):
    """Whole lines of a file. Without an `end`, all that follow."""

    file: int
    start: int
    end: int | None


def can_open(file: TextFile) -> bool:
    is_known = file.path.lower().endswith(".gz") or not is_compressed(file.path)
    return file.content is not None or (is_known and local_path(file.path) is not None)


@dataclass(frozen=True)
class LocalScan:
    files: Sequence[TextFile]
    ranges: Sequence[Sequence[_Range]]  # those of each task

    @classmethod
    def of(cls, files: Sequence[TextFile]) -> "LocalScan":
        """Share the files out in their order, and in equal parts as far as they can be cut."""
        sizes = [InputFile(file.path, file.size, {}).plain_size for file in files]
        share = _share(sum(sizes))
        tasks: dict[int, list[_Range]] = {}
        for index, (file, before) in enumerate(
            zip(files, accumulate(sizes, initial=0), strict=False)
        ):
            wanted = range(share - before % share, file.size, share) if _can_cut(file) else ()
            starts = sorted({0, *(_record_start(file, offset) for offset in wanted)})
            for start, end in pairwise([*starts, None]):
                task = tasks.setdefault((before + (start or 0)) // share, [])
                task.append(_Range(index, start or 0, end))
        return cls(files, list(tasks.values()))

    @property
    def tasks(self) -> int:
        return len(self.ranges)

    def run(self, work: Callable[[int, Splits], Any], tasks: Sequence[int]) -> list[Any]:
        def perform(task: int, nothing: Iterable[Any]) -> Iterator[Any]:
            worker.hurry()
            list(nothing)  # Spark reuses a worker only if it has read its input to the end
            yield work(task, self._splits(task))
            worker.settle()

        context = session().sparkContext
        results = context.parallelize([], self.tasks).mapPartitionsWithIndex(perform)
        return context.runJob(results, iter, list(tasks))

    def frame(
        self, convert: Callable[[Splits], Iterator[pa.RecordBatch]], schema: StructType | str
    ) -> DataFrame:
        def batches(numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in numbers:
                for task in batch["id"].to_pylist():
                    yield from convert(self._splits(task))

        # Pinned, or the planner would take the table to be as small as this range.
        numbers = pinned(session().range(0, self.tasks, 1, self.tasks), session())
        return numbers.mapInArrow(batches, schema)

    def _splits(self, task: int) -> Splits:
        for index, start, end in self.ranges[task]:
            yield (index, start), _chunks(self.files[index], start, end)


def _share(size: int) -> int:
    context = session().sparkContext
    share = -(-size // context.defaultParallelism)
    if not context._jsc.isLocal():
        share = min(share, _LARGEST_TASK_ON_A_CLUSTER)
    return max(share, SMALLEST_TASK)


def _can_cut(file: TextFile) -> bool:
    return file.cut is not None and file.content is None and not is_compressed(file.path)


def _record_start(file: TextFile, offset: int) -> int:
    """The start of a line soon after `offset` that seems to start a record, or else 0.

    The survey checks this guess. A wrong one costs a second job.
    """
    with _opened(file) as stream:
        stream.seek(offset)
        window = stream.read(_WINDOW)
        if (cut := file.cut or b"\n") not in window:
            window += stream.read(LARGEST_RECORD)
    *lines, _ = window.split(cut)
    starts = list(accumulate(len(line) + 1 for line in lines))
    for start in islice(starts, _MOST_STARTS_TRIED):
        if _parses(file, window[start : min(starts[-1], start + _WINDOW)]):
            return offset + start
    return offset + starts[0] if starts else 0


def _parses(file: TextFile, text: bytes) -> bool:
    text = text[: text.rfind(file.cut or b"\n") + 1]
    with suppress(UnicodeDecodeError, TooManyFields, DataError):
        if not isinstance(file.parser, DocumentParser):
            parsed = file.parser.parse(text.decode(file.encoding).encode())
            return not parsed.faults and (parsed.rows > 0 or not parsed.tail)
    return False


def _chunks(file: TextFile, start: int, end: int | None) -> Iterator[bytes]:
    blocks = _blocks(file, start, end)
    return _whole_lines(blocks, file.cut) if file.cut else blocks


def _blocks(file: TextFile, start: int, end: int | None) -> Iterator[bytes]:
    try:
        with _opened(file) as stream:
            position = stream.seek(start)
            while block := stream.read(CHUNK if end is None else min(CHUNK, end - position)):
                yield block if position else block.removeprefix(BOM_UTF8)
                position += len(block)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"{getattr(error, 'strerror', None) or error}.") from None


def _whole_lines(blocks: Iterable[bytes], cut: bytes) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        end = block.rfind(cut) + 1
        if end:
            yield b"".join([rest, memoryview(block)[:end]])
        rest = block[end:] if end else rest + block
        if len(rest) > LARGEST_RECORD:
            raise RecordTooLong
    if rest:
        yield rest + cut


def _opened(file: TextFile) -> io.BufferedIOBase:
    if file.content is not None:
        return io.BytesIO(file.content)
    path = Path(local_path(file.path) or file.path)
    return gzip.open(path) if is_compressed(file.path) else path.open("rb")
