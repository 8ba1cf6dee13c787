"""The shapes of the details of `fs.validate` and of the `etl` job."""

from typing import NotRequired, TypedDict


class RowCheck(TypedDict):
    check: str
    action: str
    passed: int
    failed: int
    missing: int
    min: NotRequired[float | None]
    max: NotRequired[float | None]
    mean: NotRequired[float | None]


class TableCheck(TypedDict):
    check: str
    fault: str | None


class Change(TypedDict):
    """A cleaning step, and the rows that it touched."""

    column: str
    step: str
    rows: int


class EtlDetails(TypedDict, total=False):
    checks: list[RowCheck]
    table_checks: list[TableCheck]
    changes: list[Change]
