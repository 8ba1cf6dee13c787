"""The charts and tables of `dedupe`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from firesteel.analyses.details.dedupe import DedupeDetails
from firesteel.report import charts
from firesteel.report.exhibits import MOST_BARS, Exhibit, Figure, table
from firesteel.report.summary import JobSummary
from firesteel.report.wording import counted

LEADING = ("rows", "entities", "duplicates", "linked")


def exhibits(summary: JobSummary) -> Iterator[Exhibit]:
    details = cast(DedupeDetails, summary["details"])
    # The lowest band holds the pairs that share only a word, and would dwarf the rest.
    if bands := [
        (one["low"], one["high"], one["pairs"]) for one in details["scores"] if one["low"]
    ]:
        caption = (
            f"The threshold is {details['threshold']:g}. "
            "Few pairs near it mean a clean cut. The lowest scores are left out."
        )
        yield Figure("Scores of similar pairs", caption, charts.histogram(bands, "score", "pairs"))
    sizes = [(counted(one["rows"], "row"), one["entities"]) for one in details["sizes"]]
    if rest := sizes[MOST_BARS:]:
        sizes = [*sizes[:MOST_BARS], ("more", sum(entities for _, entities in rest))]
    yield Figure("Entities by size", "", charts.bars(sizes, "entities"))
    if details["largest"]:
        yield _largest(details)
        rates = [(one["column"], one["disagrees"]) for one in details["columns"][:MOST_BARS]]
        caption = "The more often a column differs among matches, the less a difference counts."
        yield Figure("Where matches differ", caption, charts.bars(rates, "estimated share"))


def _largest(details: DedupeDetails) -> Exhibit:
    rows = [
        (str(entity["entity"]), entity["rows"], *values)
        for entity in details["largest"]
        for values in entity["values"]
    ]
    header = ["Entity", "Rows", *(one["column"] for one in details["columns"])][: len(rows[0])]
    caption = "Some spellings of each. If these are different things, raise the threshold."
    return replace(table("Largest entities", caption, header, rows), wide=True)
