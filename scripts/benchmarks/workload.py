"""What a workload is."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import SparkSession

from benchmarks import workloads


@dataclass(frozen=True)
class Quality:
    """How good an answer is. Never timed."""

    name: str
    measure: Callable[[Any, Any], float]  # of the data and one side's result
    holds: Callable[[float, float], bool]  # of our figure and stock's


@dataclass(frozen=True)
class Workload:
    """One task, done by each of `sides`: "firesteel", "stock" and perhaps "tuned".

    Every side starts from the cached result of `data(spark, scale)`, and ends with a usable model
    or a fully computed DataFrame.
    """

    name: str
    description: str  # at scale 1
    data: Callable[[SparkSession, float], Any]
    sides: Mapping[str, Callable[[Any], Any]]
    quality: Quality
    targets: Mapping[str, float] = field(default_factory=dict)  # speed-up over each other side
    settings: Mapping[str, str] = field(default_factory=dict)  # for the session, on every side
    headline: bool = False  # the others are shapes that test how the speed-up carries over


def by_topic() -> dict[str, list[Workload]]:
    """A topic is a file in `workloads`."""
    names = [module.name for module in pkgutil.iter_modules(workloads.__path__)]
    return {
        name: importlib.import_module(f"{workloads.__name__}.{name}").WORKLOADS for name in names
    }


def all_workloads() -> dict[str, Workload]:
    return {workload.name: workload for topic in by_topic().values() for workload in topic}
