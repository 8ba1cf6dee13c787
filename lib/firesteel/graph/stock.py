"""A graph on GraphFrames, tidied first so that it obeys the same rules as the native engine."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from py4j.protocol import Py4JJavaError
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import IntegralType

from firesteel.engine.budget import SETTING
from firesteel.errors import SetupError, UsageError
from firesteel.graph.layouts import Layouts
from firesteel.graph.source import Source, checkpoint, has_checkpoint_folder
from firesteel.kernels.graphs.edges import bad_weight

if TYPE_CHECKING:
    from graphframes import GraphFrame

_PACKAGES = {
    "3": "io.graphframes:graphframes-spark3_2.12:0.11.0",
    "4": "io.graphframes:graphframes-spark4_2.13:0.12.3",
}


class StockGraph(Layouts):
    """`graphframe` has whole-number ids, each vertex once, and no edge that lacks an end."""

    def __init__(self, source: Source):
        super().__init__()
        require_graphframes(source.rows.sparkSession)
        if not isinstance(source.id_type, IntegralType):
            source = source.numbered()
        self.source = source.checkpointed()
        self.vertices = checkpoint(self.source.ids())
        edges = self.source.rows.where(F.col("src").isNotNull() & F.col("dst").isNotNull())
        if source.weighted:
            _check_weights(edges)
        self.edges = edges.drop("listed")
        self.graphframe = self.with_edges(self.edges.select("src", "dst"))
        self.checkpoints_locally = not has_checkpoint_folder(edges)

    def with_edges(self, edges: DataFrame) -> "GraphFrame":
        return _graphframe(self.vertices, edges)

    def edges_for(self, directed: bool) -> DataFrame:
        """The edges, and unless `directed` each of them turned round as well."""
        turned = self.edges.toDF("dst", "src", *self.edges.columns[2:])
        return self.edges if directed else self.edges.unionByName(turned)

    def links(self, directed: bool) -> DataFrame:
        """The edges without self-loops or repeats. Unless `directed`, a → b repeats b → a."""
        ends = ("src", "dst") if directed else (F.least("src", "dst"), F.greatest("src", "dst"))
        return self.edges.where("src != dst").select(*ends).toDF("src", "dst").distinct()

    def spread_least(self, vertices: DataFrame, edges: DataFrame) -> DataFrame:
        """`(id, least)`: the least `start` of any vertex plus the `cost` of a path from it."""
        pregel = _graphframe(vertices, edges).pregel
        if hasattr(pregel, "required_edge_columns"):  # versions without it pass every column
            pregel = pregel.required_edge_columns("cost")
        offer, held = pregel.src("least") + pregel.edge("cost"), pregel.dst("least")
        found = (
            pregel.withVertexColumn("least", F.col("start"), F.least("least", pregel.msg()))
            .sendMsgToDst(F.when(held.isNull() | (offer < held), offer))
            .aggMsgs(F.min(pregel.msg()))
            .setMaxIter(2**31 - 1)
            .setEarlyStopping(True)
            .setUseLocalCheckpoints(self.checkpoints_locally)
            .run()
        )
        return self.kept(found).select("id", "least")

    @staticmethod
    def kept(cached: DataFrame) -> DataFrame:
        """A result that GraphFrames left in Spark's cache, moved to where unused tables expire."""
        try:
            return checkpoint(cached)
        finally:
            cached.unpersist()

    def labelled_by_smallest(self, found: DataFrame) -> DataFrame:
        """The `frame` of `(id, component)`, with each component renamed to its smallest id."""
        smallest = found.groupBy("component").agg(F.min("id").alias("smallest"))
        labelled = found.join(smallest, "component", "inner").select("id", "smallest")
        return self.frame(labelled.toDF("id", "component"), labels=("component",))

    def frame(self, result: DataFrame, *, labels: tuple[str, ...] = ()) -> DataFrame:
        """`result` with the user's ids, computed now."""
        return checkpoint(self.source.named(result, "id", *labels))

    def numbers(self) -> DataFrame:
        """Each `id`, and the `number` that this engine knows it by."""
        return self.source.named(self.vertices.withColumn("number", F.col("id")), "id")


def refusal(lack: str) -> UsageError:
    return UsageError(
        f"GraphFrames' {lack}, or use the native engine, raising {SETTING} if the graph is too "
        "large for it."
    )


def _graphframe(vertices: DataFrame, edges: DataFrame) -> "GraphFrame":
    from graphframes import GraphFrame

    return GraphFrame(vertices, edges)


def _check_weights(edges: DataFrame) -> None:
    # Spark sorts NaN above infinity.
    fit = (F.col("weight") >= 0) & (F.col("weight") < float("inf"))
    if unfit := edges.where(~fit.eqNullSafe(True)).first():
        raise bad_weight(unfit.weight)


def require_graphframes(spark: SparkSession) -> None:
    if find_spec("graphframes") is None or not _has_class(spark, "org.graphframes.GraphFrame"):
        package = _PACKAGES.get(spark.version.split(".")[0], _PACKAGES["4"])
        raise SetupError(
            "This needs GraphFrames, which the session lacks. Install firesteel[graphframes] and "
            f"start Spark with --packages {package}; or use the native engine, which needs "
            f"neither, raising {SETTING} if the graph is too large for it."
        )


def _has_class(spark: SparkSession, name: str) -> bool:
    jvm = spark.sparkContext._jvm
    assert jvm is not None
    try:
        jvm.Thread.currentThread().getContextClassLoader().loadClass(name)
    except Py4JJavaError:
        return False
    return True
