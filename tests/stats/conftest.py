import numpy as np
import pandas as pd
import pytest

from firesteel.stats import ranking


@pytest.fixture(scope="session")
def rows():
    """Generated rows, with ties, skew, unequal groups and spreads, and every kind of gap."""
    random, n = np.random.default_rng(7), 900
    group = random.choice(["a", "b", "c"], n, p=[0.5, 0.3, 0.2])
    x = random.normal(50, 5, n)
    y = random.gamma(4, 1 + 0.1 * (group == "b")) + 0.03 * x
    frame = pd.DataFrame(
        {
            "group": pd.Series(group, dtype=object),
            "arm": random.integers(2, size=n),
            "x": x,
            "y": y,
            "stars": np.round(y / 2),
            "bought": random.logistic(size=n) < 0.1 * (x - 50) + 0.4 * (group == "a"),
        }
    )
    frame.loc[::41, "y"] = np.nan
    frame.loc[5::97, "group"] = None
    return frame


@pytest.fixture(scope="session")
def frame(spark):
    """Makes a DataFrame whose partitions are runs of the rows. NaN stays NaN."""

    def make(columns, partitions=2):
        table = pd.DataFrame(columns)
        kinds = {"f": "double", "i": "long", "b": "boolean", "O": "string"}
        schema = ", ".join(f"`{name}` {kinds[kind.kind]}" for name, kind in table.dtypes.items())
        records = list(zip(*(table[name].tolist() for name in table), strict=True))
        df = spark.createDataFrame(spark.sparkContext.parallelize(records, partitions), schema)
        return df.localCheckpoint()

    return make


@pytest.fixture(scope="session")
def df(frame, rows):
    """Sorted, so that the partitions differ as much as they can."""
    return frame(rows.sort_values("y"), partitions=3)


@pytest.fixture(scope="session")
def samples(rows):
    def of(value, by, *labels):
        return [rows.loc[rows[by] == label, value].dropna().to_numpy(float) for label in labels]

    return of


@pytest.fixture
def several_ranges(monkeypatch):
    monkeypatch.setattr(ranking, "_MOST_ENTRIES", 300)


@pytest.fixture(scope="session")
def agree():
    def check(ours, theirs, interval=None):
        expected = tuple(theirs)[:2]
        assert (ours.statistic, ours.p_value) == pytest.approx(expected, rel=1e-9, abs=0)
        if interval is not None:
            assert ours.interval == pytest.approx(tuple(interval), rel=1e-9)

    return check
