"""The forms in which parsers give a column, and how to take each of them apart.

- An Arrow array whose leaves are strings, which say nothing of their type: delimited text, XML.
- A list of parsed JSON values, whose numbers are still text.
- `Tagged` JSON, which is the same values, parsed by Arrow.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import Any, TypeAlias, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MOST_FIELDS = 10_000
TEXT = "_text"  # the field for the text of an XML element that has other fields too
_MOST_GAPS = 50_000_000  # missing keys in one batch of records
_SAMPLE, _MOSTLY_DISTINCT = 1024, 0.8


class Number(str):
    """A JSON number as it was written."""

    __slots__ = ()


class TooManyFields(Exception):
    """Objects whose keys are data, such as ids, would need memory for rows times rows."""


_KINDS = {"s": str, "n": Number, "b": bool}


@dataclass(frozen=True)
class Tagged:
    """JSON whose keys and scalars are strings, each after a letter for its kind.

    Arrow cannot tell a missing key from a null, so what is kept as JSON text comes from `exact`.
    """

    array: pa.Array
    exact: Callable[[], list[Any]]

    def __len__(self) -> int:
        return len(self.array)

    @cached_property
    def leaves(self) -> tuple[set[type], pa.Array]:
        """Of a column of scalars: their kinds, and their texts."""
        tagged = compact(self.array.cast(pa.string()))
        is_encoded = isinstance(tagged, pa.DictionaryArray)
        distinct = tagged.dictionary if is_encoded else tagged
        kinds = {kind for tag, kind in _KINDS.items() if pc.starts_with(distinct, tag).true_count}
        texts = pc.binary_replace_slice(distinct, 0, 1, "")
        return kinds, pa.DictionaryArray.from_arrays(tagged.indices, texts) if is_encoded else texts


Values: TypeAlias = pa.Array | list[Any] | Tagged


def compact(values: Values) -> Any:
    """Strings that repeat as a dictionary, so that each is examined and converted only once."""
    if not isinstance(values, pa.StringArray):
        return values
    sample = values[:_SAMPLE]
    return (
        values if len(sample.unique()) > _MOSTLY_DISTINCT * _SAMPLE else values.dictionary_encode()
    )


def kinds_of(values: Values) -> set[type]:
    if isinstance(values, list):
        return set(map(type, values)) - {type(None)}
    array = values.array if isinstance(values, Tagged) else values
    if isinstance(array, pa.StructArray | pa.ListArray):
        kind: type = dict if isinstance(array, pa.StructArray) else list
        return {kind} if array.null_count < len(array) else set()
    return set(values.leaves[0]) if isinstance(values, Tagged) else set()


def missing(values: Values) -> pa.Array:
    if isinstance(values, list):
        return pa.array([value is None for value in values], pa.bool_())
    return (values.array if isinstance(values, Tagged) else values).is_null()


def fields_of(values: Values) -> dict[str, Values]:
    """Of a column of objects: a column of the same length for each key."""
    if isinstance(values, list):
        return dict(by_key([value or {} for value in values]))
    array = values.array if isinstance(values, Tagged) else values
    if not isinstance(array, pa.StructArray):
        return {} if isinstance(values, Tagged) else {TEXT: _without_empty(array)}
    children = zip((field.name for field in array.type), array.flatten(), strict=True)
    if not isinstance(values, Tagged):
        return {key: compact(child) for key, child in children}
    exact = cache(lambda: fields_of(values.exact()))
    return {key[1:]: Tagged(child, _field(exact, key[1:], len(child))) for key, child in children}


def items_of(values: Values) -> tuple[np.ndarray, Values]:
    """Of a column of lists: their lengths, and all their items."""
    if isinstance(values, list):
        lengths = np.array([len(value or ()) for value in values], np.int64)
        return lengths, list(chain.from_iterable(filter(None, values)))
    array = values.array if isinstance(values, Tagged) else values
    if not isinstance(array, pa.ListArray) and not isinstance(values, Tagged):
        return array.is_valid().cast(pa.int64()).to_numpy(), array.drop_null()  # XML's lone values
    if not isinstance(array, pa.ListArray):
        return np.zeros(len(array), np.int64), []
    lengths, items = array.value_lengths().fill_null(0).to_numpy(), array.flatten()
    if isinstance(values, Tagged):
        return lengths, Tagged(items, lambda: cast(list, items_of(values.exact())[1]))
    return lengths, compact(items)


def as_texts(values: Values) -> pa.Array:
    """Strings, or a dictionary of them. Objects and lists become JSON text."""
    if isinstance(values, Tagged):
        return (
            as_texts(values.exact()) if pa.types.is_nested(values.array.type) else values.leaves[1]
        )
    if not isinstance(values, list):
        return as_texts(values.to_pylist()) if pa.types.is_nested(values.type) else values
    texts = [value if value is None or isinstance(value, str) else _json(value) for value in values]
    return compact(pa.array(texts, pa.string()))


def taken(values: Values, rows: np.ndarray) -> Values:
    if isinstance(values, list):
        return [values[row] for row in rows]
    if isinstance(values, Tagged):
        return Tagged(values.array.take(rows), lambda: cast(list, taken(values.exact(), rows)))
    if isinstance(values, pa.DictionaryArray):  # which would keep the texts of the other rows
        return compact(values.take(rows).dictionary_decode())
    return values.take(rows)


def by_key(records: list[dict[str, Any]]) -> dict[str, list[Any]]:
    keys = dict.fromkeys(chain.from_iterable(records))
    gaps = len(keys) * len(records) - sum(map(len, records))
    if len(keys) > MOST_FIELDS or gaps > _MOST_GAPS:
        raise TooManyFields
    return {key: [record.get(key) for record in records] for key in keys}


def _without_empty(texts: pa.Array) -> pa.Array:
    texts = texts.cast(pa.string())
    return compact(pc.if_else(pc.equal(texts, ""), None, texts))


def _field(columns: Callable[[], dict[str, Any]], key: str, rows: int) -> Callable[[], list[Any]]:
    return lambda: columns().get(key, [None] * rows)


def _json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_json(key)}:{_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_json, value)) + "]"
    return value if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)
