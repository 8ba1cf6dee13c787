def summaries(job, awkward):
    trait = {"name": awkward, "deviation": 1.5}
    return {
        "cluster": job(
            "cluster",
            {
                "clusters": [{"cluster": 0, "rows": 3, "description": awkward, "traits": [trait]}],
                "candidates": [{"k": 2, "silhouette": 0.5}, {"k": 3, "silhouette": 0.4}],
            },
        ),
    }
