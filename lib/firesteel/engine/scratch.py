"""Blocks as files in the executor's own scratch folder. Everything here runs in a task.

A block is any object made of NumPy or Arrow arrays. Its file holds only the arrays' raw bytes and
is named by their digest. The few bytes that say how to put the object together travel through
Spark in its handle, so no file is ever unpickled.
"""

import mmap
import os
import pickle
import shutil
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from firesteel.errors import SetupError

_ALIGNMENT = 64
_LARGEST_OUTLINE = 1 << 16
_MAP_FLAGS = mmap.MAP_SHARED | getattr(mmap, "MAP_POPULATE", 0)


class Handle(NamedTuple):
    """All that the driver knows of a block."""

    partition: int
    rows: int
    digest: str
    outline: bytes
    sizes: tuple[int, ...]
    home: str  # tells executors apart

    @property
    def nbytes(self) -> int:
        return sum(map(_padded, self.sizes))


@dataclass(frozen=True)
class Folder:
    """One workspace's folder, which each executor has under its own scratch root."""

    driver: str
    number: int

    def write(self, block: Any, partition: int, rows: int) -> Handle:
        outline, buffers = take_apart(block)
        if len(outline) > _LARGEST_OUTLINE:
            raise TypeError("a block keeps its data in contiguous NumPy or Arrow arrays")
        digest = xxhash.xxh3_128(rows.to_bytes(8))
        for buffer in buffers:
            digest.update(len(buffer).to_bytes(8))
            digest.update(buffer)
        sizes = tuple(map(len, buffers))
        handle = Handle(partition, rows, digest.hexdigest(), outline, sizes, home())
        if not self.holds(handle):
            self._store(handle.digest, buffers)
        return handle

    def holds(self, handle: Handle) -> bool:
        try:
            return self._path(handle.digest).stat().st_size == handle.nbytes
        except FileNotFoundError:
            return False

    def read(self, handle: Handle) -> Any:
        """The block, as read-only views of the mapped file. Raises FileNotFoundError on a miss."""
        if not self.holds(handle):
            raise FileNotFoundError(handle.digest)
        content = memoryview(b"")
        if handle.nbytes:
            with self._path(handle.digest).open("rb") as file:
                content = memoryview(mmap.mmap(file.fileno(), 0, _MAP_FLAGS, mmap.PROT_READ))
        buffers, start = [], 0
        for size in handle.sizes:
            buffers.append(content[start : start + size])
            start += _padded(size)
        return pickle.loads(handle.outline, buffers=buffers)

    def discard(self, handle: Handle) -> None:
        self._path(handle.digest).unlink(missing_ok=True)

    def _path(self, digest: str) -> Path:
        disks = _disks()
        disk = disks[zlib.crc32(digest.encode()) % len(disks)]
        return disk / f"firesteel-{self.driver}" / str(self.number) / digest

    def _store(self, digest: str, buffers: list[memoryview]) -> None:
        path = self._path(digest)
        try:
            for folder in (path.parent.parent, path.parent):
                folder.mkdir(mode=0o700, exist_ok=True)
            descriptor, draft = tempfile.mkstemp(dir=path.parent)
            with os.fdopen(descriptor, "wb") as file:
                for buffer in buffers:
                    file.write(buffer)
                    file.write(bytes(-len(buffer) % _ALIGNMENT))
            Path(draft).replace(path)
        except OSError as error:
            raise SetupError(
                f"An executor could not write to its scratch folder {path.parents[2]}: "
                f"{error.strerror}. Free some space there, or point spark.local.dir elsewhere."
            ) from error


@dataclass(frozen=True)
class Census:
    """Which of a driver's folders were in use at some moment. It never condemns a later one."""

    driver: str
    created: int
    in_use: frozenset[int]

    def sweep(self) -> None:
        for disk in _disks():
            for folder in disk.glob(f"firesteel-{self.driver}/*"):
                if (number := int(folder.name)) < self.created and number not in self.in_use:
                    shutil.rmtree(folder, ignore_errors=True)  # another task may be at it too


def take_apart(value: Any) -> tuple[bytes, list[memoryview]]:
    """Separate an object's arrays from its outline, without copying them."""
    buffers: list[pickle.PickleBuffer] = []
    outline = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    return outline, [buffer.raw() for buffer in buffers]


def home() -> str:
    """Spark gives every executor its own randomly named scratch folders."""
    return _disks()[0].name


def _disks() -> list[Path]:
    return [Path(disk) for disk in os.environ["SPARK_LOCAL_DIRS"].split(",")]


def _padded(size: int) -> int:
    return size + -size % _ALIGNMENT
