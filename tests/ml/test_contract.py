"""What holds for every estimator. Tests that take `either` run on MLlib's class too."""

import importlib
import json
import subprocess
import sys
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pyspark.ml import Pipeline
from pyspark.ml.evaluation import Evaluator
from pyspark.ml.functions import vector_to_array
from pyspark.ml.tuning import CrossValidator, ParamGridBuilder, TrainValidationSplit
from pyspark.sql import functions as F

from firesteel import ml
from firesteel.engine.workspace import Workspace
from firesteel.errors import DataError, NotNative, UsageError
from firesteel.text import TfIdf


@dataclass(frozen=True)
class Case:
    module: str
    name: str
    settings: dict
    grid: str  # a parameter that takes 1 and 3
    package: str = "firesteel"

    def __call__(self, **settings):
        module = importlib.import_module(f"{self.package}.ml.{self.module}")
        return getattr(module, self.name)(**self.settings | settings)

    def __str__(self):
        return f"{self.package}.{self.name}"


FOREST = {"numTrees": 5, "featureSubsetStrategy": "all", "seed": 1}
CASES = [
    Case("classification", "LogisticRegression", {"regParam": 0.01, "maxIter": 10}, "maxIter"),
    Case("classification", "LinearSVC", {"regParam": 0.01, "maxIter": 4}, "maxIter"),
    Case("classification", "DecisionTreeClassifier", {}, "maxDepth"),
    Case("classification", "RandomForestClassifier", FOREST, "maxDepth"),
    Case("regression", "DecisionTreeRegressor", {}, "maxDepth"),
    Case("regression", "RandomForestRegressor", FOREST, "maxDepth"),
    Case("clustering", "KMeans", {"seed": 1}, "maxIter"),
    Case(
        "recommendation",
        "ALS",
        {"rank": 2, "maxIter": 4, "regParam": 0.01, "numUserBlocks": 2, "numItemBlocks": 2},
        "maxIter",
    ),
]
STOCK = [replace(case, package="pyspark") for case in CASES]
# These have no MLlib twin. The slow ones share most of their code with the others.
BOOSTING = {"maxIter": 8, "stepSize": 0.5, "minInstancesPerNode": 1}
TWINLESS = [
    Case("boosting.estimators", "BoostedTreesClassifier", BOOSTING, "maxIter"),
    pytest.param(
        Case("bayes", "MixedNaiveBayes", {"continuous": [0]}, "smoothing"), marks=pytest.mark.slow
    ),
    pytest.param(Case("squares", "LeastSquares", {}, "maxIter"), marks=pytest.mark.slow),
    pytest.param(Case("squares", "LinearSVM", {}, "maxIter"), marks=pytest.mark.slow),
    pytest.param(
        Case("boosting.estimators", "BoostedTreesRegressor", BOOSTING, "maxIter"),
        marks=pytest.mark.slow,
    ),
]

twinless = pytest.mark.parametrize("make", TWINLESS, ids=str)
native = pytest.mark.parametrize("make", CASES + TWINLESS, ids=str)
ours = pytest.mark.parametrize("make", CASES, ids=str)
on_vectors = pytest.mark.parametrize("make", CASES[:-1] + TWINLESS, ids=str)
either = pytest.mark.parametrize("make", CASES + TWINLESS + STOCK, ids=str)

# Two groups, ten standard deviations apart on the first feature, sorted by group.
LABELS = np.repeat([0, 1], 30)
POINTS = np.random.default_rng(0).normal(size=(60, 3)) * [0.1, 0.1, 0] + np.outer(LABELS, [1, 0, 0])


@pytest.fixture(scope="module")
def table(frame):
    """Rows that suit every estimator. To ALS, each group is a user who rates with its label."""

    def make(features=POINTS, labels=LABELS, **layout):
        first = vector_to_array("features")[0]
        ratings = {
            "user": F.col("label").cast("int"),
            "item": F.pmod(F.hash(first), F.lit(3)),
            "rating": F.col("label") + first * 0,
        }
        return frame(features, labels, **layout).withColumns(ratings)

    return make


@pytest.fixture(scope="module")
def groups(table):
    return table()


class Closeness(Evaluator):
    def _evaluate(self, scored):
        return -sum(abs(row.prediction - row.label) for row in scored.collect())


def predictions(model, df):
    return np.array([row.prediction for row in model.transform(df).select("prediction").collect()])


