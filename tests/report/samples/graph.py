def summaries(job, awkward):
    return {
        "graph": job(
            "graph",
            {
                "top_vertices": [{"id": awkward, "pagerank": 0.5}],
                "degrees": [{"low": low, "high": 2 * low, "vertices": 4} for low in (0, 1, 16)],
                "components": [{"component": awkward, "vertices": 3}],
            },
        ),
    }
