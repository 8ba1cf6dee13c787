"""A fitted recommender, in the user's own columns and on disk."""

from dataclasses import dataclass
from typing import Any, Self

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from firesteel.analyses.features.sources import Source, require_sources
from firesteel.analyses.fitted import FittedModel
from firesteel.analyses.options import TOP
from firesteel.analyses.ratings.columns import key
from firesteel.analyses.ratings.factors import Constants
from firesteel.analyses.ratings.matrices import SIDE, Matrices
from firesteel.analyses.ratings.tables import Tables
from firesteel.engine.budget import Budget
from firesteel.engine.columns import unused_name
from firesteel.engine.frames import to_table
from firesteel.engine.session import session
from firesteel.errors import UsageError
from firesteel.io import storage
from firesteel.tables.keys import from_key

_FOLDERS = ("users", "items")
_BLEND = ("weight", "pull")  # a manifest of format 1 has neither
_BYTES_PER_ID = 384  # two vectors, and its key with a place in a look-up table


@dataclass(frozen=True, repr=False)
class Recommender(FittedModel):
    """Adds `prediction` to rows of a user and an item, and `fallback` if either of them is new."""

    job = "recommend"
    outputs = ("prediction", "fallback")
    counted = "fallback"

    user: Source
    item: Source
    store: Matrices | Tables

    def check(self, df: DataFrame) -> None:
        require_sources(df, [self.user, self.item])

    def top_items(self, seen: DataFrame, top: int = TOP) -> DataFrame:
        """For each user in `seen`, the `top` items that they do not have there.

        A new user gets the most popular ones, marked by `fallback`. A null item asks for a list.
        """
        require_top(top)
        self.check(seen)
        pairs = seen.select(key(seen, self.user).alias("user"), key(seen, self.item).alias("item"))
        lists = self.store.ranked(histories(pairs.where("user is not null")), top)
        return self.presented(lists, seen.schema[self.user.column].dataType.simpleString())

    def similar_items(self, top: int = TOP, of: DataFrame | None = None) -> DataFrame:
        """(item, similar, rank, score) for every item, or for the known ones in `of`."""
        require_top(top)
        if of is None:
            keys = self.store.frames(session())[1].select("id")
        else:
            require_sources(of, [self.item])
            keys = of.select(key(of, self.item)).dropna().distinct()
        lists, name = self.neighbours(keys, top), self.item.column
        ids = (from_key(lists[role], self.item.type) for role in ("user", "item"))
        names = (unused_name(each, [name]) for each in ("similar", "rank", "score"))
        return lists.select(*ids, "rank", "score").toDF(name, *names)

    def neighbours(self, keys: DataFrame, top: int) -> DataFrame:
        """Lists whose `user` is each item in the one column of `keys`."""
        asked = keys.toDF("user").withColumn("seen", F.array("user"))
        return self.store.between_items().ranked(asked, top).where(~F.col("fallback"))

    def presented(self, lists: DataFrame, user_type: str | None = None) -> DataFrame:
        """Lists with the names and types of the user's columns."""
        ids = [self.user.column, self.item.column]
        rated = ["prediction"] if self.store.constants.limits else []
        added = ["rank", "score", *rated, *{"fallback"}.intersection(lists.columns)]
        return lists.select(
            from_key(F.col("user"), user_type or self.user.type),
            from_key(F.col("item"), self.item.type),
            *added,
        ).toDF(*ids, *(unused_name(name, ids) for name in added))

    def _score(self, df: DataFrame, carried: list[Column]) -> DataFrame:
        ids = key(df, self.user).alias("user"), key(df, self.item).alias("item")
        return self.store.scored(df.select(*carried, *ids)).drop("user", "item")

    def _write(self, folder: str) -> dict[str, Any]:
        for name, frame in zip(_FOLDERS, self.store.frames(session()), strict=True):
            frame.write.parquet(storage.join(folder, name))
        sources = {"user": self.user.model_dump(), "item": self.item.model_dump()}
        constants = self.store.constants
        return sources | {name: getattr(constants, name) for name in ("mean", "limits", *_BLEND)}

    @classmethod
    def _read(cls, folder: str, manifest: dict[str, Any]) -> Self:
        spark = session()
        users, items = (spark.read.schema(SIDE).parquet(storage.join(folder, n)) for n in _FOLDERS)
        limits = manifest["limits"] and tuple(manifest["limits"])
        blend = {name: manifest[name] for name in _BLEND if name in manifest}
        constants = Constants(users.count(), manifest["mean"], limits, **blend)
        store: Matrices | Tables = Tables(users, items, constants)
        if (constants.population + items.count()) * _BYTES_PER_ID <= Budget.of(spark).bytes:
            store = Matrices.of(
                to_table(users).sort_by("id"), to_table(items).sort_by("id"), constants
            )
        return cls(Source(**manifest["user"]), Source(**manifest["item"]), store)


def histories(pairs: DataFrame) -> DataFrame:
    """(user, seen), from the keys `user` and `item`."""
    return pairs.groupBy("user").agg(F.collect_set("item").alias("seen"))


def require_top(top: int) -> None:
    if top < 1:
        raise UsageError(f"top is {top}. Ask for 1 or more items in each list.")
