def column(name, **changes):
    numbers = {
        "name": name,
        "type": "double",
        "kind": "number",
        "count": 9,
        "missing": 1,
        "distinct": 5,
        "moments": {"mean": 2.0, "std": 1.0, "skewness": 0.5},
        "quantiles": dict.fromkeys(("min", "p25", "median", "p75"), 1.5) | {"max": 99.0},
        "histogram": histogram("linear"),
        "outliers": 1,
        "top": [],
        "lengths": None,
        "counts": [3, 3, 3],
        "means": [1.0, 2.0, 3.0],
        "flags": ["outliers"],
        "approximate": ["distinct", "quantiles"],
    }
    return numbers | changes


def histogram(scale):
    parts = [[3, 0], [1, 2], [1, 1]]
    counts = {"rows": [5, 3], "below": 0, "above": 1, "populations": parts}
    return {"scale": scale, "edges": [1, 10, 100], **counts}


def text(name, value, flags):
    top = [{"value": v, "rows": 3, "populations": [2, 1, 0]} for v in (value, "")]
    lengths = {"shortest": 0, "longest": 9}
    words = {"type": "string", "kind": "text", "top": top, "ranks": [(1, 3), (5, 1)]}
    return column(
        name, **words, moments=None, quantiles={}, histogram=None, lengths=lengths, flags=flags
    )


def summaries(job, awkward):
    pairs = [{"first": awkward, "second": other} for other in ("b", "c")]
    drift = {"drifted": True, "population": awkward, "aspect": "values", "distance": 0.5}
    times = dict.fromkeys(("min", "median"), "2024-01-01") | {"max": "2024-02-01"}
    details = {
        "columns": [
            column(awkward),
            column("b", histogram=histogram("log")),
            *map(column, "cde"),
            column("at", kind="time", moments=None, quantiles=times, histogram=histogram("utc")),
            text("word", awkward, []),
            text("tag", awkward, ["long tail"]),
        ],
        "correlations": [
            p | {"pearson": 0.9, "spearman": -0.2, "approximate": True} for p in pairs
        ],
        "associations": [pair | {"cramers_v": 0.4} for pair in pairs],
        "sample": {
            "columns": [awkward, awkward],
            "pair": [(1, 2), (2, 3)],
            "explained": [0.6, 0.3],
            "components": [(0, 1, 0), (1, 0, 1)],
        },
        "by": awkward,
        "populations": [{"name": name, "rows": 3} for name in (awkward, "b", "c")],
        "drift": [
            drift | {"column": name, "p_value": 0.0, "approximate": True}
            for name in (awkward, *"bcde")
        ],
    }
    alone = {"by": None, "populations": [], "drift": []}
    return {
        "profile": job("describe", details | alone),
        "profile-by": job("describe", details | {"by": "other"}),
    }
