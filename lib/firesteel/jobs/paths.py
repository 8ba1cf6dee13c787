"""What can be said of a path before Spark starts."""

import os
from collections.abc import Collection
from pathlib import Path

from firesteel.errors import DataError, UsageError, suggest
from firesteel.io import preflight

# With any of these set, a path without a scheme may be on the cluster's file system.
_CLUSTER_VARIABLES = ("HADOOP_CONF_DIR", "YARN_CONF_DIR", "SPARK_REMOTE", "PYSPARK_GATEWAY_PORT")


def absence(path: str) -> str | None:
    """Why there is nothing to read at `path`, if it is surely local and there is nothing."""
    try:
        if _paths_are_local():
            preflight.require_input(path)
    except DataError as error:
        return f"{error}{_nearest(Path(path))}"
    except (OSError, RuntimeError, ValueError) as error:
        return f"Cannot reach {path}: {error}"
    return None


def require_replaceable(out: str, steps: Collection[str] = ()) -> None:
    """Refuse an output folder that is surely local and holds what no job wrote."""
    if not out:
        raise UsageError("--out is empty. Name a folder.")
    if _paths_are_local():
        preflight.require_output(out, steps)


def _paths_are_local() -> bool:
    return not any(name in os.environ for name in _CLUSTER_VARIABLES)


def _nearest(wanted: Path) -> str:
    hint = suggest(wanted.name, [neighbour.name for neighbour in wanted.parent.glob("*")])
    return f" {hint}" if hint.startswith("Did") and not wanted.exists() else ""
