"""The errors that users can mend. Each message names the place, the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, get_args

_MOST_CHOICES_SHOWN = 12


class FiresteelError(Exception):
    """A problem that is the user's to mend, so the command line shows it without a traceback."""


class UsageError(FiresteelError, ValueError):
    """The request is wrong: an unknown option or column, or a value out of range. Exit code 2."""


class DataError(FiresteelError, ValueError):
    """The data is missing, malformed or unfit for the request. Exit code 1."""


class SetupError(FiresteelError):
    """The machine or the Spark session lacks something. Exit code 1."""


class NotNative(FiresteelError):
    """The native engine cannot run this request; `engine="auto"` hands it over instead."""


def require_rows(rows: int) -> int:
    if not rows:
        raise DataError("There are no rows to fit. Check the input and its filters.")
    return rows


def require_choice(option: str, value: object, choices: Any) -> None:
    """Refuse a `value` that is not among `choices`: a Literal type, or a collection of names."""
    names = get_args(choices) or tuple(choices)
    if value not in names:
        raise UsageError(f"There is no {option} {value!r}. {suggest(str(value), names)}")


def suggest(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to a mistyped `name`, or else lists the choices."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    shown = ", ".join(map(repr, list(by_folded.values())[:_MOST_CHOICES_SHOWN]))
    hidden = len(by_folded) - _MOST_CHOICES_SHOWN
    return f"Choose from {shown}" + (f" and {hidden:,} more." if hidden > 0 else ".")
