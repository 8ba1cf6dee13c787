"""What a rule can say, in Python and in YAML alike. This module imports no Spark."""

import re
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from firesteel.errors import UsageError, suggest

_OF_EACH_COLUMN = ("required", "type", "min", "max", "pattern", "allowed", "total")
_OF_A_KEY = ("unique", "references")
_OF_THE_TABLE = ("condition", "min_rows", "max_rows")
_OF_ROWS = (*_OF_EACH_COLUMN[:-1], *_OF_A_KEY, "condition")


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _spelt(value: Any) -> Any:
    """Values are kept as text until their column's type is known."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float | Decimal | date) else value


def _a_limit(text: str) -> str:
    if not re.fullmatch(r"[0-9]+|(100|[0-9]{1,2}(\.[0-9]+)?) ?%", text):
        raise ValueError("Give a number of rows, such as 10, or a share, such as 2.5%")
    return text


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Value = Annotated[str, BeforeValidator(_spelt)]
Limit = Annotated[Value, AfterValidator(_a_limit)]


def exceeds(count: int, rows: int, limit: str | None) -> bool:
    if limit is None:
        return False
    return 100 * count > Decimal(limit[:-1]) * rows if "%" in limit else count > int(limit)


class _Checked(BaseModel):
    """A mistake raises a short UsageError."""

    model_config = ConfigDict(frozen=True)

    def __init__(self, /, **values: Any) -> None:
        known = type(self).model_fields
        for key in values.keys() - known.keys():
            raise UsageError(f"There is no key {key!r}. {suggest(key, known)}")
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise UsageError(" ".join(map(_problem, error.errors()[:5]))) from None


def _problem(error: Mapping[str, Any]) -> str:
    place = [f"rule {part + 1}" if isinstance(part, int) else part for part in error["loc"]]
    where = place[1:2] if place[:1] == ["rules"] and place[1:] else place[:1]
    cause = error["msg"].removeprefix("Value error, ").replace("valid tuple", "list")
    return ": ".join([*where, cause.removesuffix(".") + "." * (cause[-1] != "?")])


class Rule(_Checked):
    """One or more checks. A missing value (null, NaN or blank text) fails only `required`."""

    column: Names = ()
    """One or several. `unique`, `references` and `checksum` take several as one key."""
    required: bool = False
    type: str | None = None
    """A Spark type that each value must convert to unchanged. The column then has that type."""
    min: Value | None = None
    max: Value | None = None
    pattern: str | None = None
    """A Java regular expression that the whole value must match."""
    allowed: Annotated[tuple[Value | None, ...], BeforeValidator(_listed)] | None = None
    unique: bool = False
    references: Any = None
    """The table that must hold the key: a DataFrame, the name of one, or a path."""
    to: Names = ()
    """The key's columns in that table, if they have other names."""
    condition: str | None = None
    """SQL that must not be false."""
    min_rows: int | None = Field(default=None, ge=0)
    max_rows: int | None = Field(default=None, ge=0)
    total: Annotated[Decimal | None, BeforeValidator(_spelt)] = None
    """What the column must add up to, to as many decimals as are written."""
    checksum: str | None = None
    """What `firesteel.checksum` must give."""
    name: str | None = None
    """The reason given for a failing row, in place of the usual wording."""
    action: Literal["reject", "warn"] = "reject"
    """With `warn`, a failure is counted and reported but sets nothing aside and stops nothing."""
    max_failed: Limit | None = None
    """Stop if more rows than this, or a greater share, fail one of the rule's checks."""

    def has(self, *keys: str) -> list[str]:
        values = {key: getattr(self, key) for key in keys}
        return [key for key, value in values.items() if value is not None and value is not False]

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        of_columns = self.has(*_OF_EACH_COLUMN, *_OF_A_KEY)
        if of_columns and not self.column:
            raise ValueError(f"`{of_columns[0]}` needs a `column`")
        if not of_columns and not self.has(*_OF_THE_TABLE, "checksum"):
            raise ValueError("It checks nothing. Add `required`, `min`, `unique` or the like")
        if self.column and not of_columns and not self.has("checksum"):
            raise ValueError("Nothing is checked of its `column`. Leave that out")
        if self.to and (self.references is None or len(self.to) != len(self.column)):
            raise ValueError("`to` goes with `references`, and names as many columns as `column`")
        if self.max_failed and not self.has(*_OF_ROWS):
            raise ValueError("`max_failed` counts rows, but this rule is about the whole table")
        return self


class Rules(_Checked):
    """What a rules file holds."""

    rules: tuple[Rule, ...]
    max_rejected: Limit | None = None
    """Stop if more rows than this, or a greater share, are set aside."""
