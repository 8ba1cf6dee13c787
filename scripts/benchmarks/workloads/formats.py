"""XML and web logs, from generated files to typed Parquet."""

import atexit
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

import firesteel as fs
from benchmarks.workload import Quality, Workload

_WORDS = "pale ale stout hops barley malt yeast brew cask bitter lager porter caf\xe9 r&amp;d"
_AGENTS = (
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/{}.0.0.0 Safari/537.36",
    "Mozilla/5.0 (X11; Linux x86_64; rv:{0}.0) Gecko/20100101 Firefox/{0}.0",
    "Mozilla/5.0 (compatible; Crawler/2.{}; +http://www.example.com/bot.html)",
)
_COMBINED = (
    r'^(\S+) \S+ (\S+) \[([^\]]+)\] "(\S+) (\S+) ([^"]+)" (\d{3}) (\S+) "([^"]*)" "([^"]*)"$'
)
_GROUPS = "client user time method path protocol status bytes referrer agent"


def orders(random: Random, count: int) -> Iterator[str]:
    """Nested records with attributes, lists of varying length and optional elements."""
    words = _WORDS.split()
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<orders>'
    for number in range(count):
        day = f"2024-{random.randint(1, 12):02}-{random.randint(1, 28):02}"
        yield f'  <order id="{number}" placed="{day}">'
        yield f"    <customer><name>{' '.join(random.choices(words, k=2))}</name>"
        yield f"      <city>{random.choice(words)}ton</city></customer>"
        for _ in range(random.randint(1, 4)):
            yield f'    <item sku="K{random.randrange(10**5)}">'
            yield f"      <quantity>{random.randint(1, 9)}</quantity>"
            yield f"      <price>{random.lognormvariate(2, 1):.2f}</price></item>"
        if random.random() < 0.3:
            yield f"    <note>{' '.join(random.choices(words, k=20))}</note>"
        yield "  </order>"
    yield "</orders>"


def requests(random: Random, count: int) -> Iterator[str]:
    """Apache's combined format, at about ten requests a second."""
    for number in range(count):
        minutes, second = divmod(number // 10, 60)
        hours, minute = divmod(minutes, 60)
        time = f"{1 + hours // 24 % 28:02}/May/2024:{hours % 24:02}:{minute:02}:{second:02} +0200"
        client = f"198.18.{random.randrange(256)}.{random.randrange(256)}"
        path = f"/articles/{int(random.paretovariate(0.5))}/index.html?s={random.getrandbits(24):x}"
        status = random.choices((200, 304, 404), (90, 7, 3))[0]
        size = "-" if status == 304 else int(random.lognormvariate(9, 2))
        referrer = random.choice(("-", f"https://www.example.com/tags/{random.randrange(999)}/"))
        agent = random.choice(_AGENTS).format(random.randint(90, 130))
        yield f'{client} - - [{time}] "GET {path} HTTP/1.1" {status} {size} "{referrer}" "{agent}"'


def _file(lines: Callable, name: str, records: int, spark: SparkSession, scale: float) -> Path:
    folder = tempfile.mkdtemp(prefix="firesteel-bench-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with (path := Path(folder, name)).open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines(Random(0), max(10, int(records * scale))))
    return path


def _ours(path: Path) -> str:
    fs.write(fs.read(path), out := str(path.with_name("firesteel")))
    return out


def _stock(read: Callable[[str], DataFrame], path: Path) -> str:
    read(str(path)).write.parquet(out := str(path.with_name("stock")), mode="overwrite")
    return out


def _stock_xml(path: str) -> DataFrame:
    return fs.session().read.format("xml").option("rowTag", "order").load(path)


def _stock_log(path: str) -> DataFrame:
    groups = enumerate(_GROUPS.split(), start=1)
    columns = [F.regexp_extract("value", _COMBINED, group).alias(name) for group, name in groups]
    types = {
        "time": F.to_timestamp("time", "dd/MMM/yyyy:HH:mm:ss Z"),
        "status": F.col("status").cast("bigint"),
        "bytes": F.expr("try_cast(bytes as bigint)"),
    }
    return fs.session().read.text(path).select(columns).withColumns(types)


def _total(name: str, expression: str) -> Quality:
    def measure(_: Path, out: str) -> float:
        return fs.session().read.parquet(out).selectExpr(f"sum({expression})").first()[0]

    return Quality(name, measure, lambda ours, stock: ours == stock)


WORKLOADS = [
    Workload(
        "xml",
        "XML of 200k nested orders, 77 MB, types inferred, to Parquet",
        partial(_file, orders, "orders.xml", 200_000),
        {"firesteel": _ours, "stock": partial(_stock, _stock_xml)},
        _total("items ordered", "aggregate(item.quantity, 0L, (sum, one) -> sum + one)"),
        {"stock": 1},
    ),
    Workload(
        "logs",
        "access log of 1M lines, 213 MB, to Parquet",
        partial(_file, requests, "access.log", 1_000_000),
        {"firesteel": _ours, "stock": partial(_stock, _stock_log)},
        _total("checksum", "ifnull(bytes, 0) + status + unix_seconds(time) % 997 + length(agent)"),
        {"stock": 1},
    ),
]
