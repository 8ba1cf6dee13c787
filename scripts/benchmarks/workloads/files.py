"""Generated orders in one text file, read with no schema and written as Parquet."""

import operator
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

import firesteel as fs
from benchmarks.workload import Quality, Workload

_ROWS_PER_DRAW = 20_000
_REMARKS = ["ring twice", "leave at the door, please", 'the 12" one', "gift", "call first"]


class Files(NamedTuple):
    spark: SparkSession
    source: str
    out: str
    folder: tempfile.TemporaryDirectory  # deletes the files when this is dropped


def _orders(random: np.random.Generator, first: int, count: int) -> dict[str, pa.Array]:
    """Keys, amounts and times that seldom repeat, categories and counts that do, and gaps."""

    def whole(low: int, high: int, missing: float = 0) -> pa.Array:
        return pa.array(random.integers(low, high, count), mask=random.random(count) < missing)

    def coded(prefix: str, choices: int) -> pa.Array:
        ranks = (choices ** random.random(count)).astype(np.int64)
        return pc.binary_join_element_wise(prefix, pa.array(ranks).cast(pa.string()), "")

    placed = pa.array(1_700_000_000 + random.integers(0, 10**8, count), pa.timestamp("s"))
    return {
        "order_id": pa.array(np.arange(first, first + count)),
        "customer": coded("C", 10**6),
        "placed": placed,
        "due": placed.cast(pa.date32()),
        "product": coded("SKU-", 20_000),
        "shop": coded("S", 300),
        "channel": pa.array(["web", "app", "phone", "shop"]).take(whole(0, 4)),
        "quantity": whole(1, 12),
        "price": pa.array(random.lognormal(3.5, 1.2, count).round(2)),
        "discount": pa.array(random.choice([0, 0.05, 0.1, 0.25], count)),
        "weight": pa.array(random.gamma(2, 1.5, count).round(3)),
        "latitude": pa.array(random.normal(48, 4, count).round(5)),
        "longitude": pa.array(random.normal(9, 8, count).round(5)),
        "distance": whole(1, 3_000),
        "delay": whole(-30, 400, missing=0.03),
        "rating": whole(1, 6, missing=0.6),
        "visits": whole(0, 200),
        "returned": pa.array(random.random(count) < 0.07),
        "remark": pa.array(_REMARKS).take(whole(0, len(_REMARKS), missing=0.9)),
    }


def _as_csv(columns: dict[str, pa.Array], is_first: bool) -> str:
    doubled = pc.replace_substring(columns["remark"], '"', '""')
    columns["remark"] = pc.binary_join_element_wise('"', doubled, '"', "")
    cells = [column.cast(pa.string()).fill_null("") for column in columns.values()]
    lines = pc.binary_join_element_wise(*cells, ",").to_pylist()
    return "\n".join([*([",".join(columns)] if is_first else []), *lines, ""])


def _as_json(columns: dict[str, pa.Array], is_first: bool) -> str:
    for name in ("placed", "due"):
        columns[name] = columns[name].cast(pa.string())
    inner = ["latitude", "longitude", "distance"]
    columns["address"] = pa.StructArray.from_arrays([columns.pop(name) for name in inner], inner)
    lengths = np.append(0, (columns["quantity"].to_numpy() % 4).cumsum())
    tags = columns["shop"].take(np.arange(lengths[-1]) % len(columns["shop"]))
    columns["tags"] = pa.ListArray.from_arrays(lengths, tags)
    records = pa.table(columns).to_pandas(integer_object_nulls=True)
    return str(records.to_json(orient="records", lines=True, double_precision=5))


def _file(name: str, size: int, spell: Callable[..., str]) -> Callable[..., Files]:
    def make(spark: SparkSession, scale: float) -> Files:
        folder = tempfile.TemporaryDirectory()
        source, random, rows = Path(folder.name, name), np.random.default_rng(0), 0
        with source.open("w") as file:
            while file.tell() < size * scale:
                file.write(spell(_orders(random, rows, _ROWS_PER_DRAW), rows == 0))
                rows += _ROWS_PER_DRAW
        return Files(spark, str(source), f"{folder.name}/out", folder)

    return make


def _ours(files: Files) -> str:
    fs.write(fs.read(files.source), out := f"{files.out}-firesteel")
    return out


def _stock(read: Callable[[Files], DataFrame]) -> Callable[[Files], str]:
    def convert(files: Files) -> str:
        read(files).write.mode("overwrite").parquet(out := f"{files.out}-stock")
        return out

    return convert


def _stock_csv(files: Files) -> DataFrame:
    return files.spark.read.csv(files.source, header=True, inferSchema=True, escape='"')


def _fingerprint(files: Files, out: str) -> float:
    """Changes with any value, but not with the width of its type or the order of the columns."""
    table = files.spark.read.parquet(out)
    if "address" in table.columns:
        table = table.select("*", "address.*").drop("address")
    texts = [F.col(name).cast("string") for name in sorted(table.columns)]
    return float(table.agg(F.sum(F.hash(*texts) % 2**20)).collect()[0][0])


_SAME_VALUES = Quality("fingerprint of the values", _fingerprint, operator.eq)

WORKLOADS = [
    Workload(
        name="csv",
        description="500 MB of CSV, 19 columns, types inferred, to Parquet",
        data=_file("orders.csv", 500_000_000, _as_csv),
        sides={"firesteel": _ours, "stock": _stock(_stock_csv)},
        quality=_SAME_VALUES,
        targets={"stock": 2.5},
        headline=True,
    ),
    Workload(
        name="json",
        description="500 MB of JSON Lines with nested fields, types inferred, to Parquet",
        data=_file("orders.jsonl", 500_000_000, _as_json),
        sides={"firesteel": _ours, "stock": _stock(lambda f: f.spark.read.json(f.source))},
        quality=_SAME_VALUES,
        targets={"stock": 1},
    ),
]
