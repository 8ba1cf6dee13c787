import pytest


@pytest.fixture(scope="session")
def table(spark):
    """`table("a, b", "(1, 'x'), (2, null)")`: rows written as SQL, which need no Python worker."""
    return lambda names, rows: spark.sql(f"SELECT * FROM VALUES {rows} AS t({names})")


@pytest.fixture(scope="session")
def values():
    """A column's values, in the order of another."""
    return lambda df, name, by="id": [
        row[name] for row in sorted(df.collect(), key=lambda r: r[by])
    ]
