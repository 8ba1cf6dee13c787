"""Applying all the rules to a table together."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame
from pyspark.sql import types as T

from firesteel.engine.columns import quoted
from firesteel.engine.failures import spark_cause
from firesteel.errors import UsageError
from firesteel.tables.cast import converted, parse_type
from firesteel.tables.rules import counting, keyed
from firesteel.tables.rules.checks import Check, Subject, column_checks, condition_check
from firesteel.tables.rules.model import Rule
from firesteel.tables.rules.totals import Total, totals
from firesteel.tables.values import fields_of, repeatable, spare_prefix, text_sql, without_nan

# Gives the name and the rows of what a rule refers to.
Tables = Callable[[Any], tuple[str, DataFrame]]


class Inspection:
    """The rows with the outcome of every check beside them.

    Each column is there twice: untouched under a spare name, and under its own name as the rules
    see it, which is in the type that they ask for and with null in place of NaN.
    """

    def __init__(self, df: DataFrame, rules: Sequence[Rule], tables: Tables):
        self._spare = spare_prefix(df.columns)
        self._subjects = _subjects(df, rules, self._spare)
        raws = [subject.raw.name for subject in self._subjects.values()]
        seen = map(_seen, self._subjects.values())
        self._rows = self._view = repeatable(df).toDF(*raws).selectExpr(*raws, *seen)

        # Every mistake in the rules is found before any rows are read.
        plans = []
        for number, rule in enumerate(rules, 1):
            with _blaming(number):
                plans.append((rule, *self._planned(rule, tables)))
        self._totals = [total for *_, of_table in plans for total in of_table]
        self._checks: dict[str, Check] = {}
        for rule, checks, by_key, _ in plans:
            for check in checks:
                self._checks[self._next_name()] = check
            for reason, offenders in by_key:
                self._rows, sql = keyed.marked(self._rows, offenders, f"{self._next_name()}key")
                self._checks[self._next_name()] = Check(rule, reason, sql)
        outcomes = [f"({check.sql}) AS {name}" for name, check in self._checks.items()]
        self._rows = self._rows.selectExpr("*", *outcomes)

    def count(self) -> counting.Counts:
        return counting.count(self._rows, self._checks, self._totals, self._is_rejected())

    def passed(self, any_rejected: bool) -> DataFrame:
        rows = self._rows.where(f"NOT ({self._is_rejected()})") if any_rejected else self._view
        return rows.selectExpr(
            *(
                f"{raw.name if raw.dataType == typed.dataType else quoted(name)} AS {quoted(name)}"
                for name, (raw, typed) in self._subjects.items()
            )
        )

    def rejected(self, reasons: str) -> DataFrame:
        """The rows as they came, and the column `reasons`."""
        each = [
            f"if(NOT {name}, {text_sql(check.rule.name or check.reason)}, null)"
            for check, name in self._rejecting()
        ]
        listed = f"array_distinct(array_compact(array({', '.join(each or ['string(null)'])})))"
        columns = [f"{raw.name} AS {quoted(name)}" for name, (raw, _) in self._subjects.items()]
        return self._rows.where(self._is_rejected()).selectExpr(
            *columns, f"{listed} AS {quoted(reasons)}"
        )

    def _next_name(self) -> str:
        return f"{self._spare}check{len(self._checks)}"

    def _rejecting(self) -> list[tuple[Check, str]]:
        return [(c, name) for name, c in self._checks.items() if c.rule.action == "reject"]

    def _is_rejected(self) -> str:
        names = [name for _, name in self._rejecting()]  # a chain of ORs would nest too deeply
        return f"NOT least(true, true, {', '.join(names)})" if names else "false"

    def _planned(
        self, rule: Rule, tables: Tables
    ) -> tuple[list[Check], list[tuple[str, keyed.Offenders]], list[Total]]:
        view, subjects = self._view, [self._subjects[name] for name in rule.column]
        checks = [
            check for one in subjects for check in column_checks(view.sparkSession, rule, one)
        ]
        if rule.condition is not None:
            checks.append(condition_check(rule, rule.condition))
            view.where(checks[-1].sql)  # refuses what is not a condition on one row
        fields = [self._subjects[name].typed for name in rule.column or sorted(self._subjects)]
        key, by_key = " + ".join(rule.column), []
        if rule.unique:
            by_key.append((f"{key} is not unique", keyed.repeated(view, fields)))
        if rule.references is not None:
            where, table = tables(rule.references)
            offenders = keyed.unknown(view, fields, table, rule.to or rule.column)
            by_key.append((f"{key} is not in {where}", offenders))
        return checks, by_key, list(totals(rule, fields))


def _subjects(df: DataFrame, rules: Sequence[Rule], spare: str) -> dict[str, Subject]:
    kinds: dict[str, T.DataType] = {}
    present = set(df.columns)
    for number, rule in enumerate(rules, 1):
        with _blaming(number):
            if not present.issuperset(rule.column):
                fields_of(df, rule.column, "column")
            for name in rule.column:
                if rule.type and kinds.setdefault(name, parse_type(rule.type)) != parse_type(
                    rule.type
                ):
                    raise UsageError(f"An earlier rule gives {name!r} another type.")
    return {
        field.name: Subject(
            T.StructField(f"{spare}{at}", field.dataType),
            T.StructField(field.name, kinds.get(field.name, field.dataType)),
        )
        for at, field in enumerate(df.schema)
    }


def _seen(subject: Subject) -> str:
    raw, typed = subject
    value = without_nan(raw) if raw.dataType == typed.dataType else converted(raw, typed.dataType)
    return f"{value} AS {quoted(typed.name)}"


@contextmanager
def _blaming(number: int) -> Iterator[None]:
    try:
        yield
    except (AnalysisException, UsageError) as error:
        raise UsageError(f"Rule {number}: {spark_cause(error)}") from None
