"""How one column becomes features. The fields of these classes are part of the saved format."""

import calendar
import math
from itertools import groupby
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, Field
from scipy import sparse

from firesteel.analyses.details.features import Unit
from firesteel.analyses.features.sources import Source
from firesteel.engine.vectors import to_matrix
from firesteel.kernels.examples import Matrix


class Feature(NamedTuple):
    """One place in the vector. In the column's own units its value is `offset + scale * x`."""

    name: str
    unit: Unit = "share"
    offset: float = 0.0
    scale: float = 1.0


class _Encoder(BaseModel, frozen=True):
    source: Source


class Number(_Encoder, frozen=True):
    """A number or a date, scaled. A missing one takes the training mean."""

    encoder: Literal["number"] = "number"
    fill: float
    offset: float
    scale: float

    @property
    def width(self) -> int:
        return 1

    def encode(self, values: pa.Array) -> Matrix:
        return ((values.fill_null(self.fill).to_numpy() - self.offset) / self.scale)[:, None]

    def feature(self, place: int) -> Feature:
        unit: Unit = "date" if self.source.kind == "date" else "mean"
        return Feature(self.source.column, unit, self.offset, self.scale)


class Absence(_Encoder, frozen=True):
    """Whether the value is missing, which can say as much as the value."""

    encoder: Literal["absence"] = "absence"

    @property
    def width(self) -> int:
        return 1

    def encode(self, values: pa.Array) -> Matrix:
        return values.is_null().to_numpy(zero_copy_only=False).astype(float)[:, None]

    def feature(self, place: int) -> Feature:
        return Feature(f"{self.source.column} is missing")


class Category(_Encoder, frozen=True):
    """One feature for each level. Any other value sets none of them."""

    encoder: Literal["category"] = "category"
    levels: list[str]
    numbered: bool = False
    """Instead, one feature: the level's number, or for any other value the number of levels."""

    @property
    def width(self) -> int:
        return 1 if self.numbered else len(self.levels)

    def encode(self, values: pa.Array) -> Matrix:
        places = pc.index_in(values, value_set=pa.array(self.levels, values.type))
        if self.numbered:
            return places.fill_null(len(self.levels)).to_numpy().astype(float)[:, None]
        return one_hot(places.fill_null(-1).to_numpy(), self.width)

    def feature(self, place: int) -> Feature:
        name = self.source.column
        return Feature(name if self.numbered else f"{name} = {self.levels[place]}")


_CYCLES = {
    "weekday": list(calendar.day_name),
    "month": list(calendar.month_name)[1:],
    "hour": [f"hour {hour}" for hour in range(24)],
}


class Cycle(_Encoder, frozen=True):
    """The place of a date in the week, the year or the day."""

    encoder: Literal["cycle"] = "cycle"
    cycle: Literal["weekday", "month", "hour"]

    @property
    def width(self) -> int:
        return len(_CYCLES[self.cycle])

    def encode(self, values: pa.Array) -> Matrix:
        seconds = np.round(values.fill_null(0).to_numpy() * 86400).astype(np.int64)
        if self.cycle == "weekday":
            steps = seconds // 86400 + calendar.THURSDAY  # as 1 January 1970 was
        elif self.cycle == "month":
            steps = seconds.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
        else:
            steps = seconds // 3600
        return one_hot(
            np.where(values.is_null().to_numpy(zero_copy_only=False), -1, steps % self.width),
            self.width,
        )

    def feature(self, place: int) -> Feature:
        return Feature(f"{self.source.column}: {_CYCLES[self.cycle][place]}")


class Vector(_Encoder, frozen=True):
    """A vector or an array of numbers, as it is."""

    encoder: Literal["vector"] = "vector"
    width: int

    def encode(self, values: pa.Array) -> Matrix:
        return vector_rows(values, self.source.column)

    def feature(self, place: int) -> Feature:
        return Feature(f"{self.source.column}[{place}]", "mean")


class Text(_Encoder, frozen=True):
    """The commonest `width` terms of a TF-IDF model, which is saved beside this."""

    encoder: Literal["text"] = "text"
    width: int


Encoder = Annotated[
    Number | Absence | Category | Cycle | Vector | Text, Field(discriminator="encoder")
]


def side_by_side(parts: list[Matrix]) -> sparse.csr_array:
    """The parts as one matrix, with each row's indices in order, as MLlib needs them."""
    runs = groupby(parts, key=sparse.issparse)
    blocks = [
        each for is_sparse, run in runs for each in (run if is_sparse else [np.hstack([*run])])
    ]
    return sparse.hstack([sparse.csr_array(each) for each in blocks], format="csr").sorted_indices()


def vector_rows(parts: pa.Array, name: str) -> Matrix:
    return to_matrix(pa.Table.from_struct_array(parts), name)


def usable_scale(*candidates: float) -> float:
    """The first that can divide: a constant column has no spread, and a huge one overflows."""
    return next(scale for scale in (*candidates, 1.0) if 0 < scale < math.inf)


def one_hot(places: np.ndarray, width: int) -> sparse.csr_array:
    """A one in each row at its place, or nothing where that is -1."""
    known = places >= 0
    starts = np.concatenate([[0], np.cumsum(known)])
    return sparse.csr_array((np.ones(known.sum()), places[known], starts), (len(places), width))
