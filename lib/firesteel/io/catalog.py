"""Every kind of input and output. Functions are named, not imported, so each loads on first use."""

from collections.abc import Callable
from typing import NamedTuple

from firesteel.io import addresses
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


# These apply to every input. A reader that lists `types` itself applies them; else they are casts.
COMMON_OPTIONS = (
    "format",
    "types",
    "on_bad_rows",
    "flatten",
    "schema_file",
    "save_schema",
    "on_drift",
)
TEXT_OPTIONS = ("encoding", "types", "nulls", "date_order")
TABLE_OPTIONS = ("header", "header_rows", "columns", "skip", "footer", "decimal")
_API_OPTIONS = ("token_env", "token_header", "next_page", "page_param")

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
    Format(("orc",), "firesteel.io.formats.orc:read_orc"),
    Format(
        addresses.SQLITE_ENDINGS,
        "firesteel.io.formats.sqlite:read_sqlite",
        ("sql_table",),
        starts=(b"SQLite format 3",),
    ),
    Format(
        ("xml",),
        "firesteel.io.formats.xml_records:read_xml",
        (*TEXT_OPTIONS, "decimal", "row_tag", "lists", "xsd"),
        starts=(b"<?xml",),
    ),
    Format(
        addresses.WORKBOOK_ENDINGS,
        "firesteel.io.formats.workbook:read_workbook",
        (*TABLE_OPTIONS, "types", "nulls", "date_order", "sheet"),
    ),
    Format(
        ("log", "syslog", "access-log", "error-log"),
        "firesteel.io.formats.logs:read_log",
        ("encoding", "types", "nulls", "as_of"),
    ),
)

# Data sources whose folders have a log, which alone says what the table holds.
LAKES = ("delta", "iceberg", "hudi")


def _is_for_data_source(location: str, options: ReadOptions) -> bool:
    if location.lower().startswith(addresses.SOURCE):
        return True
    if options.format:
        return all(options.format not in format.names for format in FORMATS)
    return _is_lake(location, None)


def _is_lake(location: str, format: str | None) -> bool:
    from firesteel.io.inputs import lake_at  # needs Spark

    return format in LAKES or (format is None and lake_at(location) is not None)


def _is_sqlite(location: str, format: str | None) -> bool:
    ending = addresses.split_part(location)[0].rpartition(".")[2].lower()
    return (format or ending) in addresses.SQLITE_ENDINGS


def _starting(prefix: str | tuple[str, ...]) -> Callable[[str, object], bool]:
    return lambda location, _: location.lower().startswith(prefix)


ORIGINS = (
    Origin(
        "a catalog table",
        _starting(addresses.TABLE),
        "firesteel.io.external.catalog_tables:read_table",
        ("source_options",),
    ),
    Origin(
        "a database",
        _starting(addresses.JDBC),
        "firesteel.io.external.jdbc:read_jdbc",
        ("sql_table", "source_options"),
    ),
    Origin(
        "a web API",
        _starting(addresses.HTTP),
        "firesteel.io.external.web_api:read_api",
        ("types", "nulls", "date_order", "records", *_API_OPTIONS),
    ),
    Origin(
        "a Spark data source",
        _is_for_data_source,
        "firesteel.io.external.sources:read_data_source",
        ("source_options",),
    ),
)

DESTINATIONS = (
    Destination(
        _starting(addresses.TABLE),
        "firesteel.io.external.catalog_tables:write_table",
        ("replace_all", "source_options"),
    ),
    Destination(
        _starting(addresses.JDBC),
        "firesteel.io.external.jdbc:write_jdbc",
        ("sql_table", "source_options"),
    ),
    Destination(
        _starting(addresses.SOURCE),
        "firesteel.io.external.sources:write_data_source",
        ("replace_all", "source_options"),
    ),
    Destination(_starting(addresses.HTTP), "firesteel.io.external.web_api:refuse_to_write"),
    Destination(
        _is_sqlite,
        "firesteel.io.formats.sqlite_writer:write_sqlite",
        ("replace_all", "sql_table", "one_file"),
    ),
    Destination(
        _is_lake, "firesteel.io.external.sources:write_lake", ("replace_all", "source_options")
    ),
)
