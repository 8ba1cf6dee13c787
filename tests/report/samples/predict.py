def summaries(job, awkward):
    return {
        "predict": job("predict", {"counts": [{"value": awkward, "rows": 3}]}),
    }
