import json

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import silhouette_samples

import firesteel as fs
from firesteel.errors import DataError, UsageError


def blobs(centers, spread, each=20):
    points = np.repeat(np.array(centers, float), each, axis=0)
    return points + np.random.default_rng(0).normal(size=points.shape) * spread


def test_k_is_chosen_and_clusters_are_described_in_their_own_units(spark, leftovers):
    points = blobs([[20, 90_000], [60, 90_000], [40, 20_000]], [1, 1500])
    before = leftovers()
    result = fs.cluster(spark.createDataFrame(points.tolist(), ["age", "pay"]))
    assert leftovers() <= before
    clusters = np.array([row.cluster for row in result.data.collect()])
    scaled = (points - points.mean(axis=0)) / points.std(axis=0)
    inertia = sum(scaled[clusters == each].var(axis=0).sum() * 20 for each in range(3))
    silhouettes = silhouette_samples(scaled, clusters, metric="sqeuclidean")
    expected = {
        "k": 3,
        "inertia": inertia,
        "baseline_inertia": 120,
        "silhouette": silhouettes.mean(),
        "silhouette_low": silhouettes.mean() - 1.96 * stats.sem(silhouettes),
        "rows": 60,
    }
    assert {name: result.metrics[name] for name in expected} == pytest.approx(expected)
    assert result.metrics["inertia_low"] < inertia < result.metrics["inertia_high"]
    assert sorted(own for _, _, own in result.details["projection"]["points"]) == sorted(clusters)
    assert [each["k"] for each in result.details["candidates"]] == list(range(2, 9))
    poorest = next(each for each in result.details["clusters"] if each["cluster"] == clusters[-1])
    assert poorest["traits"][0]["value"] == pytest.approx(points[40:, 1].mean())
    assert poorest["description"].startswith(f"pay {points[40:, 1].mean():,.0f} (overall")
    json.dumps(result.details, allow_nan=False)


@pytest.mark.parametrize("criterion", ["aic", pytest.param("silhouette", marks=pytest.mark.slow)])
def test_the_search_goes_on_while_more_clusters_help(spark, criterion):
    points = blobs(20 * np.eye(10), 1, each=30)
    df = spark.createDataFrame(points.tolist(), list("abcdefghij"))
    result = fs.cluster(df, criterion=criterion)
    assert result.metrics["k"] == 10
    assert result.details["candidates"][-1]["k"] == 13


def test_a_best_k_at_the_limit_is_pointed_out(spark):
    points = blobs([[0, 0], [9, 0], [0, 9], [9, 9]], 0.1)
    result = fs.cluster(spark.createDataFrame(points.tolist()), max_k=3, scale="minmax")
    assert "from 2 to 3. That is the most that were tried" in result.findings[0]
    scaled = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    assert result.metrics["baseline_inertia"] == pytest.approx(80 * scaled.var(axis=0).sum())


def test_a_numbered_series_on_one_range_is_not_scaled(spark):
    pixels = np.random.default_rng(0).integers(0, [17] * 7 + [2] * 2, (80, 9))
    result = fs.cluster(spark.createDataFrame(pixels.tolist(), [f"p{n}" for n in range(9)]), 2)
    assert result.details["scale"] == "none"
    assert result.metrics["baseline_inertia"] == pytest.approx(80 * pixels.var(axis=0).sum())


@pytest.mark.slow
def test_mllib_finds_the_same_clusters(spark):
    df = spark.createDataFrame(blobs([[0, 0], [9, 9]], 1).tolist())
    ours, stock = (fs.cluster(df, 2, engine=engine) for engine in ("native", "mllib"))
    assert stock.engine == {"kmeans": "mllib"}
    assert stock.metrics == pytest.approx(ours.metrics)


@pytest.mark.slow
def test_digits(spark, real_data):
    df = fs.read(real_data / "clustering/digits/digits.csv.gz", header=False)
    inertia = fs.cluster(df, 10, exclude=df.columns[-1]).metrics["inertia"]
    assert inertia == pytest.approx(1_165_189, rel=0.01)  # scikit-learn's best of 10 starts


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 10))]
)
def test_every_blob_is_found_in_unscaled_units(spark, seed):
    points = blobs([[x, y] for x in range(0, 50, 10) for y in range(0, 50, 10)], 0.5)
    df = spark.createDataFrame(points.tolist(), ["x", "y"])
    result = fs.cluster(df, 25, scale="none", seed=seed)
    assert result.metrics["inertia"] == pytest.approx(
        points.reshape(25, 20, 2).var(axis=1).sum() * 20
    )


def test_too_few_different_rows_give_fewer_clusters(spark):
    result = fs.cluster(spark.createDataFrame([[0], [0], [0], [9], [9]], ["cluster"]), 3)
    assert (result.metrics["k"], result.metrics["inertia"]) == (2, pytest.approx(0))
    assert "2 clusters, not 3" in result.findings[0]
    assert result.data.columns == ["cluster", "cluster_"]


def test_rows_that_are_all_alike_make_one_cluster(spark):
    result = fs.cluster(spark.createDataFrame([[7, 1]] * 3))
    assert (result.metrics["k"], result.metrics["silhouette"]) == (1, None)
    json.dumps([result.metrics, result.details], allow_nan=False)


def test_clusters_of_text_are_described_in_words(spark):
    df = spark.range(20).selectExpr("if(id < 8, 'apple', 'engine') as body")
    descriptions = [
        each["description"] for each in fs.cluster(df, 2, text="body").details["clusters"]
    ]
    assert descriptions == ["body: engine", "body: apple"]


def test_refusals(spark):
    df = spark.range(3).toDF("x")
    with pytest.raises(UsageError, match="2 or more"):
        fs.cluster(df, 1)
    with pytest.raises(UsageError, match="either k, or"):
        fs.cluster(df, 2, criterion="aic")
    with pytest.raises(UsageError, match="Did you mean 'standard'"):
        fs.cluster(df, scale="standardise")
    with pytest.raises(DataError, match="3 rows cannot make 4 clusters"):
        fs.cluster(df, 4)
    with pytest.raises(DataError, match="Several columns are called 'x'"):
        fs.cluster(df.selectExpr("x", "x as X"), 2)
    with pytest.raises(DataError, match="no rows"):
        fs.cluster(df.limit(0), 2)
