"""Spark SQL with bound parameters, and the checks that a query must pass."""
