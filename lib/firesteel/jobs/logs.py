"""Keeping Spark's log out of the way, yet at hand when something unforeseen goes wrong."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from firesteel.errors import FiresteelError, SetupError
from firesteel.io.addresses import masked

# These print each SQL error a second time, as JSON with the whole Java trace.
_ECHOES = ("SQLQueryContextLogger", "DataFrameQueryContextLogger")


class _Masking(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return masked(super().format(record))


@contextmanager
def run_log(warnings: logging.Handler) -> Iterator[IO[bytes]]:
    """Yield a private file that takes all logging. Firesteel's warnings also go to `warnings`.

    The file is kept only if the set-up is at fault or the error is unforeseen, and then the error
    names it.
    """
    with tempfile.NamedTemporaryFile(prefix="firesteel-", suffix=".log", delete=False) as reserved:
        path = Path(reserved.name)
    # Both the JVM and this process append, so neither writes over the other.
    with path.open("ab") as file, _logging_to(path, warnings), ExitStack() as removal:
        removal.callback(path.unlink, missing_ok=True)
        try:
            yield file
        except SetupError as error:
            removal.pop_all()
            error.add_note(f"Spark's log is in {path}")
            raise
        except FiresteelError:
            raise
        except Exception as error:
            removal.pop_all()
            logging.getLogger().exception("The run failed.")
            raise _shortened(error, path) from error


def _shortened(error: Exception, log: Path) -> FiresteelError:
    from firesteel.engine.failures import spark_cause

    short = FiresteelError(f"The run failed with {type(error).__name__}: {spark_cause(error)}")
    for note in [*getattr(error, "__notes__", ()), f"The traceback and Spark's log are in {log}"]:
        short.add_note(note)
    return short


@contextmanager
def _logging_to(path: Path, warnings: logging.Handler) -> Iterator[None]:
    to_file = logging.FileHandler(path, encoding="utf-8")
    to_file.setFormatter(_Masking("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    warnings.setFormatter(_Masking("note: %(message)s"))
    warnings.setLevel(logging.WARNING)
    for name in _ECHOES:
        logging.getLogger(name).disabled = True
    logging.getLogger().addHandler(to_file)
    logging.getLogger("firesteel").addHandler(warnings)
    logging.captureWarnings(True)
    try:
        yield
    finally:
        logging.captureWarnings(False)
        logging.getLogger("firesteel").removeHandler(warnings)
        logging.getLogger().removeHandler(to_file)
        to_file.close()
