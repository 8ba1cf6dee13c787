"""Files on any Hadoop URI, reached from the driver with the cluster's own credentials."""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException

from firesteel.engine.session import session
from firesteel.errors import DataError, UsageError
from firesteel.io.preflight import Location as Location
from firesteel.io.preflight import is_uri

_LARGEST_JAVA_ARRAY = 2**31 - 9


class Entry(NamedTuple):
    """A file or folder. `path` is absolute, and has no scheme on a local default file system."""

    path: str
    size: int
    is_folder: bool

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


def absolute(path: Location) -> str:
    """`path` in full. A relative local path starts from Python's folder, not from the JVM's."""
    return _shown(_locate(path)[1])


def join(folder: Location, *names: str) -> str:
    """A path below `folder`. Unlike pathlib, this keeps the two slashes of a URI."""
    return "/".join([os.fspath(folder).rstrip("/"), *names])


def exists(path: Location) -> bool:
    with _opened(path, "reach") as (system, place):
        return bool(system.exists(place))


def find(path: Location) -> Entry | None:
    """The file or folder that is called exactly `path`."""
    with _opened(path, "reach") as (system, place):
        return _entry(system.getFileStatus(place)) if system.exists(place) else None


def glob(pattern: Location) -> list[Entry]:
    with _opened(pattern, "list") as (system, place):
        return sorted(map(_entry, system.globStatus(place) or []))


def list_folder(folder: Location) -> list[Entry]:
    with _opened(folder, "list") as (system, place):
        return sorted(map(_entry, system.listStatus(place)))


def read_head(path: Location, size: int) -> bytes:
    """The first `size` bytes, after the decompression that the file's name calls for."""
    with (
        _opened(path, "read") as (system, place),
        closing(system.open(place)) as stream,
        closing(_decompressed(system, place, stream)) as plain,
    ):
        return bytes(plain.readNBytes(size))


def read_range(path: Location, start: int, size: int) -> bytes:
    with _opened(path, "read") as (system, place), closing(system.open(place)) as stream:
        stream.seek(start)
        return bytes(stream.readNBytes(size))


def read_text(path: Location) -> str:
    try:
        return read_head(path, _LARGEST_JAVA_ARRAY).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise DataError(f"{path} is not UTF-8 text.") from None


def write_text(path: Location, text: str) -> None:
    """Write a small file, and the folders above it."""
    with _opened(path, "write") as (system, place), closing(system.create(place, True)) as stream:
        stream.write(text.encode())


def read_json(path: Location) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise DataError(f"{path}, line {error.lineno:,}: not JSON ({error.msg}).") from None


def write_json(path: Location, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def make_folder(path: Location) -> None:
    with _opened(path, "create") as (system, place):
        if not system.mkdirs(place):
            raise DataError(f"Cannot create {path}. Check the permissions of the folder above it.")


def move(source: Location, target: Location) -> None:
    """Rename `source` to `target`, which must not exist: Hadoop would move it inside."""
    with _opened(target, "write") as (system, place):
        system.mkdirs(place.getParent())
        if system.exists(place) or not system.rename(_locate(source)[1], place):
            raise DataError(f"Cannot move {source} to {target}.")


def upload(local: Path, path: Location) -> None:
    with _opened(path, "write") as (system, place):
        system.copyFromLocalFile(False, True, _hadoop().fs.Path(f"file:{local}"), place)


def download(path: Location, local: Path) -> None:
    with _opened(path, "read") as (system, place):
        system.copyToLocalFile(False, place, _hadoop().fs.Path(f"file:{local}"), True)


def delete(path: Location) -> None:
    with _opened(path, "delete") as (system, place):
        system.delete(place, True)


def spark_uri(path: Location) -> str:
    """`path` as Spark spells it in the column `_metadata.file_path`."""
    return str(_hadoop().fs.Path(_locate(path)[1].toString()).toUri().toString())


@contextmanager
def explained(failure: str) -> Iterator[None]:
    """Turn an error from the JVM into `failure` and the first line of its root cause."""
    try:
        yield
    except (Py4JJavaError, PySparkException) as error:
        raise DataError(f"{failure}: {_root_cause(error)}") from error


def _decompressed(system: Any, place: Any, stream: Any) -> Any:
    if place.getName().lower().endswith(".zst"):  # Hadoop's codec needs a native library
        jvm: Any = session()._jvm
        return jvm.com.github.luben.zstd.ZstdInputStream(stream)
    codec = _hadoop().io.compress.CompressionCodecFactory(system.getConf()).getCodec(place)
    return codec.createInputStream(stream) if codec else stream


def _root_cause(error: Exception) -> str:
    cause = getattr(error, "java_exception", None) or getattr(error, "_origin", None)
    if cause is None or type(error).__name__ == "PythonException":
        return str(error).strip().splitlines()[-1]
    while cause.getCause() is not None:
        cause = cause.getCause()
    lines = str(cause.getMessage() or cause.toString()).strip().splitlines()
    return lines[-1 if lines[0].startswith("Traceback") else 0]


@contextmanager
def _opened(path: Location, verb: str) -> Iterator[tuple[Any, Any]]:
    with explained(f"Cannot {verb} {path}"):
        yield _locate(path)


def _locate(path: Location) -> tuple[Any, Any]:
    """Hadoop's file system for `path`, and its qualified path there."""
    text = os.fspath(path)
    if not text:
        raise UsageError("The path is empty. Name a file or a folder.")
    settings = session()._jsparkSession.sessionState().newHadoopConf()
    if not is_uri(text) and _is_local_by_default():
        text = str(Path(text).expanduser().absolute())
    place = _hadoop().fs.Path(text)
    with explained(f"Cannot reach {path}"):
        system = place.getFileSystem(settings)
    place = system.makeQualified(place)
    if place.toUri().getScheme() == "file":
        system = system.getRawFileSystem()  # the usual one leaves a .crc beside each file
    return system, place


def _hadoop() -> Any:
    jvm: Any = session()._jvm
    return jvm.org.apache.hadoop


def _entry(status: Any) -> Entry:
    return Entry(_shown(status.getPath()), status.getLen(), status.isDirectory())


def _shown(place: Any) -> str:
    text = str(place.toString())
    return text.removeprefix("file:") if _is_local_by_default() else text


def _is_local_by_default() -> bool:
    return bool(session()._jsc.hadoopConfiguration().get("fs.defaultFS").startswith("file:"))
