"""The options of every reader. This module imports no Spark, so `--help` can use it."""

import json
import re
from contextlib import suppress
from datetime import date
from pathlib import PurePath
from typing import Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from firesteel.errors import UsageError, suggest

TYPE_NAMES = (
    *("string", "boolean", "tinyint", "smallint", "int", "bigint", "float", "double"),
    *("date", "timestamp", "timestamp_ntz"),
)
DECIMAL_TYPE = re.compile(r"decimal\(([1-9]|[12]\d|3[0-8]),(\d\d?)\)")

_TYPE_ALIASES = {"text": "string", "str": "string", "bool": "boolean", "long": "bigint"}
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


class ReadOptions(BaseModel):
    """How to read an input. Whatever is left out is worked out from the data."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    format: str | None = None
    """The input's format, such as csv or json, where its name and first bytes do not tell."""

    sep: str | None = None
    """The character between fields, or "tab", or "space" for any run of spaces."""

    quote: str | None = None
    """The character around quoted fields, or "none" if quotes are plain text."""

    escape: Literal["backslash", "none"] | None = None
    """Whether a backslash makes the separator or quote after it plain text."""

    header: bool | None = None
    """Whether the table's first row names the columns."""

    header_rows: int | None = Field(default=None, ge=1, le=30)
    """How many rows the header has, such as 2 with a row of units. Their cells are joined."""

    columns: tuple[str, ...] | None = None
    """Names for the columns of a file that has no header."""

    skip: int | None = Field(default=None, ge=0)
    """How many lines stand above the table."""

    footer: int | None = Field(default=None, ge=0)
    """How many lines, such as a row of totals, stand below the table. Blank ones do not count."""

    encoding: str | None = None
    """The text's encoding, such as cp1252 or utf-16, if it is not UTF-8."""

    types: dict[str, str] | None = None
    """Types for some columns, such as string, bigint, double, decimal(9,2), date or timestamp."""

    nulls: tuple[str, ...] | None = None
    """The texts that mean a missing value in every column, in place of the usual markers."""

    decimal: Literal[".", ","] | None = None
    """The decimal mark, which settles numbers such as 1,234."""

    date_order: Literal["dmy", "mdy"] | None = None
    """Day first or month first, which settles dates such as 01/02/2024."""

    records: str | None = Field(default=None, min_length=1)
    """The keys under which JSON holds its records, such as data.items."""

    row_tag: str | None = Field(default=None, min_length=1)
    """The XML element that is a row."""

    lists: tuple[str, ...] | None = None
    """XML elements that make a list even where they occur only once."""

    xsd: str | None = Field(default=None, min_length=1)
    """An XML schema that every row must follow."""

    sheet: str | None = Field(default=None, min_length=1)
    """The name of a workbook's sheet, if it is not the first."""

    sql_table: str | None = Field(default=None, min_length=1)
    """The table or view of a SQLite file or a JDBC database."""

    as_of: date | None = None
    """The day on which a syslog ends, which gives its lines a year. Else times stay text."""

    source_options: dict[str, str | int | float | bool] | None = Field(default=None, repr=False)
    """Options for a Spark data source, a catalog table or JDBC, such as versionAsOf=3."""

    token_env: str | None = Field(default=None, min_length=1)
    """The environment variable that holds a web API's token."""

    token_header: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_-]+$")
    """The header for that token, such as X-API-Key, if it is no bearer token."""

    next_page: str | None = Field(default=None, min_length=1)
    """The keys under which a web API gives the next page's link or cursor, such as meta.next."""

    page_param: str | None = Field(default=None, min_length=1)
    """The query parameter that takes a page's number, offset or cursor."""

    flatten: bool | None = None
    """Turn the fields of nested objects into columns, with names such as address.city."""

    on_bad_rows: Literal["fail", "reject"] | None = None
    """Stop at a bad row, which is the default, or set it aside with its text and the reason."""

    save_schema: str | None = Field(default=None, min_length=1)
    """A JSON file to save the columns and their types in."""

    schema_file: str | None = Field(default=None, min_length=1)
    """A saved schema, or an earlier output, whose columns and types the input must have."""

    on_drift: Literal["fail", "report"] | None = None
    """Stop if columns have come or gone since the schema, which is the default, or only say so."""

    per_input: dict[str, str] | None = None
    """Options for one of a job's inputs, as INPUT=OPTIONS, such as b.csv={sep: tab, skip: 2}."""

    @classmethod
    def of(cls, **options: Any) -> Self:
        """The same as the constructor, but a mistake raises a short `UsageError`."""
        for name in options:
            if name not in cls.model_fields:
                raise UsageError(f"There is no option {name!r}. {suggest(name, cls.model_fields)}")
        try:
            return cls(**options)
        except ValidationError as error:
            first = error.errors()[0]
            name, cause = str(first["loc"][0]), first["msg"].removeprefix("Value error, ")
            raise UsageError(f"{name}={options[name]!r}: {cause}") from None

    def given(self) -> list[str]:
        """The names of the options that were set."""
        return [name for name, value in self if value is not None]

    def for_input(self, source: str) -> "ReadOptions":
        """These options, overruled by those that were given for `source` alone."""
        shared = {name: getattr(self, name) for name in self.given() if name != "per_input"}
        return self.of(**shared | self.own_options(source))

    def own_options(self, source: str) -> dict[str, Any]:
        return _mapping((self.per_input or {}).get(source, "{}"))

    @field_validator("per_input", mode="before")
    @classmethod
    def _valid_options(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        texts = {
            key: one if isinstance(one, str) else json.dumps(one) for key, one in given.items()
        }
        for text in texts.values():
            cls.of(**_mapping(text))
        return texts

    @field_validator("save_schema", "schema_file", mode="before")
    @classmethod
    def _path_as_text(cls, path: Any) -> Any:
        return str(path) if isinstance(path, PurePath) else path

    @field_validator("sep")
    @classmethod
    def _one_separator(cls, sep: str | None) -> str | None:
        if sep is None:
            return None
        sep = _SEPARATOR_NAMES.get(sep, sep)
        if len(sep) != 1 or not sep.isascii() or sep in '\0\r\n"':
            raise ValueError('give one ASCII character, "tab" or "space"')
        return sep

    @field_validator("quote")
    @classmethod
    def _one_quote(cls, quote: str | None) -> str | None:
        if quote not in (None, '"', "'", "none"):
            raise ValueError('give a double quote, a single quote or "none"')
        return quote

    @field_validator("columns")
    @classmethod
    def _distinct_names(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if names and len({name.casefold() for name in names if name}) < len(names):
            raise ValueError("every column needs a name of its own")
        return names or None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "".encode("utf-8" if encoding is None else encoding)
        except LookupError:
            raise ValueError("give an encoding that Python knows, such as cp1252") from None
        return encoding

    @field_validator("types")
    @classmethod
    def _known_types(cls, types: dict[str, str] | None) -> dict[str, str] | None:
        return {name: _type_name(spelled) for name, spelled in types.items()} if types else None


def _mapping(text: str) -> dict[str, Any]:
    with suppress(yaml.YAMLError, RecursionError):
        if isinstance(options := yaml.load(text, yaml.BaseLoader), dict):
            return {name.replace("-", "_"): value for name, value in options.items()}
    raise ValueError(f"{text!r} is not a mapping of options, such as {{sep: tab, skip: 2}}")


def _type_name(spelled: str) -> str:
    name = spelled.lower().replace(" ", "")
    name = _TYPE_ALIASES.get(name, name)
    decimal = DECIMAL_TYPE.fullmatch(name)
    if name in TYPE_NAMES or (decimal and int(decimal[2]) <= int(decimal[1])):
        return name
    raise ValueError(f"{spelled!r} is not a type. {suggest(name, [*TYPE_NAMES, 'decimal(9,2)'])}")
