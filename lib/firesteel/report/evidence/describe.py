"""The charts and tables of `describe`."""

from collections.abc import Iterator
from itertools import islice
from typing import cast

from firesteel.analyses.details.describe import DescribeDetails
from firesteel.report.exhibits import Exhibit, Heading, Table
from firesteel.report.profile.cards import card
from firesteel.report.profile.overview import overview
from firesteel.report.profile.relations import differences, relations
from firesteel.report.summary import JobSummary

LABELS = {"drifted_columns": "Columns that differ"}

_MOST_CARDS = 48


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    details = cast(DescribeDetails, summary["details"])
    yield from differences(details)
    yield overview(details["columns"], notes=True)
    names = [one["name"] for one in details["populations"]]
    drawn = (card(c, [] if c["name"] == details["by"] else names) for c in details["columns"])
    if cards := list(islice(filter(None, drawn), _MOST_CARDS)):
        yield Heading(
            "Each column" if len(cards) < _MOST_CARDS else f"The first {len(cards)} columns"
        )
        yield from cards
    if related := list(relations(details)):
        yield Heading("Across columns")
        yield from related


def in_terminal(summary: JobSummary) -> Table:
    return overview(summary["details"]["columns"], notes=False)
