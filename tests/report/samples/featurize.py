def summaries(job, awkward):
    return {
        "featurize": job(
            "featurize",
            {
                "terms": [{"name": awkward, "weight": 2.0}, {"name": "constructor", "weight": 1.0}],
                "inputs": [{"column": awkward, "kind": "text", "width": 9, "missing": 0}],
            },
        ),
    }
