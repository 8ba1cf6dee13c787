def summaries(job, awkward):
    clusters = [
        {"cluster": number, "rows": 3, "description": awkward, "profile": [1.5 - number, number]}
        for number in range(2)
    ]
    details = {
        "clusters": clusters,
        "axes": [awkward, "age"],
        "projection": {"points": [[0.5, 1, 0], [-1, 2, 1]], "explained": [0.6, 0.3]},
        "criterion": "silhouette",
        "candidates": [{"k": 2, "silhouette": 0.5}, {"k": 3, "silhouette": 0.4}],
    }
    return {"cluster": job("cluster", details)}