def assert_tells_the_groups_apart(model, df):
    found = predictions(model, df)
    if hasattr(model, "clusterCenters") and found[0]:
        found = 1 - found
    assert_allclose(found, LABELS, atol=0.45)


@either
def test_partitions_that_are_empty_or_hold_one_class_of_mixed_vectors(table, make):
    df = table(layout="mixed")
    gappy = df.where("weight < 0").coalesce(1).union(df)

    assert_tells_the_groups_apart(make().fit(gappy), df)


@either
def test_one_row(table, make):
    if str(make) == "pyspark.KMeans":
        pytest.skip("MLlib's own KMeans fails on one row")
    df = table([[1.0, 2.0]], [1])

    found = predictions(make().fit(df), df)

    # Stock forests draw no row at all for some trees.
    assert_allclose(found, 0 if make.name == "KMeans" else 1, atol=0.9)


@on_vectors
@pytest.mark.parametrize("zeros", [0, 20])
def test_constant_features_and_values_near_a_billion(table, make, zeros):
    far = np.pad(POINTS + np.array([1e9, -1e9, 0.1]), [(0, 0), (0, zeros)])
    df = table(far, layout="sparse" if zeros else "dense")

    assert_tells_the_groups_apart(make().fit(df), df)


@pytest.mark.parametrize("make", CASES[:-1] + TWINLESS + STOCK[:-1], ids=str)
def test_all_zero_features_give_one_prediction(table, make):
    df = table(np.zeros_like(POINTS), layout="sparse")

    assert len(set(predictions(make().fit(df), df))) == 1


