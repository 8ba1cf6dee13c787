def summaries(job, awkward):
    counts = {"passed": 1, "failed": 2, "missing": 0}
    details = {
        "checks": [
            {"check": awkward, "action": "reject", **counts},
            {"check": "x is below 0", "action": "warn", **counts},
        ],
        "table_checks": [{"check": awkward, "fault": awkward}, {"check": "rows", "fault": None}],
        "changes": [{"column": awkward, "step": awkward, "rows": 1}],
    }
    return {"etl": job("etl", {}) | {"findings": []}, "checked": job("etl", details)}
