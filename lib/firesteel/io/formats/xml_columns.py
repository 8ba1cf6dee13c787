"""XML records to Arrow columns of strings, which nest as the elements do.

Each field is first gathered as its bare occurrences, so that absent fields cost nothing. It is a
list if it repeats in these records, and a struct if it has fields. `inference/loose.py` makes the
shapes of all batches agree.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from firesteel.errors import DataError
from firesteel.io.formats.json_parser import DEEPEST_NESTING
from firesteel.io.inference.values import MOST_FIELDS, TEXT, TooManyFields
from firesteel.io.parsing import Fault

Element: TypeAlias = Any

SPACE = " \t\r\n"
TOO_DEEP = f"elements are nested more than {DEEPEST_NESTING} deep, the most that can be read."

_INSTANCE = "{http://www.w3.org/2001/XMLSchema-instance}"
_FOR_VALIDATORS = re.compile(rf"{re.escape(_INSTANCE)}(nil|.*Location)")
_MOST_CELLS = 100_000_000  # in one batch of records


class Unreadable(Exception):
    """A fault after which a document cannot be read on."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault._replace(stops=True)


class Wishes(NamedTuple):
    """The names of elements that are always lists, and the paths that the option `types` has."""

    lists: Collection[str] = ()
    typed: Collection[str] = ()

    def reach(self, start: str) -> bool:
        return any(path.startswith(start) for path in self.typed)


@dataclass(slots=True)
class _Field:
    """For each occurrence: which of the parent's occurrences it lies in, and its text."""

    parents: list[int] = field(default_factory=list)
    texts: list[str | None] = field(default_factory=list)
    fields: dict[str, "_Field"] = field(default_factory=lambda: defaultdict(_Field))


def columns_of(records: list[Element], wishes: Wishes) -> dict[str, pa.Array]:
    whole = _Field()
    for index, record in enumerate(records):
        _add(whole, record, index, DEEPEST_NESTING)
    return _columns(whole, "", wishes)


@lru_cache(maxsize=4096)
def local_name(name: str) -> str:
    """`name` without its namespace. Empty for an attribute that holds no data."""
    return "" if _FOR_VALIDATORS.fullmatch(name) else name.rpartition("}")[2]


def _add(found: _Field, element: Element, parent: int, room: int) -> None:
    text: str | None = (element.text or "").strip(SPACE)
    children = [(local_name(child.tag), child) for child in element] if len(element) else ()
    if attributes := element.items():
        _add_attributes(found, attributes, {name for name, _ in children})
        if not text and element.get(f"{_INSTANCE}nil") in ("true", "1"):
            text = None
    if children:
        if not room:
            raise Unreadable(Fault(element.sourceline - 1, TOO_DEEP))
        index, fields = len(found.parents), found.fields
        for name, child in children:
            _add(fields[name], child, index, room - 1)
        if text or "".join([child.tail or "" for _, child in children]).strip(SPACE):
            text = "".join(element.itertext()).strip(SPACE)  # prose, with markup in it
    found.parents.append(parent)
    found.texts.append(text)


def _add_attributes(found: _Field, attributes: list[tuple[str, str]], taken: set[str]) -> None:
    index, fields = len(found.parents), found.fields
    for name, value in attributes:
        if name := local_name(name):
            while name in taken:
                name = f"_{name}"
            taken.add(name)
            attribute = fields[name]
            attribute.parents.append(index)
            attribute.texts.append(value.strip(SPACE))


def _columns(found: _Field, prefix: str, wishes: Wishes) -> dict[str, pa.Array]:
    size = len(found.parents)
    if len(found.fields) > MOST_FIELDS or len(found.fields) * size > _MOST_CELLS:
        raise TooManyFields
    columns = {
        name: _column(child, size, prefix + name, name in wishes.lists, wishes)
        for name, child in found.fields.items()
    }
    if any(found.texts) or prefix + TEXT in wishes.typed:
        if TEXT in columns:
            raise DataError(f"{prefix + TEXT!r} is both a name in it and the name for its text.")
        columns[TEXT] = pa.array([text or None for text in found.texts], pa.string())
    return columns


def _column(found: _Field, size: int, path: str, is_list: bool, wishes: Wishes) -> pa.Array:
    """One value, list or null for each of the parent's `size` occurrences."""
    counts = np.bincount(found.parents, minlength=size)
    if is_list := is_list or counts.max() > 1 or wishes.reach(f"{path}[]"):
        if wishes.reach(f"{path}."):
            raise DataError(f"{path!r} is a list, so `types` must name it as {path}[].")
        path += "[]"
    values = pa.array(found.texts, pa.string())
    if (found.fields or wishes.reach(f"{path}.")) and (
        inner := _columns(found, f"{path}.", wishes)
    ):
        values = pa.StructArray.from_arrays(list(inner.values()), list(inner))
    offsets = np.concatenate([[0], counts.cumsum()]).astype(np.int32)
    if is_list:
        return pa.ListArray.from_arrays(offsets, values, mask=pa.array(counts == 0))
    return values if len(values) == size else values.take(pa.array(offsets[:-1], mask=counts == 0))
