"""Checking rules: all together, beside the usual one Spark action for each."""

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

import firesteel as fs
from benchmarks.generate import cached, generated
from benchmarks.workload import Quality, Workload

_CUSTOMERS = 50_000
_LANDS = ["DE", "FR", "NO", "SE", "UK"]

# Each rule, and the filter that finds the rows that break it.
_ROW_RULES = [
    *(
        ({"column": name, "required": True}, f"{name} IS NULL")
        for name in ("id", "customer", "copies", "paid")
    ),
    ({"column": "code", "required": True}, "code IS NULL OR trim(code) = ''"),
    ({"column": "land", "required": True}, "land IS NULL OR trim(land) = ''"),
    ({"column": "price", "required": True}, "price IS NULL OR isnan(price)"),
    ({"column": "price", "min": 0, "max": 900}, "NOT isnan(price) AND NOT price BETWEEN 0 AND 900"),
    ({"column": "copies", "min": 1, "max": 9}, "NOT copies BETWEEN 1 AND 9"),
    ({"column": "code", "pattern": "[0-9]{6}"}, "NOT code RLIKE '^[0-9]{6}$'"),
    ({"column": "land", "allowed": _LANDS}, f"land NOT IN {tuple(_LANDS)}"),
    ({"condition": "paid >= placed"}, "paid < placed"),
    ({"condition": "paid < placed + 60"}, "paid >= placed + 60"),
]


def orders(spark: SparkSession, scale: float) -> tuple[DataFrame, DataFrame]:
    """Orders in which most rules are broken now and then, and their customers."""

    def draw(random, count):
        def rarely():
            return random.random(count) < 0.002

        placed, ids = random.integers(19_000, 20_000, count), random.integers(2**62, size=count)
        return {
            "id": np.where(rarely(), np.roll(ids, 1), ids),
            "customer": pa.array(random.integers(_CUSTOMERS + 50, size=count), mask=rarely()),
            "code": pa.array(random.integers(99_000, 10**6, count)).cast(pa.string()),
            "land": pa.array([*_LANDS, "??"]).take(np.where(rarely(), 5, ids % 5)),
            "price": np.where(rarely(), np.nan, random.lognormal(3, 1.2, count)),
            "copies": random.geometric(0.5, count),
            "placed": placed,
            "paid": placed + random.geometric(0.1, count) - 3 * rarely(),
        }

    schema = (
        "id long, customer long, code string, land string, price double, copies long, "
        "placed long, paid long"
    )
    return cached(generated(spark, 6_000_000 * scale, draw, schema)), spark.range(_CUSTOMERS)


def together(tables: tuple[DataFrame, DataFrame]) -> list[int]:
    rows, customers = tables
    keyed = [
        {"column": "id", "unique": True},
        {"column": "customer", "references": customers, "to": "id"},
    ]
    result = fs.validate(rows, [*(rule for rule, _ in _ROW_RULES), *keyed])
    return [check["failed"] for check in result.details["checks"]]


def one_by_one(tables: tuple[DataFrame, DataFrame]) -> list[int]:
    rows, customers = tables
    repeats = rows.groupBy("id").count().where("count > 1").selectExpr("nvl(sum(count), 0)")
    orphans = rows.dropna(subset="customer").join(customers.toDF("customer"), "customer", "anti")
    counts = [rows.where(broken).count() for _, broken in _ROW_RULES]
    return [*counts, repeats.first()[0], orphans.count()]


WORKLOADS = [
    Workload(
        "validate",
        "validate, 6M rows, 15 rules",
        orders,
        {"firesteel": together, "stock": one_by_one},
        Quality("failures", lambda _, counts: sum(counts), lambda ours, stock: ours == stock),
    )
]
