"""Finding the same person under different spellings. Stock Spark has nothing to compare with."""

from functools import cache

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

import firesteel as fs
from benchmarks.generate import cached, computed, generated
from benchmarks.workload import Quality, Workload

COLUMNS = ["given", "family", "street", "town", "postcode", "born", "phone"]
_WAYS = ["Road", "Street", "Lane"]
_SYLLABLES = [a + b + c for a in "bdfghjklmnprstvw" for b in "aeiou" for c in ("", "n", "r", "l")]


@cache
def _names(count: int, seed: int) -> tuple[list[str], np.ndarray]:
    """Made-up names, and shares that follow Zipf's law as real names do."""
    random = np.random.default_rng(seed)
    names = ["".join(random.choice(_SYLLABLES, random.integers(2, 4))) for _ in range(count)]
    shares = 1 / (np.arange(count) + 5)
    return names, shares / shares.sum()


def _originals(random: np.random.Generator, count: int) -> list[list[str]]:
    def pick(size, seed):
        names, shares = _names(size, seed)
        return random.choice(size, count, p=shares), names

    given, family, street, town = (
        [(at, names[at]) for at in chosen]
        for chosen, names in (pick(800, 1), pick(8000, 2), pick(5000, 3), pick(1500, 4))
    )
    return [
        [
            given[at][1].title(),
            family[at][1].title(),
            f"{random.integers(1, 200)} {street[at][1]} {random.choice(_WAYS)}",
            town[at][1].title(),
            str(10_000 + 37 * town[at][0] + random.integers(4)),
            str(np.datetime64("1940-01-01") + random.integers(25_000)),
            str(random.integers(10**8, 10**9)),
        ]
        for at in range(count)
    ]


def misspelt(random: np.random.Generator, text: str) -> str:
    at = random.integers(max(len(text) - 1, 1))
    letter = random.choice(list("0123456789" if text[at : at + 1].isdigit() else "aeilnorst"))
    head, tail = text[:at], text[at:]
    slips = [letter + tail, letter + tail[1:], tail[1:], tail[1::-1] + tail[2:], " " + tail]
    return head + slips[random.integers(len(slips))]


def _copy(random: np.random.Generator, person: list[str], stranger: list[str]) -> list[str]:
    """With one to five faults: a misspelling, a blank, another's value, or names swapped."""
    person = list(person)
    for _ in range(random.integers(1, 6)):
        at, fault = random.integers(len(person)), random.random()
        if fault < 0.65:
            person[at] = misspelt(random, person[at])
        elif fault < 0.95:
            person[at] = "" if fault < 0.8 else stranger[at]
        else:
            person[:2] = person[1::-1]
    return person


def people(spark: SparkSession, scale: float, rows: int = 50_000) -> DataFrame:
    """`person` is the truth. Half of the people have copies, and some have many."""

    def draw(random, count):
        originals, found = _originals(random, count + 1), []
        for person in originals:
            truth = int(random.integers(2**62))
            copies = [
                _copy(random, person, originals[random.integers(count)])
                for _ in range(random.geometric(0.5) - 1)
            ]
            found += [[truth, *row] for row in (person, *copies)]
            if len(found) >= count:
                break
        columns = zip(*(found[at] for at in random.permutation(count)), strict=True)
        return dict(zip(["person", *COLUMNS], map(pa.array, columns), strict=True))

    schema = ", ".join(["person long", *(f"{name} string" for name in COLUMNS)])
    return cached(generated(spark, rows * scale, draw, schema))


def pair_f1(_: DataFrame, found: DataFrame) -> float:
    def pairs(*keys):
        return found.groupBy(*keys).count().selectExpr("sum(count * (count - 1))").first()[0]

    return 2 * pairs("person", "entity") / (pairs("person") + pairs("entity"))


WORKLOADS = [
    Workload(
        "dedupe",
        "dedupe, 50k people, 7 columns",
        people,
        {"firesteel": lambda rows: computed(fs.dedupe(rows, COLUMNS).data)},
        Quality("pair F1", pair_f1, lambda ours, _: ours >= 0.95),
    )
]
