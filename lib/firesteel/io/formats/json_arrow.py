"""Well-formed JSON, parsed by Arrow. Whatever is in any way doubtful is left to `json_parser`."""

from collections.abc import Sequence

import pyarrow as pa
from pyarrow import json

from firesteel.io.parsing import LARGEST_RECORD

_MOST_PATHS = 2_000
_MOST_CELLS = 100_000_000
_WRAPPER = "records"


def tagged_records(
    text: bytes, by_line: bool, keys: Sequence[str], deepest: int
) -> pa.StructArray | None:
    """The records under `keys`, in the form that `Tagged` describes."""
    from firesteel.kernels.json_tags import respell  # small inputs never wait for Numba

    is_array = not by_line and text.lstrip().startswith(b"[")
    if is_array:  # Arrow reads only objects
        text, keys = b'{"%b":%b}' % (_WRAPPER.encode(), text), (_WRAPPER, *keys)
    respelled = respell(text, deepest, by_line)
    if respelled is None or respelled.paths > _MOST_PATHS:
        return None
    if respelled.paths * text.count(b"{") > max(_MOST_CELLS, 20 * len(text)):
        return None  # Arrow keeps a slot for every key in every object
    documents = _parsed(pa.py_buffer(respelled.text))
    if documents is None or (is_array and (len(documents), documents.type.num_fields) != (1, 1)):
        return None
    records, depth = _below(documents, keys)
    return None if respelled.longest[depth:].max(initial=0) > LARGEST_RECORD else records


def _parsed(text: pa.Buffer) -> pa.StructArray | None:
    try:
        table = json.read_json(
            pa.BufferReader(text),
            json.ReadOptions(use_threads=False, block_size=len(text) + 1),
            json.ParseOptions(newlines_in_values=True),
        )
        table.validate(full=True)  # an escape may stand for half a character
        str(table.schema).encode()
    except (pa.ArrowException, UnicodeError):
        return None
    return table.to_struct_array().combine_chunks() if table.num_columns else None


def _below(values: pa.Array, keys: Sequence[str]) -> tuple[pa.StructArray | None, int]:
    """The objects under `keys`, taken out of any list on the way, and how deep they lie."""
    depth = 0
    for key in keys:
        if not isinstance(values, pa.StructArray) or values.type.get_field_index(f"s{key}") < 0:
            return None, depth
        values, depth = values.field(f"s{key}"), depth + 1
        if values.null_count:
            return None, depth
        if isinstance(values, pa.ListArray):
            values, depth = values.flatten(), depth + 1
    return values if isinstance(values, pa.StructArray) else None, depth