@either
def test_the_same_seed_gives_the_same_bits(table, make):
    # MLlib merges partitions in their order of arrival, so it keeps this promise only for one.
    noisy = table(labels=np.arange(60) % 3 // 2, partitions=3 if make.package == "firesteel" else 1)

    first, second = (make().fit(noisy).transform(noisy).collect() for _ in range(2))

    assert first == second


@native
def test_nan_null_infinity_and_no_rows_are_named(table, groups, make):
    name = "rating" if make.name == "ALS" else "features"
    spoiled = [table([[1, 2], [value, 2]], [0, 1]) for value in (np.nan, np.inf)]
    spoiled.append(groups.withColumn(name, F.when(F.col("label") == 0, F.col(name))))

    for df in spoiled:
        with pytest.raises(DataError, match=f"'{name}' has .*null"):
            make().fit(df)
    with pytest.raises(DataError, match="no rows"):
        make().fit(groups.where("label < 0"))


@pytest.mark.slow
@pytest.mark.parametrize("make", STOCK, ids=str)
def test_mllib_refuses_nan_and_infinity_too(table, make):
    for value in (np.nan, np.inf):
        with pytest.raises(Exception, match=r"NaN|Infinity"):
            make().fit(table([[1, 2], [value, 2]], [0, 1]))


@on_vectors
def test_vectors_of_unequal_size_are_named(table, make):
    for partitions in (1, 2):
        with pytest.raises(DataError, match="'features' has vectors of sizes 1 and 2"):
            make().fit(table([[1], [1, 2]], [0, 1], partitions=partitions))


@ours
def test_mistaken_settings_and_columns_are_named(groups, make):
    with pytest.raises(UsageError, match="Did you mean 'predictionCol'"):
        make(predictioncol="x")
    with pytest.raises(UsageError, match=f"cannot take {make.grid}=-1"):
        make(**{make.grid: -1}).fit(groups)
    with pytest.raises(UsageError, match="Did you mean 'mllib'"):
        make(engine="mlib").fit(groups)
    with pytest.raises(UsageError, match="is not in the data"):
        make().fit(groups.drop("features", "user"))
    with pytest.raises(UsageError, match=r"prediction already exists|already has a column"):
        make().fit(groups.withColumn("prediction", F.lit(0)))


@ours
def test_it_hands_over_when_the_state_outgrows_the_budget(spark, groups, make, caplog):
    spark.conf.set("spark.firesteel.memory", "16b")
    try:
        model = make().fit(groups)
        with pytest.raises(NotNative, match=r"spark\.firesteel\.memory"):
            make(engine="native").fit(groups)
    finally:
        spark.conf.unset("spark.firesteel.memory")

    assert model.engine == "mllib"
    assert "hands over to mllib" in caplog.text
    assert_tells_the_groups_apart(model, groups)


@native
def test_nothing_is_left_after_a_fit_or_a_failure(table, groups, make, leftovers):
    spoiled = table([[1, 2], [np.nan, 2]], [0, 1])
    before = leftovers()

    model = make().fit(groups)
    with pytest.raises(DataError):
        make().fit(spoiled)

    assert leftovers() <= before
    assert model.engine == "native"
    assert_tells_the_groups_apart(model, groups)


@native
def test_a_grid_packs_each_fold_once(groups, make, monkeypatch, leftovers):
    packs, pack = [], Workspace.pack
    monkeypatch.setattr(Workspace, "pack", lambda *a, **k: packs.append(1) or pack(*a, **k))
    estimator = make()
    grid = ParamGridBuilder().addGrid(estimator.getParam(make.grid), [1, 3]).build()
    search = CrossValidator(
        estimator=estimator,
        estimatorParamMaps=grid,
        evaluator=Closeness(),
        numFolds=2,
        parallelism=2,
        seed=0,
    )
    before = leftovers()

    best = search.fit(groups).bestModel

    assert len(packs) == 2 + 1  # and once more for the winner
    assert best.engine == "native"
    # An ALS model that has scored keeps its factors broadcast, until it is garbage.
    assert {each for each in leftovers() if make.name != "ALS" or "broadcast" not in each} <= before


@pytest.mark.parametrize(("pipeline", "packs"), [(Pipeline, 2 + 1), (ml.Pipeline, 1 + 1)])
def test_a_pipeline_works_inside_a_train_validation_split(groups, monkeypatch, pipeline, packs):
    packed, pack = [], Workspace.pack
    monkeypatch.setattr(Workspace, "pack", lambda *a, **k: packed.append(1) or pack(*a, **k))
    logistic = ml.LogisticRegression(featuresCol="scaled")
    stages = [ml.StandardScaler(inputCol="features", outputCol="scaled"), logistic]
    grid = ParamGridBuilder().addGrid(logistic.threshold, [1.0, 0.5]).build()
    search = TrainValidationSplit(
        estimator=pipeline(stages=stages), estimatorParamMaps=grid, evaluator=Closeness(), seed=0
    ).fit(groups)

    assert len(packed) == packs
    assert search.validationMetrics[0] < search.validationMetrics[1] == 0
    assert search.bestModel.stages[-1].engine == "native"
    assert_tells_the_groups_apart(search.bestModel, groups)


@pytest.mark.parametrize("last", [lambda: ml.KMeans(restarts=3), ml.PCA], ids=["native", "stock"])
def test_a_saved_pipeline_keeps_its_stages(spark, tmp_path, last):
    pipeline = ml.Pipeline(stages=[ml.Normalizer(p=3), last()])

    pipeline.save(str(tmp_path / "pipeline"))
    loaded = ml.Pipeline.load(str(tmp_path / "pipeline"))

    def described(each):
        stages = [(type(stage), stage._paramMap) for stage in each.getStages()]
        return type(each), each.uid, stages

    assert described(loaded) == described(pipeline)


def test_one_vs_rest_takes_a_native_classifier(frame):
    labels = np.arange(30) % 3
    df = frame(np.eye(3)[labels], labels)

    model = ml.OneVsRest(classifier=ml.LinearSVC(regParam=0.01), parallelism=2).fit(df)

    assert [each.engine for each in model.models] == ["native"] * 3
    assert_array_equal(predictions(model, df), labels)


@ours
def test_the_estimator_saves_and_loads(spark, make, tmp_path):
    estimator = make(engine="native", **{make.grid: 3})

    estimator.save(str(tmp_path / "estimator"))
    loaded = type(estimator).load(str(tmp_path / "estimator"))

    assert type(loaded) is type(estimator)
    assert loaded.explainParams() == estimator.explainParams()
    loaded.clear(loaded.engine)
    assert loaded.getEngine() == "auto"


@ours
def test_an_estimator_that_mllib_saved_loads_as_ours(spark, make, tmp_path):
    replace(make, package="pyspark")(**{make.grid: 3}).save(str(tmp_path / "estimator"))

    loaded = type(make()).load(str(tmp_path / "estimator"))

    assert (loaded.getOrDefault(make.grid), loaded.getEngine()) == (3, "auto")


@twinless
def test_one_without_a_twin_names_mistakes_and_limits(spark, groups, make):
    with pytest.raises(UsageError, match="Did you mean 'predictionCol'"):
        make(predictioncol="x")
    with pytest.raises(UsageError, match=f"cannot take {make.grid}=-1"):
        make(**{make.grid: -1}).fit(groups)
    with pytest.raises(UsageError, match="is not in the data"):
        make().fit(groups.drop("features"))
    with pytest.raises(UsageError, match="already has a column"):
        make().fit(groups.withColumn("prediction", F.lit(0)))
    spark.conf.set("spark.firesteel.memory", "16b")
    try:
        with pytest.raises(NotNative, match=r"spark\.firesteel\.memory"):
            make().fit(groups)
    finally:
        spark.conf.unset("spark.firesteel.memory")


@twinless
def test_one_without_a_twin_saves_in_a_pipeline_and_so_does_its_model(groups, make, tmp_path):
    Pipeline(stages=[make(predictionCol="guess")]).save(str(tmp_path / "estimator"))
    model = Pipeline.load(str(tmp_path / "estimator")).fit(groups)
    model.save(str(tmp_path / "model"))

    scored = ml.PipelineModel.load(str(tmp_path / "model")).transform(groups)

    assert scored.columns[-1] == "guess"
    assert scored.collect() == model.transform(groups).collect()


@pytest.fixture(scope="module")
def texts(groups):
    return groups.select(F.when(F.col("label") == 1, "red fig").otherwise("red").alias("body"))


def stock_tfidf(**settings):
    words = ml.Tokenizer(inputCol="body", outputCol="words")
    counts = ml.HashingTF(inputCol="words", outputCol="counts", **settings)
    return Pipeline(stages=[words, counts, ml.IDF(inputCol="counts", outputCol="features")])


@pytest.mark.parametrize("make", [partial(TfIdf, inputCol="body", idf="mllib"), stock_tfidf])
def test_text_in_empty_partitions_or_one_row_leaves_nothing_behind(texts, make, leftovers):
    def weights(df):
        rows = make(numFeatures=64).fit(df).transform(texts).collect()
        return sorted({row.features.norm(1) for row in rows})

    gappy = texts.where("body = ''").coalesce(1).union(texts)
    before = leftovers()

    assert weights(gappy) == weights(gappy) == pytest.approx([0, np.log(61 / 31)])
    assert weights(texts.where("body = 'red fig'").limit(1)) == [0]
    assert leftovers() <= before


def test_a_nested_column_hands_over(groups):
    nested = groups.select(F.struct("features").alias("inner"), "label")

    model = ml.LogisticRegression(featuresCol="inner.features", maxIter=3).fit(nested)

    assert model.engine == "mllib"


SCORE_WITH_PYSPARK_ALONE = """
import json, sys
sys.modules["firesteel"] = None
from pyspark.ml import PipelineModel
from pyspark.sql import SparkSession

folder, *names = sys.argv[1:]
rows = SparkSession.builder.master("local[1]").getOrCreate().read.parquet(f"{folder}/rows")
scored = (PipelineModel.load(f"{folder}/{name}").transform(rows).collect() for name in names)
print(json.dumps([[row.prediction for row in sorted(each)] for each in scored]))
"""


def test_saved_models_score_the_same_without_firesteel(groups, tmp_path):
    rows = groups.select(F.monotonically_increasing_id().alias("number"), "*")
    rows.write.parquet(str(tmp_path / "rows"))
    expected = []
    for make in CASES:
        model = Pipeline(stages=[make()]).fit(rows)
        model.save(str(tmp_path / make.name))
        expected.append(predictions(model, rows))

    command = [sys.executable, "-c", SCORE_WITH_PYSPARK_ALONE, tmp_path, *(c.name for c in CASES)]
    printed = subprocess.run(command, capture_output=True, check=True).stdout

    assert_allclose(json.loads(printed), expected, atol=1e-6)


def test_everything_else_is_mllibs_own():
    from firesteel.ml.classification import LogisticRegression, NaiveBayes
    from firesteel.ml.feature import VectorAssembler
    from firesteel.ml.param.shared import HasInputCol
    from pyspark.ml import classification, feature

    assert issubclass(feature.Tokenizer, HasInputCol)
    assert (NaiveBayes, VectorAssembler) == (classification.NaiveBayes, feature.VectorAssembler)
    assert (ml.Normalizer, ml.LogisticRegression) == (feature.Normalizer, LogisticRegression)
    assert LogisticRegression is not classification.LogisticRegression
