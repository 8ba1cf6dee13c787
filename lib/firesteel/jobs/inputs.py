"""How a job reaches its tables and models, and the record of what it read."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from firesteel.errors import UsageError, suggest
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
    """Resolves a name to an earlier step's output, and anything else to the path that it spells.

    A reader option is for each of the job's `tables` that it applies to, and must apply to one.
    """

    reading: ReadOptions
    steps: Mapping[str, Finished] = field(default_factory=dict)
    tables: Sequence[str] = ()
    record: list[Input] = field(default_factory=list)
    rejects: list["DataFrame | None"] = field(default_factory=list)
    rejected: int = 0
    _unused: dict[str, dict[str, str]] = field(default_factory=dict)  # complaints, by input

    def __post_init__(self) -> None:
        for source in (self.reading.per_input or {}).keys() - self._files:
            hint = suggest(source, self._files) if self._files else ""
            raise UsageError(f"`per_input` names {source!r}, which the job does not read. {hint}")
        if self.reading.save_schema and len(self._files) > 1:
            raise UsageError("The job has several inputs, so give `save_schema` under `per_input`.")

    def table(self, source: str) -> "DataFrame":
        from firesteel.io.read import read_sharing

        if step := self.steps.get(source):
            self._record(source, step.summary["output"]["rows"], [])
            return step.data
        self._unused[source] = {}
        found = read_sharing(source, self.reading.for_input(source), partial(self._spare, source))
        for note in found.notes:
            logger.warning("%s: %s", source, note)
        self._record(source, found.rows, found.notes)
        self.rejects.append(found.rejects)
        self.rejected += found.rejected
        return found.data

    def model(self, source: str) -> str:
        self._record(source, None, [])
        return self.steps[source].folder if source in self.steps else source

    @property
    def _files(self) -> set[str]:
        return set(self.tables) - self.steps.keys()

    def _spare(self, source: str, option: str, complaint: str) -> None:
        """Let `source` do without an option, if another input has used it or still may."""
        self._unused[source][option] = complaint
        others = (self._unused.get(other, {}) for other in self._files - {source})
        is_own = option.partition(" ")[0] in self.reading.own_options(source)
        if is_own or all(option in unused for unused in others):
            raise UsageError(complaint)

    def _record(self, source: str, rows: int | None, notes: list[str]) -> None:
        self.record.append({"source": source, "rows": rows, "notes": notes})
