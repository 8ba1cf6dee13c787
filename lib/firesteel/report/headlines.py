"""The few figures that lead a job's report, worded for a reader."""

from typing import NamedTuple

from firesteel.report.evidence import module_for
from firesteel.report.summary import JobSummary
from firesteel.report.wording import label, number


class Headline(NamedTuple):
    label: str
    value: str
    baseline: str | None


def headlines(summary: JobSummary) -> list[Headline]:
    """The leading metrics that are defined, each beside its baseline if it has one."""
    metrics, job = summary["metrics"], module_for(summary["job"])
    labels = getattr(job, "LABELS", {})
    return [
        Headline(
            labels.get(name, label(name)),
            number(value),
            None if baseline is None else number(baseline),
        )
        for name in getattr(job, "LEADING", metrics)
        if (value := metrics.get(name)) is not None
        for baseline in [metrics.get(f"baseline_{name}")]
    ]
