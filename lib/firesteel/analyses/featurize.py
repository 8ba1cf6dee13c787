"""Encode a raw table as one vector for each row, for any Spark ML estimator."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pyspark.sql import Column, DataFrame

from firesteel.analyses import options
from firesteel.analyses.details.features import Weight
from firesteel.analyses.details.featurize import FeaturizeDetails
from firesteel.analyses.features.encoding import FEATURES, Encoding
from firesteel.analyses.features.fitting import fit_encoding
from firesteel.analyses.features.recipe import Recipe
from firesteel.analyses.features.sources import choose_sources
from firesteel.analyses.features.weights import largest_terms
from firesteel.analyses.fitted import FittedModel
from firesteel.analyses.options import Engine, Names, Scale
from firesteel.analyses.result import Result
from firesteel.engine.passes import cached, fold
from firesteel.engine.vectors import to_matrix, vector_parts
from firesteel.errors import UsageError, require_choice


@dataclass(frozen=True, repr=False)
class Featurizer(FittedModel):
    """Adds `features`, an MLlib vector."""

    job = "featurize"
    outputs = (FEATURES,)

    encoding: Encoding

    def check(self, df: DataFrame) -> None:
        self.encoding.check(df)

    def _score(self, df: DataFrame, carried: list[Column]) -> DataFrame:
        return self.encoding.encode(df, carried)

    def _write(self, folder: str) -> dict[str, Any]:
        return self.encoding.write(folder)

    @classmethod
    def _read(cls, folder: str, manifest: dict[str, Any]) -> Self:
        return cls(Encoding.read(folder, manifest))


def featurize(
    df: DataFrame,
    *,
    text: Names = (),
    ngrams: tuple[int, int] = options.NGRAMS,
    features: Names | None = None,
    exclude: Names = (),
    scale: Scale = options.SCALE,
    engine: Engine = "auto",
) -> Result:
    """Encode every column, or `features` and `text`.

    `ngrams` gives the fewest and the most words in a term.
    The result's data is `df` with its vectors, and its details are `FeaturizeDetails`.
    """
    require_choice("scale", scale, Scale)
    require_choice("engine", engine, Engine)
    if len(ngrams) != 2 or not 1 <= ngrams[0] <= ngrams[1]:
        raise UsageError(f"ngrams is {ngrams}. Give the fewest and the most words, such as (1, 2).")
    sources, unusable = choose_sources(df, text, features, exclude)
    with cached(df) as df:
        recipe = Recipe(scale=scale, ngrams=ngrams)
        encoding, notes = fit_encoding(df, sources, recipe, features, engine)
        terms = _heaviest_terms(encoding, df) if encoding.has_text else []
    model = Featurizer(encoding)
    summary = f"Encoded {notes.rows:,} rows as vectors of {encoding.width:,} features."
    return Result(
        job="featurize",
        metrics={"rows": notes.rows, "features": encoding.width},
        data=model.extended(df),
        model=model,
        findings=[summary, *notes.findings, *unusable],
        details=FeaturizeDetails(inputs=notes.inputs, terms=terms),
        engine=notes.engine,
    )


def _heaviest_terms(encoding: Encoding, df: DataFrame) -> list[Weight]:
    encoded = encoding.encode(df, [])
    totals: np.ndarray = fold(
        encoded.select(vector_parts(encoded, FEATURES)),
        lambda table: to_matrix(table, FEATURES).sum(axis=0),
    )
    return largest_terms(encoding, totals, df)
