from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, Field

import firesteel as fs
from firesteel.analyses.result import Result
from firesteel.errors import UsageError
from firesteel.jobs.inputs import Inputs
from firesteel.jobs.options import Input, Name, Names, Tables
from firesteel.tables.rules.files import load_rules, rules_yaml
from firesteel.tables.rules.model import Limit, Rules

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

SUGGESTED_RULES = "rules.yaml"


@dataclass(frozen=True, kw_only=True)
class Converted(Result):
    """A result that says how its table is to be written."""

    format: str
    partition_by: Names
    keep_formulas: bool
    file: str | None
    deliver: Callable[["DataFrame"], None] | None = None
    """Writes the table to a place outside the job's folder, once all else has succeeded."""
    texts: dict[str, str] = field(default_factory=dict)
    """Small files for the job's folder, by name."""


def _sound_rules(path: str) -> str:
    try:
        load_rules(path)
    except UsageError as error:
        raise ValueError(str(error).removeprefix(path).lstrip(",: ")) from None
    return path


def _with_values(fill: dict[str, str]) -> dict[str, str]:
    if bare := [name for name, value in fill.items() if name == value]:
        raise ValueError(f"say what to fill it with, as in {bare[0]}=median")
    return fill


def etl(
    inputs: Inputs,
    input: Input,
    *,
    format: Literal["parquet", "csv", "jsonl", "orc", "sqlite", "delta"] = "parquet",
    partition_by: Names = (),
    keep_formulas: bool = False,
    file: Name | None = None,
    to: Name | None = None,
    to_format: Name | None = None,
    to_options: dict[str, str | int | float | bool] = {},  # noqa: B006
    replace_all: bool = False,
    unique: Names = (),
    order: Names = (),
    rules: Annotated[Name, AfterValidator(_sound_rules)] | None = None,
    table: Tables = {},  # noqa: B006
    max_rejected: Limit | None = None,
    fill: Annotated[dict[str, str], AfterValidator(_with_values)] = {},  # noqa: B006
    outliers: Names = (),
    outlier_method: Literal["iqr", "mad", "zscore"] | None = None,
    outlier_limit: Annotated[float, Field(gt=0)] | None = None,
    by: Names = (),
    suggest_rules: bool = False,
) -> Result:
    """Read raw files, work out their layout and types, check and clean them, and write a table.

    Args:
        format: The format of the output.
        partition_by: A column whose values each get a folder of the output.
        keep_formulas: In CSV, put no apostrophe before text that a spreadsheet would run.
        file: Write the table as one file of this name in `data/`.
        to: Write the table here too: `table:db.name`, a JDBC address, `source:NAME` or a path.
        to_format: The format or Spark data source for `to`.
        to_options: An option of the data source for `to`, as NAME=VALUE.
        replace_all: In `to`, also replace other partitions, or another program's SQLite table.
        unique: A column of a key. Its first row in `order` stays, and the rest are set aside.
        order: A column to order rows by, as NAME or "NAME desc", for `unique` and `fill`.
        rules: A YAML file of rules. Rows that break them go to `rejects/`, with the reasons.
        table: A table that the rules refer to by name, as NAME=PATH.
        max_rejected: Fail if more rows than this are unreadable or break a rule, as 10 or 2%.
        fill: What to put in a column's gaps, as NAME=VALUE. The value is a constant, or `mean`,
            `median`, `mode`, `previous` or `next`.
        outliers: A column whose outliers are flagged in a new column, NAME_outlier.
        outlier_method: How outliers are found. Without this, `iqr`.
        outlier_limit: How many spreads away an outlier is. Without this, 1.5, 3.5 or 3.
        by: A column of groups, within which gaps are filled and outliers found.
        suggest_rules: Write rules that the rows pass to `rules.yaml`, to edit and reuse.
    """
    from firesteel.analyses import clean
    from firesteel.tables.cleaning.fill import METHODS

    book = load_rules(rules) if rules else Rules(rules=())
    in_order = not {"previous", "next"}.isdisjoint(fill.values())
    referred = {rule.references for rule in book.rules if isinstance(rule.references, str)}
    _require_needed("order", order, unique or in_order, "`unique`, or a `fill` by previous or next")
    _require_needed("by", by, fill or outliers, "`fill` or `outliers`")
    _require_needed("outlier_method", outlier_method, outliers, "`outliers`")
    _require_needed("outlier_limit", outlier_limit, outliers, "`outliers`")
    _require_needed("table", table, referred.issuperset(table), "a rule that `references` its name")
    given = {"format": to_format, "source_options": to_options, "replace_all": replace_all}
    delivery: dict[str, Any] = {key: value for key, value in given.items() if value}
    _require_needed("to_format`, `to_options` or `replace_all", delivery, to, "`to`")

    data = inputs.table(input)
    rows, unreadable = inputs.record[0]["rows"], inputs.rejected
    counts = {"rows": data.count() if rows is None else rows, "rejected": unreadable}
    done = Result(job="etl", metrics=dict(counts), data=data)
    if unique:
        done = clean.with_one_row_a_key(done, unique, order, book)
    if rules or max_rejected:
        tables = {name: inputs.table(source) for name, source in table.items()}
        book = Rules(rules=book.rules, max_rejected=max_rejected or book.max_rejected)
        done = clean.with_rules_applied(done, book, tables, unreadable)
    # Rules see the rows before they are filled and flagged.
    texts = {SUGGESTED_RULES: rules_yaml(fs.suggest_rules(done.data))} if suggest_rules else {}
    if fill:
        grouping = by if not outliers or not set(METHODS).isdisjoint(fill.values()) else ()
        done = clean.with_gaps_filled(done, fill, grouping, order if in_order else ())
    if outliers:
        done = clean.with_outliers_flagged(
            done, outliers, outlier_method or "iqr", outlier_limit, by
        )
    return Converted(
        job="etl",
        metrics=done.metrics | {"columns": len(done.data.columns)},
        data=done.data,
        rejects=done.rejects,
        findings=done.findings,
        details=done.details,
        texts=texts,
        file=file or ("data.sqlite" if format == "sqlite" else None),
        deliver=partial(fs.write, path=to, partition_by=partition_by, **delivery) if to else None,
        format=format,
        partition_by=partition_by,
        keep_formulas=keep_formulas,
    )


def _require_needed(option: str, given: object, is_used: object, use: str) -> None:
    if given and not is_used:
        raise UsageError(f"`{option}` has no effect here. It goes with {use}.")
