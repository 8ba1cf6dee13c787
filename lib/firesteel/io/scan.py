"""Files' bytes, opened and decompressed by Spark, handed to Python in the executors."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from pyspark import TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from firesteel.engine.session import session
from firesteel.errors import DataError
from firesteel.io import storage
from firesteel.io.inputs import is_hidden, literal_reader
from firesteel.io.parsing import LARGEST_RECORD, DocumentParser, RecordTooLong, TextFile
from firesteel.io.splits import SplitKey, Splits

# By a file's key: its position in the input, where it is cut, and whether it is a document.
Places = dict[int, tuple[int, bytes, bool]]

LARGEST_WHOLE_FILE = 128 << 20
_LARGEST_HIDDEN_FILE = 32 << 20
CHUNK = 4 << 20
# Only Spark's text source both decompresses and streams. It cuts the bytes at a separator, and
# cannot tell whether the file ended with one. No XML document, and no zip archive, ends with this.
_DOCUMENT_CUT = b"<"
_LINE_ENDS = (b"\n", b"\r")
_OPENING_COST = 1 << 20
_SPARK_HASH_SEED = 42


def file_key(path: str) -> int:
    """What Spark's `xxhash64` gives for the file's URI, which is too long to send with lines."""
    digest = xxhash.xxh64_digest(storage.spark_uri(path).encode(), _SPARK_HASH_SEED)
    return int.from_bytes(digest, signed=True)


class Scan(Protocol):
    """The splits of an input, shared out among tasks in the same way every time."""

    @property
    def tasks(self) -> int: ...

    def run(self, work: Callable[[int, Splits], Any], tasks: Sequence[int]) -> list[Any]:
        """What `work` returns for each of `tasks`, from one job."""

    def frame(
        self, convert: Callable[[Splits], Iterator[pa.RecordBatch]], schema: StructType | str
    ) -> DataFrame: ...


@dataclass(frozen=True)
class SparkScan:
    """`pieces` has a row (file, start, piece) for each line, or other piece of a file."""

    pieces: DataFrame
    places: Places

    @classmethod
    def of(cls, files: Sequence[TextFile]) -> "SparkScan":
        spark = session()
        frames, places = [], {}
        alike: dict[tuple[bytes | None, bool], list[TextFile]] = defaultdict(list)
        for index, file in enumerate(files):
            is_document = isinstance(file.parser, DocumentParser)
            cut = _DOCUMENT_CUT if is_document else file.cut
            if file.content is not None or is_hidden(file.path):
                places[index] = index, file.cut or b"", False
                frames.append(_through_driver(spark, file, index))
            else:
                places[file_key(file.path)] = index, cut or b"", is_document
                alike[cut, is_document].append(file)
        for (cut, are_documents), group in alike.items():
            reading = _never_splitting(spark, group) if are_documents else spark
            frames.append(pinned(_pieces(reading, [file.path for file in group], cut), spark))
        return cls(pinned(reduce(DataFrame.union, frames), spark), places)

    @cached_property
    def tasks(self) -> int:
        return int(self.pieces._jdf.queryExecution().toRdd().getNumPartitions())

    def run(self, work: Callable[[int, Splits], Any], tasks: Sequence[int]) -> list[Any]:
        def report(splits: Splits) -> Iterator[pa.RecordBatch]:
            context = TaskContext.get()
            if context and (task := context.partitionId()) in tasks:
                yield pa.record_batch({"report": [pickle.dumps(work(task, splits))]})

        return [pickle.loads(row.report) for row in self.frame(report, "report binary").collect()]

    def frame(
        self, convert: Callable[[Splits], Iterator[pa.RecordBatch]], schema: StructType | str
    ) -> DataFrame:
        places = self.places
        return self.pieces.mapInArrow(lambda batches: convert(_splits(batches, places)), schema)


def pinned(df: DataFrame, spark: SparkSession) -> DataFrame:
    """`df` in `spark`, planned once and for all. Otherwise each query would cut the files anew."""
    rows = df._jdf.queryExecution().toRdd()
    return DataFrame(
        spark._jsparkSession.internalCreateDataFrame(rows, df._jdf.schema(), False), spark
    )


def _splits(batches: Iterable[pa.RecordBatch], places: Places) -> Splits:
    for (key, start), runs in groupby(_runs(batches), itemgetter(0)):
        index, cut, is_document = places[key]
        chunks = _chunks(map(itemgetter(1), runs), cut)
        yield (index, start), _without_last_cut(chunks, cut) if is_document else chunks


def _never_splitting(spark: SparkSession, files: Sequence[TextFile]) -> SparkSession:
    """A copy of the session, whose partitions have room for the largest file."""
    copy = SparkSession(spark.sparkContext, spark._jsparkSession.cloneSession())
    share = (
        sum(file.size + _OPENING_COST for file in files) // spark.sparkContext.defaultParallelism
    )
    room = max(min(share, LARGEST_WHOLE_FILE), *(file.size for file in files))
    copy.conf.set("spark.sql.files.maxPartitionBytes", room)
    copy.conf.set("spark.sql.files.openCostInBytes", _OPENING_COST)
    copy.conf.set("spark.sql.files.minPartitionNum", 1)
    return copy


def _without_last_cut(chunks: Iterator[bytes], cut: bytes) -> Iterator[bytes]:
    for index, chunk in enumerate(chunks):
        yield (cut if index else b"") + chunk.removesuffix(cut)


def _pieces(spark: SparkSession, paths: list[str], cut: bytes | None) -> DataFrame:
    reader = literal_reader(spark).option("recursiveFileLookup", "true")
    lines = reader.text(paths, wholetext=cut is None, lineSep=cut.decode() if cut else None)
    piece = F.col("value").cast("binary")  # Spark has not decoded the bytes yet
    if cut in _LINE_ENDS:
        piece = F.substring(piece, 1, LARGEST_RECORD + 1)  # enough to refuse it
    return lines.select(
        F.xxhash64("_metadata.file_path").alias("file"),
        F.col("_metadata.file_block_start").alias("start"),
        piece.alias("piece"),
    )


def _through_driver(spark: SparkSession, file: TextFile, key: int) -> DataFrame:
    """Spark skips a file whose name starts with a dot or an underscore, even if it is named."""
    content = file.content or storage.read_head(file.path, _LARGEST_HIDDEN_FILE + 1)
    if not file.content and len(content) > _LARGEST_HIDDEN_FILE:
        raise DataError(
            f"Spark cannot open {file.path}, because of how its name starts. Rename it."
        )
    row = (key, 0, content.removeprefix(b"\xef\xbb\xbf"))
    rows = spark.sparkContext.parallelize([row], 1)
    return spark.createDataFrame(rows, "file long, start long, piece binary")


def _runs(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[SplitKey, pa.Array]]:
    for batch in filter(len, batches):
        files, starts = batch["file"].to_numpy(), batch["start"].to_numpy()
        changes = np.flatnonzero((files[1:] != files[:-1]) | (starts[1:] != starts[:-1])) + 1
        for first, end in pairwise([0, *changes.tolist(), len(batch)]):
            yield (int(files[first]), int(starts[first])), batch["piece"][first:end]


def _chunks(runs: Iterable[pa.Array], cut: bytes) -> Iterator[bytes]:
    pieces: list[bytes] = []
    size = 0
    for lines in runs:
        if (
            cut in _LINE_ENDS
            and (is_long := pc.greater(pc.binary_length(lines), LARGEST_RECORD)).true_count
        ):
            before = lines[: pc.index(is_long, True).as_py()].to_pylist()
            yield b"".join([*pieces, *(line + cut for line in before)])
            raise RecordTooLong
        as_one = pa.ListArray.from_arrays([0, len(lines)], lines)
        pieces += [pc.binary_join(as_one, pa.scalar(cut, lines.type))[0].as_py(), cut]
        size += len(pieces[-2])
        if size >= CHUNK:
            yield b"".join(pieces)
            pieces, size = [], 0
    if pieces:
        yield b"".join(pieces)
