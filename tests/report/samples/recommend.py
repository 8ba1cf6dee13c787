def summaries(job, awkward):
    trial = {"setting": "rating_penalty", "metric": "rmse", "validation": 0.9}
    details = {
        "top": 5,
        "similar": False,
        "settings": {"rating_penalty": 0.1},
        "trials": [trial | {"value": value, "training": 4 * value} for value in (0.1, 0.2)],
        "by_rating": [{"rating": 1, "mean_prediction": 2}, {"rating": 5, "mean_prediction": 4}],
        "most_recommended": [{"item": awkward, "users": 3, "similar": [awkward]}],
    }
    return {"recommend": job("recommend", details)}
