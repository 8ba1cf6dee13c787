"""The few figures that lead a job's report, worded for a reader."""

from typing import NamedTuple

from firesteel.report.evidence import module_for
from firesteel.report.summary import JobSummary
from firesteel.report.wording import label, number


class Headline(NamedTuple):
    label: str
    value: str
    baseline: str | None
    interval: str | None


def headlines(summary: JobSummary) -> list[Headline]:
    """The leading metrics that are defined, each with any baseline and 95% interval."""
    metrics, job = summary["metrics"], module_for(summary["job"])
    labels = getattr(job, "LABELS", {})
    return [
        Headline(
            labels.get(name, label(name)),
            number(value),
            None if baseline is None else _beside(value, baseline),
            None if low is None or high is None else f"{number(low)} to {number(high)}",
        )
        for name in getattr(job, "LEADING", metrics)
        if (value := metrics.get(name)) is not None
        for baseline in [metrics.get(f"baseline_{name}")]
        for low, high in [(metrics.get(f"{name}_low"), metrics.get(f"{name}_high"))]
    ]


def _beside(value: float, baseline: float) -> str:
    """A baseline that is zero but for noise reads as zero."""
    return number(0.0 if 0 < abs(baseline) < 0.0005 <= abs(value) / 100 else baseline)
