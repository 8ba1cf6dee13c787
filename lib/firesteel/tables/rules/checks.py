"""Rules for single rows as SQL, which is true for a pass, false for a failure, null if missing."""

from collections.abc import Iterator
from typing import NamedTuple

from py4j.protocol import Py4JJavaError
from pyspark.errors import IllegalArgumentException
from pyspark.sql import SparkSession
from pyspark.sql import types as T

from firesteel.engine.columns import quoted
from firesteel.errors import UsageError
from firesteel.tables.cast import converted
from firesteel.tables.queries.nulls import with_nulls_ignored
from firesteel.tables.rules.model import Rule
from firesteel.tables.values import present, text_sql, value_sql

_MOST_VALUES_NAMED = 6


class Check(NamedTuple):
    rule: Rule
    reason: str
    sql: str
    number: str | None = None
    """SQL for the number that a range is about."""
    converts: bool = False


class Subject(NamedTuple):
    """A column as it came, under a spare name, and as its `type` rule converts it."""

    raw: T.StructField
    typed: T.StructField


def column_checks(spark: SparkSession, rule: Rule, subject: Subject) -> Iterator[Check]:
    raw, typed = subject
    name, given = typed.name, present(raw)
    if rule.required:
        yield Check(rule, f"{name} is missing", f"{given} IS NOT NULL")
    if rule.type:
        fits = f"if({given} IS NULL, null, {quoted(name)} IS NOT NULL)"
        yield Check(rule, f"{name} is not {rule.type}", fits, converts=True)
    if rule.has("min", "max"):
        yield _range(rule, typed)
    if rule.pattern is not None:
        matches = f"string({given}) RLIKE {_whole(spark, rule.pattern)}"
        yield Check(rule, f"{name} does not match {rule.pattern}", matches)
    if rule.allowed is not None:
        yield _allowed(rule, [value for value in rule.allowed if value is not None], typed)


def condition_check(rule: Rule, condition: str) -> Check:
    # The line break ends any comment.
    return Check(rule, f"not true: {condition.strip()}", f"{with_nulls_ignored(condition)}\n")


def _range(rule: Rule, field: T.StructField) -> Check:
    bounds = {sign: text for sign, text in ((">=", rule.min), ("<=", rule.max)) if text is not None}
    compared, value = field, present(field)
    if isinstance(field.dataType, T.StringType):  # or else "9" would be above "10"
        compared = T.StructField(field.name, _kind_of_bounds(field.name, list(bounds.values())))
        value = converted(field, compared.dataType)
    within = " AND ".join(f"{value} {sign} {value_sql(b, compared)}" for sign, b in bounds.items())
    wording = {
        (">=",): f"is below {rule.min}",
        ("<=",): f"is above {rule.max}",
        (">=", "<="): f"is not from {rule.min} to {rule.max}",
    }[tuple(bounds)]
    return Check(
        rule,
        f"{field.name} {wording}",
        f"if({present(field)} IS NULL, null, ({within}) <=> true)",
        f"double({value})" if isinstance(compared.dataType, T.NumericType) else None,
    )


def _kind_of_bounds(name: str, bounds: list[str]) -> T.DataType:
    for kind in (T.DoubleType(), T.DateType(), T.TimestampType()):
        try:
            for bound in bounds:
                value_sql(bound, T.StructField(name, kind))
        except UsageError:
            continue
        return kind
    raise UsageError(f"The range of {name!r} needs numbers, or dates such as 2024-03-07.")


def _whole(spark: SparkSession, pattern: str) -> str:
    whole = rf"\A(?:{pattern})\z"
    try:
        for each in (pattern, whole):
            spark._jvm.java.util.regex.Pattern.compile(each)  # type: ignore[union-attr]
    except (IllegalArgumentException, Py4JJavaError) as error:
        cause = str(error).splitlines()[0]
        raise UsageError(f"{pattern!r} is not a regular expression: {cause}.") from None
    return text_sql(whole)


def _allowed(rule: Rule, values: list[str], field: T.StructField) -> Check:
    if not values:
        raise UsageError(f"`allowed` lists no value for {field.name!r}.")
    few = len(values) <= _MOST_VALUES_NAMED
    named = ", ".join(values) if few else f"the {len(values):,} allowed values"
    listed = ", ".join(value_sql(value, field) for value in values)
    return Check(rule, f"{field.name} is not one of {named}", f"{present(field)} IN ({listed})")
