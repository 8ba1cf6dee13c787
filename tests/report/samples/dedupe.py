def summaries(job, awkward):
    details = {
        "threshold": 0.5,
        "columns": [{"column": awkward, "disagrees": 0.1}],
        "scores": [{"low": 0.0, "high": 0.05, "pairs": 9}, {"low": 0.9, "high": 0.95, "pairs": 2}],
        "sizes": [{"rows": rows, "entities": 20 - rows} for rows in range(1, 15)],
        "largest": [{"entity": 1, "rows": 14, "values": [[awkward], ["b"]]}],
    }
    return {"dedupe": job("dedupe", details, {"rows": 3, "entities": 2})}
