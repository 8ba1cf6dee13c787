"""Every kind of input and output. Functions are named, not imported, so each loads on first use."""

from collections.abc import Callable
from typing import NamedTuple

from firesteel.io.options import ReadOptions


class Format(NamedTuple):
    """A kind of file. `reader` takes `(Inputs, ReadOptions)` and returns a `Source`.

    `names` serve both as file endings and as values of the option `format`. `starts` are the first
    bytes by which a file is known whose name says nothing.
    """

    names: tuple[str, ...]
    reader: str
    options: tuple[str, ...] = ()
    starts: tuple[bytes, ...] = ()


class Origin(NamedTuple):
    """An input that is no set of files. `reader` takes `(location, ReadOptions)`."""

    name: str
    claims: Callable[[str, ReadOptions], bool]
    reader: str
    options: tuple[str, ...] = ()


class Destination(NamedTuple):
    """An output that is no folder of files. It `claims` by location and format.

    `writer` takes `(df, location, format, partition_by)`, and `options` by keyword.
    """

    claims: Callable[[str, str | None], bool]
    writer: str
    options: tuple[str, ...] = ()


# These apply to every input.
COMMON_OPTIONS = ("format", "on_bad_rows", "flatten", "schema_file", "save_schema", "on_drift")
TEXT_OPTIONS = ("encoding", "types", "nulls", "date_order")
TABLE_OPTIONS = ("header", "header_rows", "columns", "skip", "footer", "decimal")

FORMATS = (
    Format(
        ("csv", "tsv"),
        "firesteel.io.formats.delimited:read_delimited",
        (*TEXT_OPTIONS, *TABLE_OPTIONS, "sep", "quote", "escape"),
    ),
    Format(
        ("json", "jsonl", "ndjson", "geojson"),
        "firesteel.io.formats.json_records:read_json",
        (*TEXT_OPTIONS, "records"),
        starts=(b"{", b"[{"),
    ),
    Format(("parquet", "pq"), "firesteel.io.formats.parquet:read_parquet", starts=(b"PAR1",)),
)

ORIGINS: tuple[Origin, ...] = ()

DESTINATIONS: tuple[Destination, ...] = ()
