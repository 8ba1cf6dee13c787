def classify(job, labels, weight_kind):
    binary = len(labels) == 2
    corners = [(0, 0), (0.1, 0.8), (1, 1)] if binary else []
    details = {
        "positive": labels[0] if binary else None,
        "roc": [{"false_positive_rate": x, "true_positive_rate": y} for x, y in corners],
        "confusion": [{"actual": label, "predicted": labels[0], "rows": 7} for label in labels],
        "classes": [
            {"label": c, "rows": 7, "precision": 1.0, "recall": 0.5, "f1": 0.6} for c in labels
        ],
        "weight_kind": weight_kind,
        "weights": [{"name": c, "weight": at - 0.5, "label": c} for at, c in enumerate(labels)],
    }
    return job("classify", details, {"accuracy": 0.5, "baseline_accuracy": 0.25, "auc": None})


def summaries(job, awkward):
    return {
        "binary": classify(job, [awkward, "no"], "coefficient"),
        "forest": classify(job, [awkward, "no"], "importance"),
        "many": classify(job, [awkward, *"abcdefghijkl"], "coefficient"),
    }
