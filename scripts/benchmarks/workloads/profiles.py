"""Profiles, against `summary()`, which gives only counts, two moments and five quantiles."""

from functools import partial

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

import firesteel as fs
from benchmarks.generate import cached, generated
from benchmarks.workload import Quality, Workload

_QUARTILES = {"25%": ("p25", 0.25), "50%": ("median", 0.5), "75%": ("p75", 0.75)}
_FLIGHTS = """
    year int, month int, day int, dep_time int, sched_dep_time int, dep_delay int, arr_time int,
    sched_arr_time int, arr_delay int, carrier string, flight int, tailnum string, origin string,
    dest string, air_time int, distance int, hour int, minute int, time_hour timestamp
"""


def flights(spark: SparkSession, scale: float, rows: int) -> DataFrame:
    """Generated in the shape of nycflights13: skewed delays, gaps and Zipf categories."""

    def draw(random, count):
        def zipf(values):
            return (values ** random.random(count)).astype(np.int32)

        def names(stem, values):
            return pa.array([f"{stem}{at}" for at in range(values)]).take(zipf(values))

        def clock(minutes):
            return minutes // 60 % 24 * 100 + minutes % 60

        day, planned = random.integers(0, 365, count), random.integers(300, 1440, count)
        distance = 80 + zipf(214) * 977 % 2600
        delay = (random.lognormal(2, 1.3, count) - 10).astype(int)
        air = (distance / 7.5 + random.gamma(4, 5, count)).astype(int)
        late = delay + random.normal(-5, 18, count).astype(int)
        cancelled = random.random(count) < 0.025
        columns = {
            "year": np.full(count, 2013),
            "month": day * 12 // 365 + 1,
            "day": day % 31 + 1,
            "dep_time": pa.array(clock(planned + delay), mask=cancelled),
            "sched_dep_time": clock(planned),
            "dep_delay": pa.array(delay, mask=cancelled),
            "arr_time": pa.array(clock(planned + air + late), mask=cancelled),
            "sched_arr_time": clock(planned + air),
            "arr_delay": pa.array(late, mask=cancelled | (random.random(count) < 0.003)),
            "carrier": names("C", 17),
            "flight": zipf(8500),
            "tailnum": names("N1", 4044),
            "origin": names("OR", 4),
            "dest": names("D", 106),
            "air_time": pa.array(air, mask=cancelled),
            "distance": distance,
            "hour": planned // 60,
            "minute": planned % 60,
        }
        narrow = {
            name: array.cast(pa.int32()) if array.type == pa.int64() else array
            for name, array in zip(columns, map(pa.array, columns.values()), strict=True)
        }
        hours = (15706 + day) * 24 + planned // 60
        return narrow | {"time_hour": pa.array(hours * 3_600_000_000, pa.timestamp("us", "UTC"))}

    return cached(generated(spark, rows * scale, draw, _FLIGHTS))


def measurements(spark: SparkSession, scale: float, rows: int, width: int) -> DataFrame:
    """A text id and correlated, long-tailed doubles. No value repeats, so sketches do the work."""

    def draw(random, count):
        values = np.exp(random.normal(size=count) + random.normal(size=(width, count)))
        columns = {f"x{at}": pa.array(x, mask=x > 50) for at, x in enumerate(values)}
        return {"id": pa.array(random.integers(0, 2**62, count)).cast(pa.string()), **columns}

    schema = ", ".join(["id string", *(f"x{at} double" for at in range(width))])
    return cached(generated(spark, rows * scale, draw, schema))


def _ours(df: DataFrame) -> dict[str, tuple[int, list[float]]]:
    return {
        column["name"]: (column["count"], [column["quantiles"][q] for q, _ in _QUARTILES.values()])
        for column in fs.describe(df).details["columns"]
        if column["kind"] == "number"
    }


def _stock(df: DataFrame) -> dict[str, tuple[int, list[float]]]:
    rows = {row["summary"]: row for row in df.summary().collect()}
    return {
        name: (int(rows["count"][name]), [float(rows[q][name]) for q in _QUARTILES])
        for name, kind in df.dtypes
        if kind in ("int", "double")
    }


def _rank_error(df: DataFrame, found: dict[str, tuple[int, list[float]]]) -> float:
    """The furthest that a quartile is from its rank, as a share of rows. A wrong count gives 1."""
    errors = []
    for name, (count, quartiles) in found.items():
        x, rows = F.col(name), F.count(name)
        errors.append((rows != count).cast("double"))
        for (_, share), value in zip(_QUARTILES.values(), quartiles, strict=True):
            errors += [F.count_if(x < value) / rows - share, share - F.count_if(x <= value) / rows]
    return max(df.select(errors).first())


RANK_ERROR = Quality("rank error", _rank_error, lambda ours, stock: ours <= 0.001)


def describe(name, description, data, target, headline=False) -> Workload:
    sides = {"firesteel": _ours, "stock": _stock}
    return Workload(
        name, description, data, sides, RANK_ERROR, {"stock": target}, headline=headline
    )


WORKLOADS = [
    describe(
        "describe", "describe, 5.4M x 19", partial(flights, rows=5_400_000), 10, headline=True
    ),
    describe(
        "describe-distinct",
        "describe, 1M x 19, no value repeated",
        partial(measurements, rows=1_000_000, width=18),
        target=4,
    ),
    describe("describe-1k", "describe, 1,000 x 19", partial(flights, rows=1000), target=1),
]
