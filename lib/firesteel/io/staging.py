"""Output is written beside its place and renamed into it, so a failure leaves the old one whole."""

import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from firesteel.errors import UsageError
from firesteel.io import storage
from firesteel.io.preflight import JOB_MARKER, is_litter, not_a_folder, refuse_strangers
from firesteel.io.storage import Entry, Location


@contextmanager
def staged_folder(out: Location, steps: Collection[str] = ()) -> Iterator[str]:
    """Yield an empty folder that takes the place of `out` if the block succeeds.

    `out` must be missing, empty or written by a job, or else hold only the job folders named in
    `steps`. That is checked before the block runs.
    """
    require_job_folder(out, steps)
    with stage_beside(out) as stage:
        yield stage
        names = [entry.name for entry in contents(stage)]
        storage.write_json(storage.join(stage, JOB_MARKER), {"entries": names})
        require_job_folder(out, steps)
        swap(stage, out)


def require_job_folder(out: Location, steps: Collection[str] = ()) -> None:
    """Refuse an `out` that holds anything which no job wrote."""
    if contents(out):
        refuse_strangers(str(out), steps, _names_in, storage.read_text)


def contents(folder: Location) -> list[Entry]:
    """What an output folder holds, without litter. Nothing if it is missing."""
    found = storage.find(folder)
    if found is None:
        return []
    if not found.is_folder:
        raise not_a_folder(folder)
    return [entry for entry in storage.list_folder(folder) if not is_litter(entry.name)]


@contextmanager
def stage_beside(out: Location) -> Iterator[str]:
    """Yield a new hidden folder beside `out`, and delete what is left of it afterwards."""
    stage = _sibling(out, "staged")
    storage.make_folder(stage)
    try:
        yield stage
    finally:
        storage.delete(stage)


@contextmanager
def staged_file(out: Location) -> Iterator[str]:
    """Yield a path to write a file at, which takes the place of `out` if the block succeeds."""
    if (found := storage.find(out)) and found.is_folder:
        raise UsageError(f"{out} is a folder, but the output is one file. Choose another path.")
    with stage_beside(out) as stage:
        target = _real(out)
        yield (draft := storage.join(stage, target.rpartition("/")[2]))
        if target.startswith("/"):
            Path(draft).replace(target)
        else:
            swap(draft, out)


def swap(stage: str, out: Location, parts: Sequence[str] = ("",)) -> None:
    """Put `stage`, or only those `parts` of it, in place in `out`: all of them or none.

    The old data is renamed aside and deleted last, so that even a kill cannot destroy it.
    """
    target, aside = _real(out), _sibling(out, "replaced")
    with ExitStack() as undo:
        for part in parts:
            new, current, old = (storage.join(folder, part) for folder in (stage, target, aside))
            if storage.exists(current):
                storage.move(current, old)
                undo.callback(storage.move, old, current)
            storage.move(new, current)
            undo.callback(storage.move, current, new)
        undo.pop_all()
    storage.delete(aside)


def _names_in(folder: str) -> list[str]:
    return [entry.name for entry in storage.list_folder(folder)]


def _sibling(out: Location, purpose: str) -> str:
    parent, _, name = _real(out).rpartition("/")
    return f"{parent}/.{name}.{purpose}-{secrets.token_hex(4)}"


def _real(out: Location) -> str:
    """`out` with links followed, since renaming a link would leave the data behind it stale."""
    path = storage.absolute(out)
    return str(Path(path).resolve()) if path.startswith("/") else path
