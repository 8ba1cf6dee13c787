import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pyspark.ml import classification
from pyspark.ml.functions import array_to_vector
from pyspark.ml.linalg import Matrices
from sklearn import linear_model, svm

from firesteel.errors import DataError, NotNative
from firesteel.ml import LinearSVC, LogisticRegression


def problem(classes, rows=400, width=6, density=1.0):
    """Correlated features of unequal scales, with noisy labels and uneven weights."""
    random = np.random.default_rng(classes)
    x = random.normal(size=(rows, width)) + random.normal(size=(rows, 1)) + 1
    x *= random.random(x.shape) < density
    labels = x @ random.normal(size=(width, classes)) + random.gumbel(size=(rows, classes)) * 2
    return x * np.geomspace(0.1, 30, width), labels.argmax(axis=1), random.uniform(0.2, 3, rows)


@pytest.mark.parametrize(
    ("classes", "layout", "settings"),
    [
        (2, "dense", {}),
        (2, "sparse", {"regParam": 0.05, "weightCol": "weight"}),
        (2, "mixed", {"regParam": 0.05, "standardization": False, "fitIntercept": False}),
        (2, "dense", {"regParam": 0.05, "elasticNetParam": 1.0}),
        (2, "dense", {"regParam": 0.01, "family": "multinomial"}),
        (3, "dense", {"weightCol": "weight"}),
        (3, "sparse", {"regParam": 0.05, "elasticNetParam": 0.5, "standardization": False}),
    ],
    ids=str,
)
def test_logistic_regression_finds_mllibs_model(frame, classes, layout, settings):
    df = frame(*problem(classes, density=1 if layout == "dense" else 0.3), layout=layout)

    ours = LogisticRegression(**settings).fit(df)
    stock = classification.LogisticRegression(**settings).fit(df)

    assert type(ours) is classification.LogisticRegressionModel
    ours_matrix, stock_matrix = ours.coefficientMatrix.toArray(), stock.coefficientMatrix.toArray()
    assert_allclose(ours_matrix, stock_matrix, rtol=2e-3, atol=1e-4)
    assert_array_equal(ours_matrix == 0, stock_matrix == 0)
    assert_allclose(ours.interceptVector, stock.interceptVector, atol=1e-3)
    assert ours.summary.objectiveHistory[-1] == pytest.approx(stock.summary.objectiveHistory[-1])
    assert ours.summary.accuracy == pytest.approx(stock.summary.accuracy)


def test_wide_sparse_logistic_regression_finds_scikit_learns_model(frame):
    x, labels, _ = problem(2, rows=300, width=1500, density=0.02)
    wide = np.hstack([x, np.zeros((300, 4000))])

    model = LogisticRegression(regParam=0.01, standardization=False, maxIter=500).fit(
        frame(wide, labels, layout="sparse")
    )

    expected = linear_model.LogisticRegression(C=1 / 3, solver="newton-cg", tol=1e-10)
    assert_allclose(model.coefficients.toArray(), expected.fit(wide, labels).coef_[0], atol=2e-3)


@pytest.mark.parametrize(("width", "density"), [(8, 1), (200, 1), (5000, 0.004)])
def test_the_shortcuts_for_large_data_reach_scikit_learns_objective(
    frame, monkeypatch, width, density
):
    monkeypatch.setattr("firesteel.ml.linear_classifier._CHEAP_BYTES", 0)
    monkeypatch.setattr("firesteel.ml.solvers.linear.WORTH_HALVING", 0)
    x, labels, _ = problem(2, rows=600, width=width, density=density)
    x /= np.geomspace(0.1, 30, width)

    def objective(coefficients, intercept):
        margins = (2 * labels - 1) * (x @ coefficients + intercept)
        return np.logaddexp(0, -margins).mean() + coefficients @ coefficients / 120

    df = frame(x, labels, layout="dense" if density == 1 else "sparse")
    model = LogisticRegression(regParam=1 / 60, standardization=False).fit(df)

    exact = linear_model.LogisticRegression(C=0.1, solver="newton-cg", tol=1e-10).fit(x, labels)
    reached = objective(model.coefficients.toArray(), model.intercept)
    assert reached == pytest.approx(objective(exact.coef_[0], exact.intercept_[0]), abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 3])
