def fitted(names, weight_kind, measure):
    """What the details of classify and regress share."""
    trial = {"model": "boosted", "settings": {"maxLeaves": 15, "regParam": 0.5}, "training": 0.1}
    return {
        "label": names[0],
        "measure": measure,
        "trials": [trial | {"validation": 0.2}, trial | {"validation": 0.3}],
        "fit": {"training": 0.1, "test": 0.2, "baseline": 0.4, "verdict": names[0]},
        "weight_kind": weight_kind,
        "weights": [{"name": c, "weight": at - 0.5, "label": c} for at, c in enumerate(names)],
    }


def classify(job, labels, weight_kind):
    binary = len(labels) == 2
    corners = [(0, 0), (0.1, 0.8), (1, 1)] if binary else []
    details = fitted(labels, weight_kind, "Brier score") | {
        "positive": labels[0] if binary else None,
        "threshold": None,
        "roc": [
            {"false_positive_rate": x, "true_positive_rate": y, "threshold": 1 - y, "precision": 1}
            for x, y in corners
        ],
        "calibration": [{"claimed": 0.1, "seen": 0.2}, {"claimed": 0.9, "seen": 0.8}],
        "confusion": [{"actual": label, "predicted": labels[0], "rows": 7} for label in labels],
        "classes": [
            {"label": c, "rows": 7, "precision": 1.0, "recall": 0.5, "f1": 0.6} for c in labels
        ],
    }
    accuracy = {"accuracy": 0.5, "accuracy_low": 0.4, "accuracy_high": 0.6}
    return job("classify", details, accuracy | {"baseline_accuracy": 0.25, "auc": None})


def regress(job, awkward):
    details = fitted([awkward, "age"], "coefficient", "RMSE") | {
        "points": [{"actual": 1, "prediction": 2}, {"actual": 5, "prediction": 4}],
        "errors": [{"low": -1, "high": 0, "rows": 1}, {"low": 0, "high": 1, "rows": 1}],
    }
    return job("regress", details, {"rmse": 1.0, "baseline_rmse": 2.0, "r2": None, "test_rows": 2})


def summaries(job, awkward):
    return {
        "binary": classify(job, [awkward, "no"], "coefficient"),
        "forest": classify(job, [awkward, "no"], "importance"),
        "many": classify(job, [awkward, *"abcdefghijkl"], "coefficient"),
        "regress": regress(job, awkward),
    }
