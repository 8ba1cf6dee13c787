"""Choosing between the native engine and the stock library."""

import logging
from collections.abc import Callable
from typing import TypeVar

from firesteel.errors import NotNative, UsageError, suggest

log = logging.getLogger(__name__)

T = TypeVar("T")


def choose(
    engine: str, algorithm: str, native: Callable[[], T], **other: Callable[[], T]
) -> tuple[T, str]:
    """Run `native` or the one `other`, as `engine` asks. Gives the result and the engine's name.

    `native` raises NotNative, with the reason, for what it cannot do.
    """
    [(other_name, stock)] = other.items()
    names = ("auto", "native", other_name)
    if engine not in names:
        raise UsageError(f"{algorithm} has no engine {engine!r}. {suggest(engine, names)}")
    why = ""
    if engine != other_name:
        try:
            return native(), "native"
        except NotNative as reason:
            if engine == "native":
                raise NotNative(
                    f"{algorithm} cannot run natively: {reason}. Change that, or use engine=auto."
                ) from None
            log.warning("%s hands over to %s: %s", algorithm, other_name, reason)
            why = f" It could not run natively: {reason}."
    try:
        return stock(), other_name
    except UsageError as refusal:
        raise UsageError(f"{refusal}{why}") from None
