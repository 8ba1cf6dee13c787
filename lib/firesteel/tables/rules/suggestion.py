"""Rules that today's data passes, as a start for a rules file."""

import math
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import types as T

from firesteel.engine.columns import require_columns
from firesteel.tables.keys import is_numbered_id
from firesteel.tables.values import present, repeatable

_FEWEST_VALUES = 20  # with fewer, uniqueness or a common shape may be chance
_MOST_CATEGORIES, _ROWS_PER_CATEGORY = 12, 10
_MOST_KEYS = 8
_LONGEST_CODE = 24
_CLASSES = {"A": "[A-Z]", "a": "[a-z]", "9": "[0-9]"}


class _Survey(NamedTuple):
    field: T.StructField
    values: int
    distinct: int  # roughly
    least: Any  # a number, or the shape of a text
    most: Any

    @property
    def is_text(self) -> bool:
        return isinstance(self.field.dataType, T.StringType)

    @property
    def is_category(self) -> bool:
        few = self.distinct <= min(_MOST_CATEGORIES, self.values / _ROWS_PER_CATEGORY)
        return self.is_text and self.values > 0 and few

    @property
    def is_code(self) -> bool:
        return self.is_text and self.values >= _FEWEST_VALUES and len(self.least) <= _LONGEST_CODE

    @property
    def may_be_key(self) -> bool:
        names = self.is_code or is_numbered_id(self.field)
        return names and self.distinct >= 0.8 * self.values >= 0.8 * _FEWEST_VALUES


def suggest_rules(df: DataFrame) -> list[dict[str, Any]]:
    """A rule for each plain column, in the form that `validate` and a rules file take.

    They say only what is likely to hold for more data of the same kind: ranges are widened to a
    power of ten, and values are listed only if each was seen many times on average.
    """
    require_columns(df, [])
    df = repeatable(df)
    rows, surveys = _survey(df, [f for f in df.schema if isinstance(f.dataType, T.AtomicType)])
    keys = [one for one in surveys if one.may_be_key][:_MOST_KEYS]
    categories = [one for one in surveys if one.is_category]
    exact = [f"count(DISTINCT {present(one.field)})" for one in keys]
    exact += [f"sort_array(collect_set({present(one.field)}))" for one in categories]
    found = df.selectExpr(*exact).collect()[0] if exact else ()
    closer = dict(zip([one.field.name for one in keys + categories], found, strict=True))
    return [_rule(one, rows, closer.get(one.field.name)) for one in surveys]


def _survey(df: DataFrame, fields: Sequence[T.StructField]) -> tuple[int, list[_Survey]]:
    figures = [
        f"struct(count({present(field)}), approx_count_distinct({present(field)}, 0.05), "
        f"min({_ordered(field)}), max({_ordered(field)}))"
        for field in fields
    ]
    [(rows, *found)] = df.selectExpr("count(*)", *figures).collect()
    return rows, [_Survey(field, *each) for field, each in zip(fields, found, strict=True)]


def _ordered(field: T.StructField) -> str:
    if isinstance(field.dataType, T.NumericType):
        return f"double({present(field)})"
    if isinstance(field.dataType, T.StringType):
        letters = "".join(map(chr, [*range(65, 91), *range(97, 123), *range(48, 58)]))
        shapes = "A" * 26 + "a" * 26 + "9" * 10
        return f"translate(left({present(field)}, {_LONGEST_CODE + 1}), '{letters}', '{shapes}')"
    return "0"


def _rule(survey: _Survey, rows: int, closer: int | list[str] | None) -> dict[str, Any]:
    field = survey.field
    rule: dict[str, Any] = {"column": field.name, "type": field.dataType.simpleString()}
    if survey.values == rows:
        rule["required"] = True
    if closer == survey.values:
        rule["unique"] = True
    if isinstance(closer, list):
        rule["allowed"] = closer
    elif survey.is_code and survey.least == survey.most:
        rule["pattern"] = _pattern(survey.least)
    elif isinstance(survey.least, float) and not is_numbered_id(field):
        bounds = {"min": -_round_up(-survey.least), "max": _round_up(survey.most)}
        rule |= {key: int(bound) for key, bound in bounds.items() if abs(bound) < 1e15}
    return rule


def _round_up(value: float) -> float:
    """To a power of ten, or to 0 for what is not above 0."""
    if value <= 0 or math.isinf(value):
        return max(value, 0)
    return 10.0 ** min(max(math.ceil(math.log10(value)), 0), 15)


def _pattern(shape: str) -> str:
    runs = [(_CLASSES.get(sign) or re.escape(sign), len(list(run))) for sign, run in groupby(shape)]
    return "".join(part + (f"{{{times}}}" if times > 1 else "") for part, times in runs)
