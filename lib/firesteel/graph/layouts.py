"""What a prepared graph keeps for later algorithms."""

from collections.abc import Callable
from typing import Any, TypeVar

Layout = TypeVar("Layout")


class Layouts:
    def __init__(self) -> None:
        self._kept: dict[tuple[Any, ...], Any] = {}

    def layout(self, build: Callable[..., Layout], *options: Any) -> Layout:
        """`build(graph, *options)`, made once for all the algorithms that ask for it."""
        if (key := (build, options)) not in self._kept:
            self._kept[key] = build(self, *options)
        return self._kept[key]
