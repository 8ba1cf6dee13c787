"""Applying all the rules to a table together."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame
from pyspark.sql import types as T

from firesteel.engine.columns import quoted
from firesteel.engine.failures import data_faults_explained, spark_cause
from firesteel.errors import UsageError
from firesteel.tables.cast import converted, parse_type
from firesteel.tables.rules import keyed
from firesteel.tables.rules.checks import Check, Subject, column_checks, condition_check
from firesteel.tables.rules.model import Rule
from firesteel.tables.rules.totals import Total, totals
from firesteel.tables.values import fields_of, repeatable, spare_prefix, text_sql, without_nan

# Gives the name and the rows of what a rule refers to.
Tables = Callable[[Any], tuple[str, DataFrame]]


class Tally(NamedTuple):
    check: Check
    passed: int
    failed: int
    observed: Sequence[float | None] | None  # least, greatest and mean


class Counts(NamedTuple):
    rows: int
    rejected: int
    tallies: list[Tally]
    faults: list[tuple[Total, str | None]]


class Inspection:
    """The rows with the outcome of every check beside them.

    Each column is there twice: untouched under a spare name, and under its own name as the rules
    see it, which is in the type that they ask for and with null in place of NaN.
    """

    def __init__(self, df: DataFrame, rules: Sequence[Rule], tables: Tables):
        self._spare = spare_prefix(df.columns)
        self._subjects = _subjects(df, rules, self._spare)
        raws = [subject.raw.name for subject in self._subjects.values()]
        self._view = (
            repeatable(df).toDF(*raws).selectExpr(*raws, *map(_seen, self._subjects.values()))
        )
        self._checks: list[Check] = []
        self._totals: list[Total] = []
        self._keyed: list[tuple[Rule, str, keyed.Offenders]] = []
        for number, rule in enumerate(rules, 1):
            with _blaming(number):
                self._plan(rule, tables)
        self._rows = self._view
        for at, (rule, reason, offenders) in enumerate(self._keyed):
            self._rows, sql = keyed.marked(self._rows, offenders, f"{self._spare}key{at}")
            self._checks.append(Check(rule, reason, sql))
        self._checks.sort(key=lambda check: [check.rule is rule for rule in rules].index(True))
        self._names = [f"{self._spare}check{at}" for at in range(len(self._checks))]
        outcomes = [
            f"({c.sql}) AS {name}" for c, name in zip(self._checks, self._names, strict=True)
        ]
        self._rows = self._rows.selectExpr("*", *outcomes)

    def count(self) -> Counts:
        """One pass over the rows, however many rules there are."""
        sums = ["count(*)", f"count_if({self._is_rejected()})", *(one.sql for one in self._totals)]
        for check, name in zip(self._checks, self._names, strict=True):
            x = check.number
            observed = f"array(min({x}), max({x}), avg({x}))" if x else "null"
            sums += [f"count({name})", f"count_if({name})", observed]
        with data_faults_explained():
            [(rows, rejected, *found)] = self._rows.selectExpr(*sums).collect()
        faults = [(one, one.fault(value)) for one, value in zip(self._totals, found, strict=False)]
        found = found[len(faults) :]
        figures = zip(self._checks, found[::3], found[1::3], found[2::3], strict=True)
        tallies = [Tally(check, good, known - good, seen) for check, known, good, seen in figures]
        return Counts(rows, rejected, tallies, faults)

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

    def _rejecting(self) -> list[tuple[Check, str]]:
        pairs = zip(self._checks, self._names, strict=True)
        return [(check, name) for check, name in pairs if check.rule.action == "reject"]

    def _is_rejected(self) -> str:
        names = [name for _, name in self._rejecting()]  # a chain of ORs would nest too deeply
        return f"NOT least(true, true, {', '.join(names)})" if names else "false"

    def _plan(self, rule: Rule, tables: Tables) -> None:
        for name in rule.column:
            self._checks += column_checks(self._view.sparkSession, rule, self._subjects[name])
        if rule.condition is not None:
            self._checks.append(condition_check(rule, rule.condition))
            self._view.where(self._checks[-1].sql)  # refuses what is not a condition on one row
        fields = [self._subjects[name].typed for name in rule.column or sorted(self._subjects)]
        self._totals += totals(rule, fields)
        key = " + ".join(rule.column)
        if rule.unique:
            self._keyed.append((rule, f"{key} is not unique", keyed.repeated(self._view, fields)))
        if rule.references is not None:
            where, table = tables(rule.references)
            offenders = keyed.unknown(self._view, fields, table, rule.to or rule.column)
            self._keyed.append((rule, f"{key} is not in {where}", offenders))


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
