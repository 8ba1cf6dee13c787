def summaries(job, awkward):
    return {
        "etl": job("etl", {}) | {"findings": []},
    }
