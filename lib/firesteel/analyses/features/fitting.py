"""Fitting an encoding to the training rows."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pyspark.sql import DataFrame

from firesteel.analyses.details.features import Input
from firesteel.analyses.features.encoders import Encoder
from firesteel.analyses.features.encoding import Encoding
from firesteel.analyses.features.recipe import (
    Recipe,
    encoders_for,
    note_on_rare_levels,
    reason_to_leave_out,
)
from firesteel.analyses.features.sources import Source
from firesteel.analyses.features.statistics import Statistics, gather
from firesteel.analyses.features.terms import Terms, fit_terms
from firesteel.analyses.options import Engine, Names, listed
from firesteel.errors import DataError, require_rows

_COLUMNS_NAMED = 5
_NOTABLE_COLLISIONS = 0.05


class Notes(NamedTuple):
    """What fitting found, for the result."""

    rows: int
    inputs: list[Input]
    findings: list[str]
    engine: dict[str, str]


def fit_encoding(
    df: DataFrame,
    sources: Sequence[Source],
    recipe: Recipe,
    named: Names | None,
    engine: Engine,
    gathered: tuple[int, list[Statistics]] | None = None,
) -> tuple[Encoding, Notes]:
    """A pass to `gather` statistics, and one for each TF-IDF model. The user chose the `named`."""
    rows, statistics = gathered or gather(df, sources)
    require_rows(rows)
    encoders: list[Encoder] = []
    terms: dict[int, Terms] = {}
    inputs, findings = [], []
    for source, found in zip(sources, statistics, strict=True):
        start = len(encoders)
        reason = reason_to_leave_out(source, found, source.column in listed(named))
        if not reason and source.kind == "text":
            for each in fit_terms(df, source, found.present, recipe, engine):
                terms[len(encoders)] = each
                encoders.append(each.encoder)
        elif not reason:
            encoders += encoders_for(source, found, recipe)
            findings += note_on_rare_levels(source, found)

        if width := sum(encoder.width for encoder in encoders[start:]):
            inputs.append(
                Input(column=source.column, kind=source.kind, width=width, missing=found.missing)
            )
        else:
            findings.append(f"Left out {source.column!r}: {reason or 'none of its words repeat'}.")
    if not encoders:
        raise DataError(" ".join(["No column is left to learn from.", *findings[:_COLUMNS_NAMED]]))

    findings += _note_on_missing(inputs) + _notes_on_terms(terms.values())
    engines = {"tfidf": terms[min(terms)].model.engine} if terms else {}
    return Encoding(encoders, terms), Notes(rows, inputs, findings, engines)


def _note_on_missing(inputs: Sequence[Input]) -> list[str]:
    gaps = sorted((each for each in inputs if each["missing"]), key=lambda each: -each["missing"])
    named = ", ".join(f"{each['column']!r} ({each['missing']:,})" for each in gaps[:_COLUMNS_NAMED])
    more = f" and {len(gaps) - _COLUMNS_NAMED:,} more columns" if gaps[_COLUMNS_NAMED:] else ""
    return [f"Kept the rows with missing values in {named}{more}."] if gaps else []


def _notes_on_terms(terms: Collection[Terms]) -> list[str]:
    notes = [
        f"About {each.model.collisionRate:.0%} of the terms in {each.encoder.source.column!r} "
        "share a hashed feature with another."
        for each in terms
        if each.model.collisionRate > _NOTABLE_COLLISIONS
    ]
    if any(each.model.engine == "mllib" for each in terms):
        notes.append("On MLlib, text is weighted by MLlib's formula and has no character n-grams.")
    return notes
