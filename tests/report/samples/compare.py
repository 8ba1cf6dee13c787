def summaries(job, awkward):
    test = {
        "name": "Welch's t-test",
        "reason": awkward,
        "alternative": "greater",
        "confidence": 0.95,
        "degrees_of_freedom": [2, 17.5],
        "effect_name": "Cohen's d",
        "estimate_name": "the difference",
    }
    shared = {"value": awkward, "by": awkward, "group_count": 20, "test": test}
    metrics = {"statistic": None, "p_value": 0.0, "estimate_low": 0.5, "estimate_high": None}
    groups = [
        {"group": name, "rows": 9, "mean": 2.0, "mean_low": end, "mean_high": end, "sd": end}
        | {"quantiles": list(range(41))}
        for name, end in [(awkward, 2.5), ("b", None)]
    ]
    pairs = [{"first": awkward, "second": "b", "difference": 1.5, "p_value": 1e-9}]
    cells = [
        {"group": group, "level": level, "rows": 3, "residual": -1.2}
        for group in (awkward, "b")
        for level in (awkward, "no")
    ]
    return {
        "compare_numbers": job("compare", shared | {"groups": groups, "pairs": pairs}, metrics),
        "compare_categories": job("compare", shared | {"cells": cells}, metrics),
    }
