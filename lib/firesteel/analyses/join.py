"""A join that checks its keys first, and says what became of the rows."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from pyspark.sql import DataFrame, Row

from firesteel.analyses.result import Result
from firesteel.errors import DataError, UsageError, require_choice
from firesteel.tables.join import SIDES, KeyCensus, Keyed, census, joined
from firesteel.tables.values import repeatable

logger = logging.getLogger(__name__)

How = Literal["inner", "left", "right", "full", "semi", "anti"]
Expect = Literal["many-to-one", "one-to-one", "one-to-many", "many-to-many"]

# A key is hot if its rows are many, and many times those of the average key.
_HOT_ROWS, _HOT_RATIO = 1_000, 10


def join(
    left: DataFrame,
    right: DataFrame,
    on: str | Sequence[str] | Mapping[str, str],
    how: How = "inner",
    *,
    expect: Expect | None = None,
    nulls_match: bool = False,
    suffix: str = "_right",
) -> Result:
    """Join on columns of the same name, or on a mapping from left names to right ones.

    Keys whose types could make unequal values match are refused. So are repeated keys, unless
    `expect` allows them: it is "many-to-one" for every join that could multiply rows. A key with a
    null or NaN matches nothing, unless `nulls_match`. Right columns whose names are taken get
    `suffix`. Unmatched, null and hot keys are in the result's metrics, findings and details.
    """
    require_choice("kind of join", how, How)
    expect = expect or ("many-to-many" if how in ("semi", "anti") else "many-to-one")
    require_choice("relationship to expect", expect, Expect)
    if not suffix:
        raise UsageError("The suffix is empty. Give one that tells the right columns apart.")
    keyed = Keyed.of(left, right, on, nulls_match)
    keyed = keyed._replace(tables=(repeatable(left), repeatable(right)))
    unique = [
        side for side, count in zip(SIDES, expect.split("-to-"), strict=True) if count == "one"
    ]
    found = census(keyed, unique)
    _require_unique(found, expect)

    hot = [key for key in found.hottest if _is_hot(key, found.totals)]
    findings = list(_findings(found, hot, how, nulls_match))
    for finding in findings:
        logger.warning("join: %s", finding)
    counts = [f"{side}_{what}" for what in ("rows", "unmatched", "nulls") for side in SIDES]
    lists = {f"{side}_unmatched": keys for side, keys in found.unmatched.items()} | {"hot": hot}
    return Result(
        job="join",
        metrics={"rows": _rows(found.totals, how)} | {name: found.totals[name] for name in counts},
        data=joined(keyed, how, suffix),
        findings=findings,
        details={
            name: [dict(zip(("key", *SIDES), key, strict=True)) for key in keys]
            for name, keys in lists.items()
        },
    )


def _require_unique(found: KeyCensus, expect: str) -> None:
    for side, keys in found.repeated.items():
        if keys:
            examples = ", ".join(f"{key.key!r} in {key[f'{side}s']:,} rows" for key in keys)
            raise DataError(
                f"The join is not {expect}: the {side} table repeats "
                f"{found.totals[f'{side}_repeated']:,} of its keys ({examples}), so rows would be "
                "multiplied. Remove the repeats with firesteel.keep_first, or set `expect`."
            )


def _rows(totals: dict[str, int], how: str) -> int:
    left, right = totals["left_unmatched"], totals["right_unmatched"]
    if how in ("semi", "anti"):
        return left if how == "anti" else totals["left_rows"] - left
    return totals["pairs"] + left * (how in ("left", "full")) + right * (how in ("right", "full"))


def _is_hot(key: Row, totals: dict[str, int]) -> bool:
    rows, others = key.lefts * key.rights, max(totals["left_keys"] - 1, 1)
    return rows >= max(_HOT_ROWS, _HOT_RATIO * (totals["pairs"] - rows) / others)


def _findings(found: KeyCensus, hot: list[Row], how: str, nulls_match: bool) -> Iterator[str]:
    """Rows of a lookup table that nothing refers to are usual, so only their count is given."""
    totals = found.totals
    reported = {"right": ["right"], "full": SIDES, "semi": [], "anti": []}.get(how, ["left"])
    for side in reported:
        if count := totals[f"{side}_unmatched"]:
            fate = "are left out" if how == "inner" else "get nulls"
            keys = ", ".join(repr(key.key) for key in found.unmatched[side])
            such = f" Their commonest keys: {keys}." if keys else ""
            rows = totals[f"{side}_rows"]
            yield f"{count:,} of {rows:,} {side} rows match nothing and {fate}.{such}"
    for side in SIDES:
        if (count := totals[f"{side}_nulls"]) and not nulls_match:
            yield f"The key is null in {count:,} of the {side} rows. nulls_match pairs those."
    for key in hot if how not in ("semi", "anti") else ():
        rows = key.lefts * key.rights
        yield f"The hot key {key.key!r} gives {rows:,} of the {_rows(totals, how):,} rows."
