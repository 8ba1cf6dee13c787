"""Checks of paths that need no Spark, so that a mistake shows before the JVM starts."""

import glob
import json
import os
import re
from collections.abc import Callable, Collection
from pathlib import Path

from firesteel.errors import DataError, UsageError
from firesteel.io.addresses import is_external, split_part

Location = str | os.PathLike[str]

# Lists what a job put in its folder, which is all that a later job may delete.
JOB_MARKER = ".firesteel"


def require_input(path: Location) -> None:
    """Refuse a local input that is missing or empty. A URI passes: only Spark can tell."""
    if is_uri(path) or is_external(str(path)) or "{" in str(path):  # Python's globs lack {a,b}
        return
    local = Path(path).expanduser()
    if not local.exists():
        local = Path(split_part(str(local))[0])
    if not local.exists() and not glob.glob(str(local)):  # noqa: PTH207
        raise missing_input(path)
    if local.is_file() and local.stat().st_size == 0:
        raise DataError(f"{path} is empty.")


def require_output(out: Location, steps: Collection[str] = ()) -> None:
    """Refuse a local `out` that a job may not replace. A URI passes: only Spark can tell."""
    local = Path(out).expanduser()
    if is_uri(out) or not local.exists():
        return
    if not local.is_dir():
        raise not_a_folder(out)
    refuse_strangers(str(local), steps, _local_names, lambda path: Path(path).read_bytes())


def refuse_strangers(
    out: str,
    steps: Collection[str],
    names_in: Callable[[str], list[str]],
    read: Callable[[str], str | bytes],
) -> None:
    """Refuse `out` if it holds anything that no job wrote, in itself or in a step's folder."""
    names = [name for name in names_in(out) if not is_litter(name)]
    written = json.loads(read(f"{out}/{JOB_MARKER}"))["entries"] if JOB_MARKER in names else []
    for name in names:
        if name in (*written, *steps) and JOB_MARKER in names_in(f"{out}/{name}"):
            refuse_strangers(f"{out}/{name}", (), names_in, read)
        elif name not in (*written, JOB_MARKER):
            raise UsageError(
                f"{out} holds {name!r}, which this job did not write, so it will not be replaced. "
                "Choose another folder, or move that away."
            )


def is_uri(path: Location) -> bool:
    return re.match(r"[A-Za-z][\w+.-]*:/", os.fspath(path)) is not None


def is_glob(path: Location) -> bool:
    return re.search(r"[*?\[{]", os.fspath(path)) is not None


def is_litter(name: str) -> bool:
    """Whether a file system or a file manager leaves files of this name."""
    return name == ".DS_Store" or (name.startswith(".") and name.endswith(".crc"))


def missing_input(path: Location) -> DataError:
    return DataError(f"No file matches {path}." if is_glob(path) else f"{path} does not exist.")


def not_a_folder(out: Location) -> UsageError:
    return UsageError(f"{out} is a file, but the output is a folder. Choose another path.")


def _local_names(folder: str) -> list[str]:
    return sorted(child.name for child in Path(folder).iterdir()) if Path(folder).is_dir() else []
