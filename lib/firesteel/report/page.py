"""A summary as one HTML page that opens offline."""

from functools import cache
from typing import Any

import altair as alt
import vl_convert
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from firesteel.report import charts
from firesteel.report.evidence import evidence
from firesteel.report.exhibits import Figure, first_rows, folded
from firesteel.report.headlines import headlines
from firesteel.report.summary import JobSummary, PipelineSummary
from firesteel.report.wording import counted, label, number


def job_page(summary: JobSummary) -> str:
    return _render("job.html", summary, {"": summary})


def pipeline_page(summary: PipelineSummary) -> str:
    steps = summary["steps"]
    seconds = charts.bars([(name, step["seconds"]) for name, step in steps.items()], "seconds")
    timing = Figure("Time per step", "", seconds)
    return _render("pipeline.html", summary, steps, timing=timing, leads=_leads(steps))


def _leads(steps: dict[str, JobSummary]) -> dict[str, str]:
    """A sentence for each step that gets a section: all but the untitled ones that feed others."""
    read = {one["source"] for step in steps.values() for one in step["inputs"]}
    return {
        name: step["findings"][0] if step["findings"] else _first_row(step)
        for name, step in steps.items()
        if step["findings"] or step["title"] != name or name not in read
    }


def _first_row(step: JobSummary) -> str:
    size = counted(step["output"]["rows"], "row")
    top = first_rows(step["output"], "", 1)
    if step["job"] != "sql" or not top.rows or top.wide:
        return f"{size}."
    cells = zip(top.header, top.rows[0], strict=True)
    return f"{size}, starting with {', '.join(f'{name} {cell}' for name, cell in cells)}."


def _render(
    template: str, summary: JobSummary | PipelineSummary, jobs: dict[str, JobSummary], **more: Any
) -> str:
    exhibits = {name: evidence(job) for name, job in jobs.items()}
    shown = [*more.values(), *(exhibit for group in exhibits.values() for exhibit in group)]
    library = _chart_library() if any(isinstance(one, Figure) for one in shown) else None
    page = _templates().get_template(template)
    return page.render(summary=summary, exhibits=exhibits, chart_library=library, **more)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("firesteel.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "counted": counted,
        "folded": folded,
        "headlines": headlines,
        "label": label,
        "number": number,
        "specification": charts.specification,
    }
    return templates


@cache
def _chart_library() -> Markup:
    """Vega, Vega-Lite and Vega-Embed, in the version that Altair writes for."""
    version = alt.SCHEMA_VERSION.rsplit(".", 1)[0]
    return Markup(vl_convert.javascript_bundle(vl_version=version))  # type: ignore[call-arg]
