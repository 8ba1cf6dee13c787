"""Joining on keys, and what can be known about the keys beforehand."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F
from pyspark.sql import types as T

from firesteel.engine.columns import quoted, unused_name
from firesteel.engine.passes import cached
from firesteel.errors import UsageError
from firesteel.tables.values import common_type, fields_of, names_of, without_nan

SIDES = ("left", "right")
_COUNT = {"left": "lefts", "right": "rights"}  # LEFT and RIGHT are words of SQL
_EXAMPLES = 5


def require_comparable(one: T.StructField, other: T.StructField) -> None:
    if isinstance(one.dataType, T.MapType) or common_type(one.dataType, other.dataType) is None:
        raise UsageError(
            f"The key {one.name!r} is {one.dataType.simpleString()}, but {other.name!r} in the "
            f"other table is {other.dataType.simpleString()}, so unequal keys could match, such as "
            "'007' and 7. Give them one type, with firesteel.cast or the reader's `types`."
        )


class Keyed(NamedTuple):
    """Two tables, and the key of each."""

    tables: tuple[DataFrame, DataFrame]
    keys: tuple[list[T.StructField], list[T.StructField]]
    nulls_match: bool

    @classmethod
    def of(
        cls,
        left: DataFrame,
        right: DataFrame,
        on: str | Sequence[str] | Mapping[str, str],
        nulls_match: bool,
    ) -> "Keyed":
        pairs = dict(on) if isinstance(on, Mapping) else {name: name for name in names_of(on)}
        if not pairs or len(set(pairs.values())) < len(pairs):
            raise UsageError("`on` must name one or more columns, and each of them once.")
        keys = fields_of(left, pairs, "left key"), fields_of(right, pairs.values(), "right key")
        for one, other in zip(*keys, strict=True):
            require_comparable(one, other)
        return cls((left, right), keys, nulls_match)

    def key_sql(self, fields: Sequence[T.StructField]) -> list[str]:
        """For the key of either side, in the type that the two share."""
        kinds = [common_type(a.dataType, b.dataType) for a, b in zip(*self.keys, strict=True)]
        return [
            f"cast({without_nan(field)} AS {kind.simpleString()})"
            if isinstance(kind, T.NumericType)
            else quoted(field.name)
            for field, kind in zip(fields, kinds, strict=True)
        ]


class KeyCensus(NamedTuple):
    """`totals` has `rows`, `nulls`, `unmatched`, `repeated` and `keys` for each side, and `pairs`.

    The lists hold rows of `key`, `lefts` and `rights`, the last two being counts of rows.
    """

    totals: dict[str, int]
    hottest: list[Row]
    unmatched: dict[str, list[Row]]
    repeated: dict[str, list[Row]]


def census(keyed: Keyed, unique: Sequence[str]) -> KeyCensus:
    """Count both tables' rows by key, reading only the keys. `unique` sides get `repeated`."""
    with cached(_rows_by_key(keyed)) as counts:
        sums = {"pairs": "if(usable, lefts * rights, 0)"}
        for side, other in (SIDES, SIDES[::-1]):
            mine, theirs = _COUNT[side], _COUNT[other]
            sums |= {
                f"{side}_rows": mine,
                f"{side}_nulls": f"if(has_null, {mine}, 0)",
                f"{side}_unmatched": f"if(usable AND {theirs} > 0, 0, {mine})",
                f"{side}_repeated": f"int(usable AND {mine} > 1)",
                f"{side}_keys": f"int(usable AND {mine} > 0)",
            }
        [found] = counts.selectExpr(*(f"nvl(sum({sql}), 0)" for sql in sums.values())).collect()
        totals = dict(zip(sums, found, strict=True))

        def top(where: str, by: str, any_there: int) -> list[Row]:
            chosen = counts.where(f"usable AND {where}").orderBy(F.expr(by).desc(), "key")
            return chosen.select("key", *_COUNT.values()).take(_EXAMPLES) if any_there else []

        return KeyCensus(
            totals,
            top("lefts * rights > 1", "lefts * rights", totals["pairs"]),
            {
                s: top(f"{_COUNT[o]} = 0", _COUNT[s], totals[f"{s}_unmatched"])
                for s, o in (SIDES, SIDES[::-1])
            },
            {s: top(f"{_COUNT[s]} > 1", _COUNT[s], totals[f"{s}_repeated"]) for s in unique},
        )


def _rows_by_key(keyed: Keyed) -> DataFrame:
    names = [f"key{at}" for at in range(len(keyed.keys[0]))]
    left, right = (
        table.selectExpr(*keyed.key_sql(key), str(side == "left")).toDF(*names, "is_left")
        for side, table, key in zip(SIDES, keyed.tables, keyed.keys, strict=True)
    )
    counts = left.union(right).groupBy(names)
    has_null = " OR ".join(f"{name} IS NULL" for name in names)
    texts = ", ".join(f"nvl(string({name}), 'null')" for name in names)
    return counts.agg(F.count_if("is_left").alias("lefts"), F.count("*").alias("total")).selectExpr(
        f"substr(concat_ws(', ', {texts}), 1, 80) AS key",
        "lefts",
        "total - lefts AS rights",
        f"{has_null} AS has_null",
        f"{keyed.nulls_match} OR NOT ({has_null}) AS usable",
    )


def joined(keyed: Keyed, how: str, suffix: str) -> DataFrame:
    """The left table's columns, then the right's. A key of one name in both appears once."""
    left, right = keyed.tables
    # Fresh names also let a table be joined to itself, or to something made from it.
    spare = [
        {name: f"{side}{at}" for at, name in enumerate(table.columns)}
        for side, table in zip(SIDES, keyed.tables, strict=True)
    ]
    one, other = (
        keyed.key_sql([T.StructField(names[field.name], field.dataType) for field in key])
        for names, key in zip(spare, keyed.keys, strict=True)
    )
    equal = "<=>" if keyed.nulls_match else "="
    condition = " AND ".join(f"{a} {equal} {b}" for a, b in zip(one, other, strict=True))
    rows = left.toDF(*spare[0].values()).join(
        right.toDF(*spare[1].values()), F.expr(condition), how
    )

    columns, extra = spare[0], {} if how in ("semi", "anti") else spare[1]
    for mine, theirs, *values in zip(*keyed.keys, one, other, strict=True):
        if extra and mine.name == theirs.name:
            del extra[theirs.name]
            if how in ("right", "full"):
                columns[mine.name] = f"coalesce({', '.join(values)})"
    taken = {name.casefold() for name in columns}
    for name, value in extra.items():
        clashes = name.casefold() in taken
        columns[unused_name(name + suffix, [*columns, *extra]) if clashes else name] = value
    return rows.selectExpr(*(f"{value} AS {quoted(name)}" for name, value in columns.items()))
