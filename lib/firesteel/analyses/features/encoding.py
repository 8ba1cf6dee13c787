"""The fitted encoders of a table: applying them, naming their features and saving them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pyarrow as pa
from pydantic import TypeAdapter
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructField

from firesteel.analyses.features.encoders import (
    Category,
    Encoder,
    Feature,
    Number,
    Text,
    side_by_side,
)
from firesteel.analyses.features.sources import (
    require_sizes,
    require_sources,
    vector_struct,
)
from firesteel.analyses.features.terms import Terms, select_terms
from firesteel.engine.appending import append_column, sparse_vectors, vector_field
from firesteel.engine.vectors import vector_parts
from firesteel.io import storage
from firesteel.kernels.examples import Matrix
from firesteel.text import TfIdfModel

FEATURES = "features"

_ENCODERS: TypeAdapter[list[Encoder]] = TypeAdapter(list[Encoder])


@dataclass(frozen=True)
class Encoding:
    encoders: Sequence[Encoder]
    terms: Mapping[int, Terms]  # for the position of each Text among the encoders

    @property
    def width(self) -> int:
        return sum(encoder.width for encoder in self.encoders)

    @property
    def has_text(self) -> bool:
        return bool(self.terms)

    def layout(self) -> Iterator[tuple[Encoder, slice]]:
        """Each encoder, and its places in the vector."""
        start = 0
        for encoder in self.encoders:
            yield encoder, slice(start, start := start + encoder.width)

    def is_term(self) -> np.ndarray:
        return self._by_place([isinstance(encoder, Text) for encoder in self.encoders])

    def is_number(self) -> np.ndarray:
        return self._by_place([isinstance(encoder, Number) for encoder in self.encoders])

    def middle(self) -> np.ndarray:
        """The encoded training mean of each number, and 0 for the other features."""
        return self._by_place(
            [(e.fill - e.offset) / e.scale if isinstance(e, Number) else 0.0 for e in self.encoders]
        )

    def features(self, places: Sequence[int], rows: DataFrame) -> dict[int, Feature]:
        """What stands at `places`. Terms are looked up in `rows`, the training rows."""
        found: dict[int, Feature] = {}
        for position, (encoder, own) in enumerate(self.layout()):
            wanted = {place - own.start for place in places if own.start <= place < own.stop}
            if isinstance(encoder, Text):
                named = self.terms[position].features(wanted, rows) if wanted else {}
            else:
                named = {place: encoder.feature(place) for place in wanted}
            found |= {own.start + place: feature for place, feature in named.items()}
        return found

    def check(self, df: DataFrame) -> None:
        require_sources(df, list(dict.fromkeys(encoder.source for encoder in self.encoders)))
        vectors = (encoder for encoder in self.encoders if encoder.source.kind == "vector")
        require_sizes(df, {encoder.source.column: encoder.width for encoder in vectors})

    def unknown_categories(self, df: DataFrame) -> dict[str, int]:
        """For each column of categories that has any, the rows whose value is not a level."""
        categories = [encoder for encoder in self.encoders if isinstance(encoder, Category)]
        if not categories:
            return {}
        names = [f"input{position}" for position in range(len(categories))]
        values = df.select(*_inputs(df, categories, names))
        counts = values.select(
            *(
                F.count_if(~F.col(n).isin(each.levels))
                for n, each in zip(names, categories, strict=True)
            )
        ).collect()[0]
        return {each.source.column: n for each, n in zip(categories, counts, strict=True) if n}

    def encode(self, df: DataFrame, carried: Sequence[Column]) -> DataFrame:
        """The `carried` columns, which must have plain names, and then `FEATURES`."""
        names = [f"input{position}" for position in range(len(self.encoders))]
        inputs = df.select(*carried, *_inputs(df, self.encoders, names))
        outputs = [*inputs.columns[: len(carried)], FEATURES]
        parts: list[Any] = list(names)
        for position, terms in self.terms.items():
            inputs = terms.attach(inputs, names[position])
            parts[position] = F.struct(*vector_parts(inputs, names[position])).alias(
                names[position]
            )

        steps = [
            partial(select_terms, self.terms[position].kept) if isinstance(e, Text) else e.encode
            for position, e in enumerate(self.encoders)
        ]
        vectors = partial(_vectors, steps)
        return append_column(inputs, F.struct(*parts), self._field(), vectors).select(outputs)

    def write(self, folder: str) -> dict[str, Any]:
        """Write the TF-IDF models, and return the rest for the manifest."""
        for position, terms in self.terms.items():
            terms.model.save(_terms_folder(folder, position))
        return {"encoders": _ENCODERS.dump_python(list(self.encoders))}

    @classmethod
    def read(cls, folder: str, manifest: Mapping[str, Any]) -> Self:
        encoders = _ENCODERS.validate_python(manifest["encoders"])
        terms = {
            position: Terms(encoder, TfIdfModel.load(_terms_folder(folder, position)))
            for position, encoder in enumerate(encoders)
            if isinstance(encoder, Text)
        }
        return cls(encoders, terms)

    def _field(self) -> StructField:
        field = vector_field(FEATURES, self.width)
        if nominal := [
            {"idx": own.start, "num_vals": len(encoder.levels) + 1}
            for encoder, own in self.layout()
            if isinstance(encoder, Category) and encoder.numbered
        ]:
            field.metadata["ml_attr"]["attrs"] = {"nominal": nominal}
        return field

    def _by_place(self, by_encoder: list[Any]) -> np.ndarray:
        return np.repeat(by_encoder, [encoder.width for encoder in self.encoders])


def _inputs(df: DataFrame, encoders: Sequence[Encoder], names: Sequence[str]) -> Iterator[Column]:
    fields = {field.name: field for field in df.schema}
    for encoder, name in zip(encoders, names, strict=True):
        source, field = encoder.source, fields[encoder.source.column]
        if source.kind == "vector":
            yield vector_struct(df, source.column, encoder.width).alias(name)
        else:
            yield F.expr(f"{source.sql(field)} as {name}")


def _vectors(steps: Sequence[Callable[[pa.Array], Matrix]], inputs: pa.Array) -> Iterable[pa.Array]:
    if len(inputs):
        rows = side_by_side(
            [step(each) for step, each in zip(steps, inputs.flatten(), strict=True)]
        )
        yield sparse_vectors(rows.indptr, rows.indices.astype(np.int32), rows.data, rows.shape[1])


def _terms_folder(folder: str, position: int) -> str:
    return storage.join(folder, f"tfidf-{position}")
