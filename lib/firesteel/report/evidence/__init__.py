"""What each job's report shows, in a module that has the job's name.

Each defines `exhibits(summary)`, which yields the charts and tables. It may also define `LEADING`,
the metrics that head the report (otherwise all do), and `LABELS`, their names in prose.
If it defines `in_terminal(summary)`, the command line prints the table that this returns.
"""

from importlib import import_module
from types import ModuleType

from firesteel.report.exhibits import Exhibit
from firesteel.report.summary import JobSummary


def evidence(summary: JobSummary) -> list[Exhibit]:
    return list(module_for(summary["job"]).exhibits(summary))


def module_for(job: str) -> ModuleType:
    return import_module(f"{__name__}.{job}")
