"""Faults that Spark would run without a word, found in a query's analysed plan."""

from collections.abc import Iterator
from typing import Any

from pyspark import SparkContext
from pyspark.sql import DataFrame
from pyspark.sql import types as T

from firesteel.errors import UsageError
from firesteel.tables.values import common_type

_SET_OPERATIONS = ("Union", "Except", "Intersect")
_EQUALITIES = ("EqualTo", "EqualNullSafe")


def refuse_hazards(result: DataFrame) -> None:
    pairs: list[list[Any]] = []
    for node in _nodes(result._jdf.queryExecution().analyzed()):
        if (name := node.nodeName()) in _SET_OPERATIONS:
            _require_aligned(name.upper(), node)
        elif name == "Join" and node.condition().isDefined():
            pairs += _key_pairs(node.condition().get(), across_tables=True)
        elif name == "Filter":
            pairs += _key_pairs(node.condition(), node.child().nodeName() == "Join")
    for pair in pairs:
        _require_exact(pair)


def _each(sequence: Any) -> list[Any]:
    return [sequence.apply(at) for at in range(sequence.size())]


def _nodes(plan: Any) -> Iterator[Any]:
    """The query's own steps. A view is somebody else's query."""
    waiting = [plan]
    while waiting:
        if (node := waiting.pop()).nodeName() != "View":
            yield node
            waiting += _each(node.children()) + _each(node.subqueries())


def _require_aligned(operation: str, node: Any) -> None:
    first, *others = (
        [name.lower() for name in child.schema().fieldNames()] for child in _each(node.children())
    )
    for names in others:
        if names != first and sorted(names) == sorted(first):
            one, other = next(pair for pair in zip(first, names, strict=True) if len(set(pair)) > 1)
            raise UsageError(
                f"{operation} goes by position, and would put {other!r} under {one!r}. List the "
                f"columns in one order, or if that is meant, write {other} AS {one}."
            )


def _key_pairs(condition: Any, across_tables: bool) -> Iterator[list[Any]]:
    """The expressions that `condition` matches rows by."""
    waiting = [condition]
    while waiting:
        name = (node := waiting.pop()).nodeName()
        if name in ("And", "Or", "Not"):
            waiting += _each(node.children())
        elif name in _EQUALITIES and (across_tables or "outer(" in node.toString()):
            yield _each(node.children())
        elif name == "InSubquery" and (listed := node.query().plan()).nodeName() == "Project":
            yield from map(
                list, zip(_each(node.values()), _each(listed.projectList()), strict=False)
            )


def _require_exact(pair: list[Any]) -> None:
    one, other = map(_as_written, pair)
    if one.foldable() or other.foldable():
        return
    kinds = [T._parse_datatype_json_string(each.dataType().json()) for each in (one, other)]
    if common_type(*kinds) is None and any(isinstance(kind, T.NumericType) for kind in kinds):
        raise UsageError(
            f"The query matches {one.sql()} ({kinds[0].simpleString()}) with {other.sql()} "
            f"({kinds[1].simpleString()}), so unequal keys could match, such as '007' and 7. "
            "CAST one to the other's type, or read both as the same type."
        )


def _as_written(expression: Any) -> Any:
    """Without a cast that Spark added. Only the user's own carry the tag."""
    if expression.nodeName() == "Alias":
        expression = expression.child()
    if expression.nodeName() != "Cast":
        return expression
    catalyst = SparkContext._jvm.org.apache.spark.sql.catalyst  # type: ignore[union-attr]
    by_user = expression.getTagValue(catalyst.expressions.Cast.USER_SPECIFIED_CAST()).isDefined()
    return expression if by_user else expression.child()
