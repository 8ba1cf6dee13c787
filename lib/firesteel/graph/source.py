"""A user's edges and vertices, checked and put in the one form that both engines read."""

from dataclasses import dataclass, replace
from typing import Self

from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from firesteel.engine.columns import column, require_columns
from firesteel.errors import UsageError
from firesteel.graph.options import require_table


@dataclass(frozen=True)
class Source:
    """`rows` has `src`, `dst` and, for a weighted graph, `weight`.

    A vertex table adds rows that are `listed`, each with its id in `src`, so that one scan of
    `rows` reads the whole graph.
    """

    rows: DataFrame
    names: DataFrame | None = None  # (name, number), if `rows` holds numbers in place of the ids

    @classmethod
    def of(
        cls, edges: DataFrame, src: str, dst: str, weight: str | None, vertices: DataFrame | None
    ) -> Self:
        require_columns(edges, [src], "source column")
        require_columns(edges, [dst], "destination column")
        id_types = {name: edges.schema[name].dataType for name in (src, dst)}
        if vertices is not None:
            require_table("vertices", vertices)
            require_columns(vertices, ["id"], "vertex column")
            id_types["vertices.id"] = vertices.schema["id"].dataType
        id_type = common_type(id_types)

        ends = [as_id(src, id_type).alias("src"), as_id(dst, id_type).alias("dst")]
        rows = edges.select(*ends, *([] if weight is None else [_as_weight(edges, weight)]))
        if vertices is not None:
            listed = vertices.select(as_id("id", id_type).alias("src"), F.lit(True).alias("listed"))
            rows = rows.withColumn("listed", F.lit(False))
            rows = rows.unionByName(listed, allowMissingColumns=True)
        return cls(rows)

    @property
    def id_type(self) -> T.DataType:
        return self.rows.schema["src"].dataType

    @property
    def weighted(self) -> bool:
        return "weight" in self.rows.columns

    @property
    def lists_vertices(self) -> bool:
        return "listed" in self.rows.columns

    def ids(self) -> DataFrame:
        """Every vertex once, as `id`."""
        ends = self.rows.select(F.explode(F.array("src", "dst")).alias("id"))
        return ends.where(F.col("id").isNotNull()).distinct()

    def checkpointed(self) -> Self:
        return replace(self, rows=checkpoint(self.rows))

    def numbered(self) -> Self:
        """Have Spark replace the ids by whole numbers in the same order, for ids of any type."""
        try:
            self.ids().orderBy("id")
        except AnalysisException:
            raise UsageError(
                f"Vertex ids of type {self.id_type.simpleString()} cannot be compared. "
                "Turn them into text, with to_json for example."
            ) from None
        pinned = self.checkpointed()
        number = F.monotonically_increasing_id().alias("number")
        names = checkpoint(pinned.ids().orderBy("id").select(F.col("id").alias("name"), number))
        rows = _looked_up(pinned.rows, names.toDF("key", "value"), ["src", "dst"])
        return replace(self, rows=rows, names=names)

    def named(self, result: DataFrame, *id_columns: str) -> DataFrame:
        """`result` with the user's ids in `id_columns`."""
        if self.names is None:
            return result
        return _looked_up(result, self.names.toDF("value", "key"), list(id_columns))


def checkpoint(df: DataFrame) -> DataFrame:
    """Compute `df` now and keep it: in the session's checkpoint folder, or on the executors."""
    return df.checkpoint() if has_checkpoint_folder(df) else df.localCheckpoint()


def release(checkpointed: DataFrame) -> None:
    """Delete what `checkpoint` kept. Nothing may read it afterwards."""
    context = checkpointed.sparkSession.sparkContext
    rdd = checkpointed._jdf.queryExecution().analyzed().rdd()
    if (folder := rdd.getCheckpointFile()).isDefined():
        assert context._jvm is not None
        path = context._jvm.org.apache.hadoop.fs.Path(folder.get())
        path.getFileSystem(context._jsc.hadoopConfiguration()).delete(path, True)
    else:
        context._jsc.sc().unpersistRDD(rdd.id(), False)  # the RDD's own method logs a warning


def has_checkpoint_folder(df: DataFrame) -> bool:
    return df.sparkSession.sparkContext.getCheckpointDir() is not None


def _looked_up(df: DataFrame, pairs: DataFrame, columns: list[str]) -> DataFrame:
    for name in columns:
        joined = df.join(pairs, F.col(name) == F.col("key"), "left")
        df = joined.withColumn(name, F.col("value")).select(df.columns)
    return df


def common_type(types: dict[str, T.DataType]) -> T.DataType:
    """Only whole numbers are widened. Any other cast could make two ids one."""
    first, *others = types.values()
    if all(other.simpleString() == first.simpleString() for other in others):
        return first
    if all(isinstance(each, T.IntegralType) for each in types.values()):
        return T.LongType()
    found = ", ".join(f"{name!r} is {each.simpleString()}" for name, each in types.items())
    raise UsageError(f"Vertex ids must have one type, but {found}. Cast them to the same type.")


def as_id(name: str, id_type: T.DataType) -> Column:
    ids = column(name)
    if isinstance(id_type, T.FloatType | T.DoubleType):
        # NaN is how pandas writes a missing id, and adding zero makes one vertex of 0.0 and -0.0.
        return F.when(~F.isnan(ids), ids + F.lit(0).cast(id_type))
    return ids.cast(id_type) if isinstance(id_type, T.IntegralType) else ids


def _as_weight(edges: DataFrame, name: str) -> Column:
    require_columns(edges, [name], "weight column")
    if not isinstance(found := edges.schema[name].dataType, T.NumericType):
        raise UsageError(
            f"The weight column {name!r} is {found.simpleString()}. Cast it to a number."
        )
    return column(name).cast("double").alias("weight")
