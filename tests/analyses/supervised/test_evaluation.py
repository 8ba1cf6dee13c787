import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

from firesteel.analyses.supervised import confusion, residuals
from firesteel.analyses.supervised.evaluation import best_threshold, evaluate


@pytest.fixture
def scored(spark):
    def make(actual, chances):
        chances = np.column_stack([1 - chances, chances]) if chances.ndim == 1 else chances
        own = chances[np.arange(len(actual)), actual]
        score = chances[:, 1] if chances.shape[1] == 2 else chances.max(axis=1)
        errors = ((chances - np.eye(chances.shape[1])[actual]) ** 2).sum(axis=1)
        rows = np.column_stack([actual, chances.argmax(axis=1), own, score, errors]).tolist()
        names = ["actual", "predicted", "chance", "score", "squared_error"]
        return spark.createDataFrame(rows, names)

    return make


@pytest.fixture
def evaluated(scored):
    def run(actual, chances):
        shares = np.array([0.7, 0.3] if chances.ndim == 1 else [0.5, 0.3, 0.2])
        return evaluate(scored(actual, chances), list("abc")[: len(shares)], shares)

    return run


def some(found, expected):
    return {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-9)


def wilson(part, whole):
    return tuple(stats.binomtest(part, whole).proportion_ci(method="wilson"))


def test_two_classes_agree_with_scikit_learn(evaluated):
    random = np.random.default_rng(0)
    scores = np.concatenate([random.random(1500), random.random(1500).round(1)])  # ties, 0 and 1
    actual = (random.random(3000) < 0.1 + 0.6 * scores).astype(int)
    found = evaluated(actual, scores)
    assert some(
        found.metrics,
        {
            "accuracy": metrics.accuracy_score(actual, scores > 0.5),
            "f1": metrics.f1_score(actual, scores > 0.5),
            "precision": metrics.precision_score(actual, scores > 0.5),
            "recall": metrics.recall_score(actual, scores > 0.5),
            "auc": metrics.roc_auc_score(actual, scores),
            "average_precision": metrics.average_precision_score(actual, scores),
            "log_loss": metrics.log_loss(actual, scores),
            "baseline_accuracy": 1 - actual.mean(),
            "baseline_f1": 0,
            "specificity": metrics.recall_score(actual, scores > 0.5, pos_label=0),
            "brier": metrics.brier_score_loss(actual, scores),
            "baseline_brier": metrics.brier_score_loss(actual, np.full(3000, 0.3)),
            "baseline_log_loss": metrics.log_loss(actual, np.full(3000, 0.3)),
            "baseline_average_precision": actual.mean(),
        },
    )
    recall = wilson((scores[actual == 1] > 0.5).sum(), actual.sum())
    assert (found.metrics["recall_low"], found.metrics["recall_high"]) == pytest.approx(recall)

    wins = np.sign(scores[actual == 1, None] - scores[actual == 0]) / 2 + 0.5  # DeLong, by pairs
    error = np.sqrt(sum(stats.sem(wins.mean(axis=axis)) ** 2 for axis in (0, 1)))
    width = found.metrics["auc_high"] - found.metrics["auc_low"]
    assert width == pytest.approx(2 * 1.96 * error, rel=1e-3)
    assert 50 < len(found.roc) <= 201
    assert found.roc[-1]["false_positive_rate"] == found.roc[-1]["true_positive_rate"] == 1
    for point in found.roc[1:]:
        called = scores >= point["threshold"]
        assert point["true_positive_rate"] == pytest.approx(called[actual == 1].mean())
        assert point["false_positive_rate"] == pytest.approx(called[actual == 0].mean())


def test_three_classes_agree_with_scikit_learn(evaluated):
    random = np.random.default_rng(1)
    actual, chances = random.integers(3, size=300), random.dirichlet([1, 2, 3], 300)
    found, predicted = evaluated(actual, chances), chances.argmax(axis=1)
    assert found.metrics["f1"] == pytest.approx(
        metrics.f1_score(actual, predicted, average="macro")
    )
    assert found.metrics["log_loss"] == pytest.approx(metrics.log_loss(actual, chances))
    seen, claimed = calibration_curve(predicted == actual, chances.max(axis=1), n_bins=10)
    assert [each["seen"] for each in found.calibration] == pytest.approx(seen)
    assert [each["claimed"] for each in found.calibration] == pytest.approx(claimed)
    cells = [cell["rows"] for cell in found.confusion]
    assert cells == metrics.confusion_matrix(actual, predicted).ravel().tolist()


def test_close_scores_are_not_binned(evaluated):
    found = evaluated((np.arange(10_000) >= 9_995).astype(int), np.arange(10_000) / 10_000)
    assert (found.metrics["auc"], found.metrics["average_precision"]) == (1, 1)
    assert found.metrics["auc_low"] < 0.9  # five rows prove little


def test_f1_is_of_the_positive_class(evaluated):
    found = evaluated(np.repeat([0, 1], [95, 5]), np.full(100, 0.05))
    assert (found.metrics["f1"], found.metrics["auc"]) == (0, 0.5)


def test_one_class_has_no_auc(evaluated):
    found = evaluated(np.ones(3, int), np.array([0.2, 0.6, 0.9]))
    assert (found.metrics["auc"], found.roc) == (None, [])


@pytest.mark.parametrize("cells", [[[80, 5], [4, 11]], [[30, 4, 2], [5, 20, 5], [1, 3, 30]]])
def test_intervals_cover_the_truth_about_95_times_in_100(cells):
    truth, random = confusion.decision_scores(np.array(cells)), np.random.default_rng(0)
    samples = random.multinomial(200, np.ravel(cells) / 100, 100).reshape(-1, *np.shape(cells))
    found = [confusion.decision_intervals(sample) for sample in samples]
    for name, value in truth.items():
        covered = np.mean([each[name][0] <= value <= each[name][1] for each in found])
        assert covered >= 0.89, name
    assert np.mean([each["f1"][1] - each["f1"][0] for each in found]) < 0.3


def test_a_threshold_is_as_good_as_any(scored):
    random = np.random.default_rng(2)
    scores = random.random(2000).round(2)
    actual = (random.random(2000) < scores**4).astype(int)
    rows = scored(actual, scores)
    for rule, score in {
        "f1": metrics.f1_score,
        "balanced": metrics.balanced_accuracy_score,
    }.items():
        best = max(score(actual, scores >= each) for each in np.unique(scores))
        assert score(actual, scores >= best_threshold(rows, rule)) == pytest.approx(best)


def test_a_regression_agrees_with_scikit_learn_and_the_bootstrap(spark):
    random = np.random.default_rng(3)
    actual = 1e9 + random.normal(size=2000)
    predicted = actual + random.laplace(size=2000) / 3
    rows = np.column_stack([actual, predicted]).tolist()
    found = residuals.evaluate(spark.createDataFrame(rows, ["actual", "prediction"]), 1e9 + 1)

    measures = {
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }
    draws = random.integers(2000, size=(2000, 500))
    for name, measure in measures.items():
        assert found.metrics[name] == pytest.approx(measure(actual, predicted))
        assert found.metrics[f"baseline_{name}"] == pytest.approx(
            measure(actual, 0 * actual + 1e9 + 1)
        )
        spread = measure(actual[draws], predicted[draws], multioutput="raw_values").std()
        width = found.metrics[f"{name}_high"] - found.metrics[f"{name}_low"]
        assert width == pytest.approx(2 * 1.96 * spread, rel=0.12)
    assert (len(found.points), sum(band["rows"] for band in found.bands)) == (500, 2000)
