"""Timing one workload, in a process of its own."""

import gc
import os
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

import firesteel as fs
from benchmarks.memory import PeakMemory
from benchmarks.workload import Workload, all_workloads

OURS = "firesteel"
_WARM_UP_SCALE = 0.02


@dataclass(frozen=True)
class Method:
    scale: float
    sides: list[str] | None
    repeats: int
    patience: float
    master: str
    compile: bool


def measure(name: str, method: Method) -> dict[str, Any]:
    workload = all_workloads()[name]
    sides = [side for side in workload.sides if side in (method.sides or workload.sides)]
    with tempfile.TemporaryDirectory() as scratch:
        if method.compile:
            os.environ["NUMBA_CACHE_DIR"] = scratch
        if len(sides) > 1:  # or each collection would make the next run fault its heap in again
            os.environ["SPARK_SUBMIT_OPTS"] = "-XX:MaxHeapFreeRatio=100"
        with Path(scratch, "spark.log").open("wb") as log:
            spark = fs.session({"spark.master": method.master, **workload.settings}, log=log)
        spark.sparkContext.setCheckpointDir(scratch)  # stock ALS and components need one
        try:
            figures = _alternate(spark, workload, sides, method)
        finally:
            spark.stop()
    return _record(workload, method, figures)


def _alternate(
    spark: SparkSession, workload: Workload, sides: list[str], method: Method
) -> dict[str, dict[str, Any]]:
    if others := [side for side in sides if side != OURS]:
        small = workload.data(spark, method.scale * _WARM_UP_SCALE)
        for side in others:
            workload.sides[side](small)
        spark.catalog.clearCache()

    data = workload.data(spark, method.scale)
    figures: dict[str, dict[str, Any]] = {side: {"runs": []} for side in sides}
    if OURS in sides:
        figures[OURS]["first_seconds"] = _timed(spark, workload.sides[OURS], data)[1]
    for _ in range(method.repeats):
        for side, found in figures.items():
            if sum(found["runs"]) > method.patience:
                continue
            inputs = _cached_rdds(spark).keys()
            result, seconds, peak = _timed(spark, workload.sides[side], data)
            found["runs"].append(seconds)
            if len(sides) == 1:  # a JVM keeps heap that another side grew
                found["peak_bytes"] = max(found.get("peak_bytes", 0), peak)
            if "quality" not in found:
                found["quality"] = float(workload.quality.measure(data, result))
            # What one side leaves cached must not crowd, or help, the next run.
            for number, rdd in _cached_rdds(spark).items():
                if number not in inputs:
                    rdd.unpersist(True)
    return figures


def _cached_rdds(spark: SparkSession) -> dict[int, Any]:
    return dict(spark.sparkContext._jsc.getPersistentRDDs())


def _timed(spark: SparkSession, side: Any, data: Any) -> tuple[Any, float, int]:
    gc.collect()
    spark._jvm.System.gc()
    time.sleep(0.3)
    with PeakMemory() as memory:
        started = time.perf_counter()
        result = side(data)
        seconds = time.perf_counter() - started
    return result, round(seconds, 3), memory.bytes


def _record(workload: Workload, method: Method, figures: dict[str, Any]) -> dict[str, Any]:
    for found in figures.values():
        found["seconds"] = statistics.median(found["runs"])
    for side, found in figures.items():
        if side != OURS and OURS in figures:
            found["speed_up"] = round(found["seconds"] / figures[OURS]["seconds"], 2)
            found["target"] = workload.targets.get(side)
            found["quality_held"] = bool(
                workload.quality.holds(figures[OURS]["quality"], found["quality"])
            )
    return {
        "description": workload.description,
        "scale": method.scale,
        "master": method.master,
        "first_call_compiles": method.compile,
        "quality": workload.quality.name,
        "sides": figures,
    }
