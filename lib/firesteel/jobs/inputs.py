"""How a job reaches its tables and models, and the record of what it read."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from firesteel.io.options import ReadOptions
from firesteel.report.summary import Input, JobSummary

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

logger = logging.getLogger(__name__)

SUMMARY, REPORT = "summary.json", "report.html"
DATA, MODEL, REJECTS = "data", "model", "rejects"


class Finished(NamedTuple):
    """A job that has written its folder."""

    folder: str
    data: "DataFrame"
    summary: JobSummary


@dataclass
class Inputs:
    """Resolves a name to an earlier step's output, and anything else to the path that it spells."""

    reading: ReadOptions
    steps: Mapping[str, Finished] = field(default_factory=dict)
    record: list[Input] = field(default_factory=list)
    rejects: list["DataFrame | None"] = field(default_factory=list)
    rejected: int = 0

    def table(self, source: str) -> "DataFrame":
        from firesteel.io.read import read_source

        if step := self.steps.get(source):
            self._record(source, step.summary["output"]["rows"], [])
            return step.data
        found = read_source(source, self.reading)
        for note in found.notes:
            logger.warning("%s: %s", source, note)
        self._record(source, found.rows, found.notes)
        self.rejects.append(found.rejects)
        self.rejected += found.rejected
        return found.data

    def model(self, source: str) -> str:
        self._record(source, None, [])
        return self.steps[source].folder if source in self.steps else source

    def _record(self, source: str, rows: int | None, notes: list[str]) -> None:
        self.record.append({"source": source, "rows": rows, "notes": notes})
