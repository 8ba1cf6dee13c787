def summaries(job, awkward):
    shape = {
        "top_vertices": [{"id": awkward, "pagerank": 0.5}],
        "degrees": [{"low": low, "high": 2 * low, "vertices": 4} for low in (0, 1, 16)],
        "components": [{"component": awkward, "vertices": 3}],
    }
    communities = {
        "largest": [{"community": awkward, "size": 9, "conductance": None}],
        "profile": [[2, 2, 0.5], [16, 19, 0.1]],
    }
    additions = {
        "component_sizes": [{"low": low, "high": low, "components": 2} for low in (1, 2, 9)],
        "power_law": {
            "alpha": 2.5,
            "standard_error": 0.1,
            "x_min": 1.0,
            "tail": 8,
            "line": [[1, 6.0], [32, 0.01]],
        },
        "communities": communities,
        "propagated_communities": communities,
        "bridges": [[awkward, 12.0]],
        "pairs_by_hops": [[1, 0.4], [2, 1.0]],
        "labels": [{"label": awkward, "known": 2, "predicted": 5}],
    }
    return {"graph": job("graph", shape), "graph-additions": job("graph", shape | additions)}
