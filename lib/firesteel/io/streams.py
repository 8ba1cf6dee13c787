"""Whole files as streams of bytes in the executors, for formats that cannot be split."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from firesteel.engine.session import session
from firesteel.io.inputs import InputFile, literal_reader, require_visible
from firesteel.io.scan import pinned

# Only Spark's text source both decompresses and streams. It cuts the bytes at a separator, and
# cannot tell whether the file ended with one. No XML document, and no zip archive, ends with this.
CUT = b"<"

_OPENING_COST = 1 << 20
_LARGEST_PARTITION = 128 << 20


def byte_streams(files: Sequence[InputFile]) -> DataFrame:
    """Rows of (file, piece), in which each file lies whole and in order in one partition."""
    for file in files:
        require_visible(file.path)
    reader = literal_reader(_never_splitting(files)).option("recursiveFileLookup", "true")
    pieces = reader.text([file.path for file in files], lineSep=CUT.decode()).select(
        F.xxhash64("_metadata.file_path").alias("file"),
        F.col("value").cast("binary").alias("piece"),
    )
    return pinned(pieces, session())


def by_file(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, Iterator[bytes]]]:
    """Regroup a partition of `byte_streams` as each file's key and bytes, less a final `CUT`."""
    for key, runs in groupby(_runs(batches), itemgetter(0)):
        yield key, (CUT + run if index else run for index, (_, run) in enumerate(runs))


def _never_splitting(files: Sequence[InputFile]) -> SparkSession:
    """A copy of the session, whose partitions have room for the largest file."""
    context = session().sparkContext
    copy = SparkSession(context, session()._jsparkSession.cloneSession())
    share = sum(file.size + _OPENING_COST for file in files) // context.defaultParallelism
    room = max(min(share, _LARGEST_PARTITION), *(file.size for file in files))
    copy.conf.set("spark.sql.files.maxPartitionBytes", room)
    copy.conf.set("spark.sql.files.openCostInBytes", _OPENING_COST)
    copy.conf.set("spark.sql.files.minPartitionNum", 1)
    return copy


def _runs(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, bytes]]:
    for batch in filter(len, batches):
        keys, pieces = batch["file"].to_numpy(), batch["piece"]
        for first, end in pairwise([0, *np.flatnonzero(keys[1:] != keys[:-1]) + 1, len(batch)]):
            run = pa.ListArray.from_arrays([first, end], pieces)
            yield int(keys[first]), pc.binary_join(run, pa.scalar(CUT, pieces.type))[0].as_py()
