import altair as alt
import pytest

from firesteel.jobs.catalog import JOBS
from firesteel.report.charts import specification
from firesteel.report.evidence import evidence
from firesteel.report.exhibits import Figure
from firesteel.report.headlines import headlines
from firesteel.report.page import job_page, pipeline_page
from firesteel.report.wording import number


def test_every_job_has_evidence_and_its_charts_are_valid_vega_lite(summary):
    assert {step["job"] for step in summary["steps"].values()} == set(JOBS)
    for step in summary["steps"].values():
        exhibits = evidence(step)
        assert exhibits
        for figure in (one for one in exhibits if isinstance(one, Figure)):
            kind = alt.LayerChart if isinstance(figure.chart, alt.LayerChart) else alt.Chart
            kind.validate(specification(figure.chart))


def test_a_page_goes_from_findings_to_evidence_to_method(summary):
    page = job_page(summary["steps"]["binary"])
    marks = ("<h2>Findings", "baseline 0.250", "<h2>Evidence", "ROC curve", "<h2>How it was made")
    places = [page.index(mark) for mark in marks]
    assert places == sorted(places)


def test_only_untitled_steps_that_feed_others_are_left_out_of_the_findings(summary):
    steps = summary["steps"]
    steps["sql"]["inputs"] = [{"source": "etl", "rows": 3, "notes": []}]
    steps["sql"] |= {"title": "sql", "findings": []}
    assert 'href="#step-etl"' in pipeline_page(summary)
    steps["etl"]["title"] = "etl"
    page = pipeline_page(summary)
    assert 'href="#step-etl"' not in page
    assert 'href="#step-sql"' in page


def test_a_pipeline_folds_a_steps_later_evidence_and_a_job_does_not(summary):
    step = summary["steps"]["profile"]
    shown, _, more = pipeline_page(summary | {"steps": {"a": step}}).partition('class="more"')
    assert "<h3>Each column" in shown
    assert "<h3>Across columns" in more
    assert 'class="more"' not in job_page(step)


def test_users_text_is_never_markup(summary):
    for page in (pipeline_page(summary), *map(job_page, summary["steps"].values())):
        assert "</script><b>" not in page
        assert "<img src=x.png>" not in page
        assert "&lt;/script&gt;&lt;b&gt;" in page


def test_a_page_without_charts_carries_no_script(summary):
    assert "<script" not in job_page(summary["steps"]["etl"])


def test_an_undefined_metric_is_no_headline(summary):
    assert headlines(summary["steps"]["binary"]) == [
        ("Accuracy", "0.500", "0.250", "0.400 to 0.600")
    ]


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (608389, "608,389"),
        (0.91234, "0.912"),
        (12.345, "12.35"),
        (1165780.4, "1,165,780"),
        (3.094e-61, "3.1e-61"),
    ],
)
def test_numbers_are_shown_to_a_useful_precision(value, shown):
    assert number(value) == shown
