"""Choosing the encoders for a column, from its statistics and from what the model needs."""

from dataclasses import dataclass
from statistics import median

from firesteel.analyses.features.encoders import (
    Absence,
    Category,
    Cycle,
    Encoder,
    Number,
    Vector,
    usable_scale,
)
from firesteel.analyses.features.sources import Source
from firesteel.analyses.features.statistics import MOST_LEVELS, Statistics
from firesteel.analyses.options import NGRAMS, SCALE, Scale
from firesteel.errors import DataError

_FEWEST_IDS = 20
_FEWEST_WORDS = 6  # in prose; most names and addresses have fewer


@dataclass(frozen=True)
class Recipe:
    """What a kind of model wants of its features."""

    scale: Scale = SCALE
    derived: bool = True
    """Add flags for missing values, and the weekday, month and hour of dates."""
    numbered: bool = False
    """Give a category one nominal feature, for trees that split on subsets."""
    ngrams: tuple[int, int] = NGRAMS
    char_ngrams: tuple[int, int] | None = None
    fewest_documents: int = 1
    most_terms: int | None = None


FOR_LINES = Recipe(char_ngrams=(2, 5), fewest_documents=2)
FOR_TREES = Recipe(fewest_documents=2, most_terms=1_000)


def as_text_if_prose(source: Source, found: Statistics) -> Source:
    """Sentences seldom repeat, so as a category they would teach nothing."""
    if source.kind != "category" or not _is_id_like(found):
        return source
    wordy = median(len(level.split()) for level in found.levels) >= _FEWEST_WORDS
    return source.model_copy(update={"kind": "text"}) if wordy else source


def reason_to_leave_out(source: Source, found: Statistics, named: bool) -> str | None:
    """Why the column is of no use, if so. One that was `named` is not suspected of being an id."""
    if not found.present:
        return "it has no values"
    if source.kind == "category" and not named and _is_id_like(found):
        advice = ". If it holds prose, name it under text" if source.type == "string" else ""
        return f"few of its values repeat, as with an id{advice}"
    return None


def note_on_rare_levels(source: Source, found: Statistics) -> list[str]:
    rare = found.present - sum(found.levels.values())
    if source.kind != "category" or not rare:
        return []
    return [
        f"{source.column!r} keeps its {MOST_LEVELS} commonest values; the rarer values, "
        f"in {rare:,} rows, count as one."
    ]


def encoders_for(source: Source, found: Statistics, recipe: Recipe) -> list[Encoder]:
    """The encoders of any column but a text."""
    if source.kind == "vector":
        return [_vector(source, found)]
    encoders: list[Encoder] = [
        Category(source=source, levels=sorted(found.levels), numbered=recipe.numbered)
        if source.kind == "category"
        else _number(source, found, recipe.scale)
    ]
    if recipe.derived and source.kind == "date":
        encoders += [Cycle(source=source, cycle="weekday"), Cycle(source=source, cycle="month")]
        if source.type != "date":
            encoders.append(Cycle(source=source, cycle="hour"))
    if recipe.derived and found.missing:
        encoders.append(Absence(source=source))
    return encoders


def _is_id_like(found: Statistics) -> bool:
    counts = found.levels.values()
    repeating = sum(rows for rows in counts if rows > 1)
    return found.present >= _FEWEST_IDS and min(counts) <= 2 and repeating < found.present / 5


def _number(source: Source, found: Statistics, scale: Scale) -> Number:
    span = found.high - found.low
    offset, divisor = {
        "standard": (found.mean, usable_scale(found.deviation, span) if span else 1.0),
        "minmax": (found.low, usable_scale(span)),
        "none": (0.0, 1.0),
    }[scale]
    return Number(source=source, fill=found.mean, offset=offset, scale=divisor)


def _vector(source: Source, found: Statistics) -> Vector:
    if not 0 < found.low == found.high:
        raise DataError(
            f"The column {source.column!r} has vectors of sizes {found.low:,.0f} to "
            f"{found.high:,.0f}. Give every row the same size, or exclude the column."
        )
    return Vector(source=source, width=int(found.high))