def test_single_precision_changes_no_coefficient_that_matters(spark, classes):
    x, labels, _ = problem(classes, rows=40_000, width=32)
    rows = spark.createDataFrame(pa.table({"x": list(x + 20), "label": labels})).coalesce(1)
    df = rows.withColumn("features", array_to_vector("x"))

    rounded, exact = (LogisticRegression(tol=tol).fit(df) for tol in (1e-7, 1e-12))

    differences = rounded.coefficientMatrix.toArray() - exact.coefficientMatrix.toArray()
    assert np.abs(differences * x.std(axis=0)).max() < 0.01  # about a third of a standard error
    assert rounded.summary.objectiveHistory[-1] == pytest.approx(
        exact.summary.objectiveHistory[-1], abs=1e-6
    )


def test_the_binary_summary_has_its_curve_and_thresholds_apply(frame):
    df = frame(*problem(2))

    ours = LogisticRegression(threshold=0.8, probabilityCol="").fit(df).summary
    stock = classification.LogisticRegression(threshold=0.8).fit(df).summary

    assert ours.areaUnderROC == pytest.approx(stock.areaUnderROC, abs=1e-4)
    assert ours.recallByLabel == pytest.approx(stock.recallByLabel)
    assert ours.totalIterations == len(ours.objectiveHistory) - 1 < stock.totalIterations


def test_linear_svc_reaches_libsvms_objective(frame):
    x, labels, weights = problem(2)
    scaled = x / x.std(axis=0)

    def objective(coefficients, intercept):
        losses = np.maximum(0, 1 - (2 * labels - 1) * (scaled @ coefficients + intercept))
        return np.average(losses, weights=weights) + 0.01 / 2 * coefficients @ coefficients

    model = LinearSVC(regParam=0.01, standardization=False, weightCol="weight").fit(
        frame(scaled, labels, weights)
    )

    exact = svm.SVC(kernel="linear", C=100 / weights.sum(), tol=1e-8).fit(scaled, labels, weights)
    reached = objective(model.coefficients.toArray(), model.intercept)
    assert reached == pytest.approx(objective(exact.coef_[0], exact.intercept_[0]), rel=1e-4)
    assert model.summary().objectiveHistory[-1] == pytest.approx(reached)


def test_separable_classes_bring_a_warning(frame, caplog):
    LogisticRegression().fit(frame([[-2], [-1], [1], [2]], [0, 0, 1, 1]))

    assert "separable" in caplog.text


@pytest.mark.parametrize("family", ["auto", "multinomial"])
def test_rows_of_no_weight_make_no_class(frame, family):
    df = frame([[0], [1], [2], [3], [4]], [0, 1, 0, 1, 2], [1, 1, 1, 1, 0])

    assert LogisticRegression(weightCol="weight", family=family).fit(df).numClasses == 2


def test_a_class_that_never_occurs_is_never_predicted(frame):
    x, labels, _ = problem(2)
    df = frame(x, labels + 1)

    model = LogisticRegression().fit(df)

    assert model.numClasses == 3
    assert max(row.probability[0] for row in model.transform(df).collect()) < 1e-6


@pytest.mark.parametrize(
    ("estimator", "labels", "message"),
    [
        (LogisticRegression, [-1, 1, 1], "'label' holds -1"),
        (LogisticRegression, [0, 0.5, 1], "'label' holds 0.5"),
        (LinearSVC, [0, 1, 2], "takes only 0 and 1"),
    ],
)
def test_unfit_labels_are_named(frame, estimator, labels, message):
    with pytest.raises(DataError, match=message):
        estimator().fit(frame([[1], [2], [3]], labels))


def test_bounds_hand_over_to_mllib_with_the_reason(frame, caplog, tmp_path):
    df = frame(*problem(2))
    bounded = LogisticRegression(lowerBoundsOnCoefficients=Matrices.dense(1, 6, [0] * 6), maxIter=5)

    bounded.save(str(tmp_path / "bounded"))
    model = LogisticRegression.load(str(tmp_path / "bounded")).fit(df)

    assert model.engine == "mllib"
    assert model.coefficients.toArray().min() >= 0
    assert "lowerBoundsOnCoefficients" in caplog.text
    with pytest.raises(NotNative, match="lowerBoundsOnCoefficients"):
        bounded.setEngine("native").fit(df)
