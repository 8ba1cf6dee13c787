def summaries(job, awkward):
    return {
        "recommend": job(
            "recommend",
            {
                "top": 5,
                "by_rating": [
                    {"rating": 1, "mean_prediction": 2},
                    {"rating": 5, "mean_prediction": 4},
                ],
                "most_recommended": [{"item": awkward, "users": 3}],
            },
        ),
    }
