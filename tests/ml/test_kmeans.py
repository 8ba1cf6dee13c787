import numpy as np
import pytest
from numpy.testing import assert_allclose
from pyspark.ml import clustering
from pyspark.ml.linalg import SparseVector
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from firesteel.errors import DataError
from firesteel.ml import KMeans


def in_order(centers):
    centers = np.array(centers)
    return centers[np.argsort(centers @ np.arange(1, centers.shape[1] + 1))]


@pytest.fixture(scope="module")
def blobs():
    """Four well-parted blobs, each on its own two of twelve axes, and weights for the rows."""
    random = np.random.default_rng(0)
    axes = np.repeat(np.eye(6)[random.integers(4, size=400)], 2, axis=1)
    return axes * random.normal(20, size=axes.shape), random.uniform(0.1, 3, 400)


@pytest.mark.parametrize(
    ("distance", "layout"),
    [("euclidean", "dense"), ("euclidean", "mixed"), ("cosine", "dense"), ("cosine", "sparse")],
)
def test_weighted_centers_and_summary_are_mllibs(frame, blobs, distance, layout):
    df = frame(blobs[0], weights=blobs[1], layout=layout)
    settings = {"k": 4, "distanceMeasure": distance, "weightCol": "weight", "seed": 1, "tol": 0}

    ours, stock = KMeans(**settings).fit(df), clustering.KMeans(**settings).fit(df)

    assert type(ours) is clustering.KMeansModel
    assert_allclose(in_order(ours.clusterCenters()), in_order(stock.clusterCenters()), atol=1e-9)
    assert ours.summary.trainingCost == pytest.approx(stock.summary.trainingCost)
    assert sorted(ours.summary.clusterSizes) == sorted(stock.summary.clusterSizes)


def test_overlapping_clusters_cost_no_more_than_scikit_learns(frame):
    random = np.random.default_rng(1)
    rows = random.normal(size=(12, 5))[random.integers(12, size=6000)] * 2
    rows += random.normal(size=rows.shape)

    model = KMeans(k=12, maxIter=100, restarts=2).fit(frame(rows, partitions=3))

    best = cluster.KMeans(12, n_init=10, random_state=0).fit(rows).inertia_
    assert model.summary.trainingCost == pytest.approx(best, rel=0.005)


def test_every_seed_finds_all_of_25_blobs(frame):
    grid = 10 * np.array([(x, y) for x in range(5) for y in range(5)])
    df = frame(np.repeat(grid, 20, axis=0) + np.random.default_rng(0).normal(0, 0.5, (500, 2)))

    for seed in range(10):
        centers = np.array(KMeans(k=25, seed=seed).fit(df).clusterCenters())
        assert len(np.unique(np.round(centers / 10), axis=0)) == 25


def test_too_few_distinct_points_give_fewer_clusters_and_a_warning(frame, caplog):
    model = KMeans(k=3).fit(frame([[0], [0], [0], [9], [9]]))

    assert in_order(model.clusterCenters()).tolist() == [[0], [9]]
    assert "only 2 distinct points" in caplog.text


def test_a_random_start_takes_distinct_rows(frame):
    model = KMeans(k=3, initMode="random", maxIter=0).fit(frame([[0]] * 50 + [[1], [2]]))

    assert in_order(model.clusterCenters()).tolist() == [[0], [1], [2]]


def test_restarts_mend_a_poor_random_start_on_both_engines(frame, blobs):
    df = frame(blobs[0])
    best = KMeans(k=4).fit(df).summary.trainingCost

    for engine in ("native", "mllib"):
        restarted = KMeans(k=4, initMode="random", restarts=6, maxIter=6, engine=engine).fit(df)
        assert restarted.summary.trainingCost == pytest.approx(best)


def test_unused_columns_of_wide_vectors_come_back_as_zeros(frame):
    rows = np.zeros((4, 5000))
    rows[:2, 7], rows[2:, 4999] = (1, 3), (10, 12)

    centers = in_order(KMeans(k=2).fit(frame(rows, layout="sparse")).clusterCenters())

    assert_allclose(centers, [rows[:2].mean(axis=0), rows[2:].mean(axis=0)])


@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
def test_wide_sparse_centers_are_the_means_of_their_rows(frame, distance):
    random = np.random.default_rng(2)
    rows = random.random((300, 4000)) * (random.random((300, 4000)) < 0.02)
    rows[:, :3] = random.normal(size=(300, 3)) * 5
    df = frame(rows, layout="mixed", partitions=3)

    model = KMeans(k=9, distanceMeasure=distance, tol=0, maxIter=100).fit(df)

    clusters = np.array([row.prediction for row in model.transform(df).collect()])
    scaled = normalize if distance == "cosine" else np.array
    means = scaled([scaled(rows)[clusters == each].mean(axis=0) for each in range(9)])
    cost = np.square(scaled(rows) - means[clusters]).sum() / (2 if distance == "cosine" else 1)
    assert_allclose(model.clusterCenters(), means, atol=1e-12)
    assert model.summary.trainingCost == pytest.approx(cost)


@pytest.fixture
def documents(spark):
    """More rows than the seeding sample. A twentieth of each one's words come from its topic."""
    random = np.random.default_rng(3)
    topics, rows = random.integers(4, size=12_000), []
    for topic, length in zip(topics, random.integers(1, 12, len(topics)), strict=True):
        own = 100 * topic + random.integers(100, size=length)
        words = np.unique([*own, *random.integers(20_000, size=19 * length)])
        rows.append((SparseVector(20_000, words, np.ones(len(words))),))
    return spark.createDataFrame(rows, ["features"]), topics


@pytest.mark.slow
def test_faint_topics_in_many_dimensions_are_found_and_no_row_is_left_alone(documents):
    rows, topics = documents

    found = KMeans(k=4, seed=1).fit(rows).transform(rows).select("prediction").toPandas()

    assert found.prediction.value_counts().min() > len(topics) / 20
    assert adjusted_rand_score(topics, found.prediction) > 0.15


def test_an_array_column_is_taken_as_vectors(spark):
    df = spark.sql("SELECT array(float(x)) AS features FROM VALUES 0, 2, 50 AS numbers(x)")

    assert in_order(KMeans(k=2).fit(df).clusterCenters()).tolist() == [[1], [50]]


def test_a_zero_vector_has_no_cosine_distance(frame):
    with pytest.raises(DataError, match="'features' has all-zero vectors"):
        KMeans(distanceMeasure="cosine").fit(frame([[0, 0], [1, 2], [3, 1]]))
