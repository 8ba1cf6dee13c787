"""ALS's input: the checks on its columns, and the ratings on the executors."""

from functools import partial

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import IntegralType, NumericType

from firesteel.engine.blocks import Blocks
from firesteel.engine.budget import Budget
from firesteel.engine.columns import column, require_columns
from firesteel.engine.workspace import Workspace
from firesteel.errors import DataError, UsageError, require_rows
from firesteel.kernels import lanes, ratings
from firesteel.kernels.merging import summed

Names = tuple[str, str, str]  # of the user, item and rating columns

_COPIES_OF_FACTORS = 4  # as they arrive, and turned; the last round's, and the next
_LAYOUT_BYTES = 128 << 20
_INDEX_THEM = "Number them first, as with StringIndexer, or use firesteel.recommend."


class PackedRatings:
    """Ratings as blocks, from which any number of fits get their layouts."""

    def __init__(self, workspace: Workspace, df: DataFrame, names: Names):
        self.budget = workspace.budget
        to_block = partial(_to_ratings, names=names)
        self._blocks = workspace.pack(selected(df, names), to_block, note=_largest)
        require_rows(self._blocks.rows)
        self.largest = max(self._blocks.notes)
        merge = partial(_merge_within, budget=self.budget)
        self._tally = self._blocks.reduce(
            ratings.tally, merge=merge, returns=self.budget.bytes // 16
        )
        self.sizes = self._tally.users.nnz, self._tally.items.nnz
        self._layouts: dict[tuple[int, ...], Blocks] = {}

    @property
    def ids(self) -> list[np.ndarray]:
        """The users and the items, in the order of their factors."""
        return [ratings.ids(side) for side in self._tally]

    def layouts(self, *asked: int | None) -> Blocks:
        """Regrouped into as many blocks of users and of items as `asked`, or else as suit."""
        needed = layout_blocks(self._blocks.workspace, 2 * self._blocks.nbytes)
        counts = tuple(count or needed for count in asked)
        if counts not in self._layouts:
            sides = zip(self._tally, counts, strict=True)
            numberings = [ratings.numbering(*side, max(counts)) for side in sides]
            self._layouts[counts] = self._blocks.exchange(
                ratings.split, numberings, combine=ratings.combine, destinations=max(counts)
            )
        return self._layouts[counts]


def layout_blocks(workspace: Workspace, nbytes: int) -> int:
    """How many blocks suit layouts of this size: as many for each core."""
    needed = -(-nbytes // min(_LAYOUT_BYTES, workspace.budget.bytes))
    return needed + -needed % workspace.cores


def require_room(budget: Budget, rows: int, rank: int) -> None:
    """For the factors of `rows` users and items, in the driver and in each worker."""
    needed = _COPIES_OF_FACTORS * rows * 4 * (rank + -rank % lanes.STEP)
    budget.require(needed, f"the factors of {rows:,} users and items")


def selected(df: DataFrame, names: Names) -> DataFrame:
    user, item, rating = names
    return df.select(
        numbers(df, user, "user").alias("user"),
        numbers(df, item, "item").alias("item"),
        (numbers(df, rating, "rating") if rating else F.lit(1)).cast("float").alias("rating"),
    )


def numbers(df: DataFrame, name: str, role: str) -> Column:
    """The column in a type that holds its values as they are, for `checked_ids` to judge."""
    require_columns(df, [name], f"{role} column")
    kind = df.select(column(name)).schema[0].dataType
    if not isinstance(kind, NumericType):
        fix = "Cast it first." if role == "rating" else _INDEX_THEM
        raise UsageError(
            f"The {role} column {name!r} holds {kind.simpleString()}, not numbers. {fix}"
        )
    return column(name) if isinstance(kind, IntegralType) else column(name).cast("double")


def checked_ids(ids: pa.ChunkedArray, name: str, role: str) -> pa.ChunkedArray:
    if ids.null_count:
        raise DataError(f"The {role} column {name!r} has null ids. Drop those rows first.")
    try:
        return ids.cast(pa.int32())
    except pa.ArrowInvalid:
        raise DataError(
            f"The {role} column {name!r} has ids that are not whole numbers between "
            f"{-(2**31):,} and {2**31 - 1:,}. {_INDEX_THEM}"
        ) from None


def _to_ratings(table: pa.Table, names: Names) -> ratings.Ratings:
    users = ratings.coded(checked_ids(table["user"], names[0], "user"))
    items = ratings.coded(checked_ids(table["item"], names[1], "item"))
    values = table["rating"].to_numpy()
    if not np.isfinite(values).all():
        raise DataError(
            f"The rating column {names[2]!r} has NaN, null or infinite values. Drop those rows."
        )
    return ratings.Ratings((users, items), values)


def _largest(block: ratings.Ratings) -> float:
    return float(max(block.values.max(), -block.values.min()))


def _merge_within(left: ratings.Tally, right: ratings.Tally, budget: Budget) -> ratings.Tally:
    """Stops once no rank could fit, so that the ids themselves stay well within the budget."""
    merged = summed(left, right)
    require_room(budget, merged.users.nnz + merged.items.nnz, rank=1)
    return merged
