def summaries(job, awkward):
    return {
        "sql": job("sql", {}),
        "nothing": job("sql", {}, first_rows=()),
    }
