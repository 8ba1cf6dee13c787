"""The command line of scripts/bench."""

import json
import multiprocessing
import os
import platform
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import cyclopts
import psutil

from benchmarks.tables import with_tables
from benchmarks.timing import Method, measure
from benchmarks.workload import all_workloads
from firesteel.errors import suggest

app = cyclopts.App(name="scripts/bench", version_flags=[])


@app.default
def bench(
    *names: str,
    scale: float = 1.0,
    sides: Annotated[list[str] | None, cyclopts.Parameter(consume_multiple=True)] = None,
    repeats: int = 3,
    patience: float = 45,
    master: str = "local[2]",
    compile: bool = False,
    out: Path = Path("out/benchmarks.json"),
) -> None:
    """Time Firesteel beside stock Spark, on generated data. Keep the machine otherwise idle.

    Args:
        names: Workloads to run: the headline ones if none is given, or `all`.
        scale: Size of the data, relative to the workload's own.
        sides: Run only these of firesteel, stock and tuned.
        repeats: Timed runs of each side.
        patience: A side is not run again once it has taken this many seconds.
        master: The Spark master.
        compile: Start with no compiled kernels, so that the first call includes compiling them.
        out: The JSON file in which to add or replace the results.
    """
    known = all_workloads()
    if names == ("all",):
        names = tuple(known)
    for name in set(names) - known.keys():
        sys.exit(f"There is no workload {name!r}. {suggest(name, known)}")

    method = Method(scale, sides, repeats, patience, master, compile)
    for name in names or [name for name, workload in known.items() if workload.headline]:
        record = _in_a_fresh_process(name, method)
        _show(name, record)
        _save(out, name, record)


@app.command
def memory(*names: str, out: Path = Path("out/benchmarks.json")) -> None:
    """Add peak memory to workloads that have been timed: each side runs alone, in its own JVM."""
    for name in names:
        record = json.loads(out.read_text())["workloads"][name]
        for side in {"firesteel", "stock"} & record["sides"].keys():
            method = Method(record["scale"], [side], 1, 0, record["master"], compile=False)
            alone = _in_a_fresh_process(name, method)["sides"][side]
            record["sides"][side]["peak_bytes"] = alone["peak_bytes"]
        _show(name, record)
        _save(out, name, record)


@app.command(name="list")
def list_workloads() -> None:
    """List the workloads."""
    for name, workload in all_workloads().items():
        print(f"{name:28}{workload.description}")


@app.command
def page(
    results: Path = Path("docs/benchmarks.json"), out: Path = Path("docs/performance.md")
) -> None:
    """Rewrite the tables of the performance page from saved results."""
    out.write_text(with_tables(out.read_text(), json.loads(results.read_text())))


def _in_a_fresh_process(name: str, method: Method) -> dict[str, Any]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, name, method).result()


def _show(name: str, record: dict[str, Any]) -> None:
    print(f"{name}: {record['description']}, at scale {record['scale']:g}")
    for side, found in record["sides"].items():
        line = f"  {side:10}{found['seconds']:7.2f} s {found['runs']}"
        line += f"  {record['quality']} {found['quality']:.8g}"
        if "peak_bytes" in found:
            line += f"  {found['peak_bytes'] / 2**30:.1f} GiB"
        if "first_seconds" in found:
            line += f"  first call {found['first_seconds']:.1f} s"
        if "speed_up" in found:
            line += f"  speed-up {found['speed_up']:.1f}x (target {found['target']})"
            line += "" if found["quality_held"] else "  QUALITY NOT HELD"
        print(line, flush=True)


def _save(out: Path, name: str, record: dict[str, Any]) -> None:
    results = json.loads(out.read_text()) if out.exists() else {"workloads": {}}
    results["machine"] = {
        "cores": os.cpu_count(),
        "memory_bytes": psutil.virtual_memory().total,
        "python": platform.python_version(),
        **{
            package: version(package) for package in ("pyspark", "graphframes-py", "numpy", "numba")
        },
    }
    results["workloads"][name if record["scale"] == 1 else f"{name}@{record['scale']:g}"] = record
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    app()
