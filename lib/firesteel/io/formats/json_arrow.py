"""Well-formed JSON, parsed by Arrow. Whatever is in any way doubtful is left to `json_parser`."""

import pyarrow as pa
from pyarrow import json

from firesteel.io.parsing import LARGEST_RECORD

_MOST_PATHS = 2_000
_MOST_CELLS = 100_000_000


def tagged_records(text: bytes, separator: bytes, deepest: int) -> pa.StructArray | None:
    """The objects between which `separator` stands, in the form that `Tagged` describes."""
    from firesteel.kernels.json_tags import respell  # small inputs never wait for Numba

    respelled = respell(text, deepest, separator)
    if respelled is None or respelled.paths > _MOST_PATHS or respelled.longest > LARGEST_RECORD:
        return None
    if respelled.paths * text.count(b"{") > max(_MOST_CELLS, 20 * len(text)):
        return None  # Arrow keeps a slot for every key in every object
    return _parsed(pa.py_buffer(respelled.text))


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
