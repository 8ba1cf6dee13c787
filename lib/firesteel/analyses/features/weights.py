"""A model's largest weights, under the names of columns, categories and terms."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from pyspark.sql import DataFrame

from firesteel.analyses.details.features import Weight, WeightKind
from firesteel.analyses.features.encoders import Text
from firesteel.analyses.features.encoding import Encoding

SHOWN = 30


def largest(values: np.ndarray, count: int = SHOWN) -> list[int]:
    """The places of the values furthest from zero, the furthest first. Zeros are left out."""
    return [int(at) for at in np.argsort(-np.abs(values), kind="stable")[:count] if values[at]]


def largest_weights(
    encoding: Encoding, model: Any, classes: Sequence[str], rows: DataFrame
) -> tuple[WeightKind, list[Weight]]:
    """Whichever a Spark ML model has of importances and coefficients. It may have neither."""
    for name in ("featureImportances", "coefficientMatrix", "coefficients"):
        if hasattr(type(model), name):
            found = getattr(model, name)
            values = np.atleast_2d(found if isinstance(found, np.ndarray) else found.toArray())
            if name == "featureImportances":
                return "importance", _largest_importances(encoding, values[0], rows)
            return "coefficient", _largest_coefficients(encoding, values, classes, rows)
    return "importance", []


def _largest_coefficients(
    encoding: Encoding, coefficients: np.ndarray, classes: Sequence[str], rows: DataFrame
) -> list[Weight]:
    """`coefficients` has a row for each class, or one for the positive class or for a number."""
    favoured: Sequence[str | None] = classes[1:] if len(classes) == 2 else classes or [None]
    cells = [divmod(at, coefficients.shape[1]) for at in largest(coefficients.ravel())]
    features = encoding.features([place for _, place in cells], rows)
    return [
        Weight(name=features[place].name, weight=float(coefficients[i, place]), label=favoured[i])
        for i, place in cells
    ]


def _largest_importances(
    encoding: Encoding, importances: np.ndarray, rows: DataFrame
) -> list[Weight]:
    """Terms stand alone. The other features add up under their column's name."""
    totals: Counter[str] = Counter()
    for encoder, places in encoding.layout():
        if not isinstance(encoder, Text):
            totals[encoder.source.column] += importances[places].sum()
    terms = largest_terms(encoding, importances, rows)
    columns = [Weight(name=name, weight=float(total), label=None) for name, total in totals.items()]
    return sorted(columns + terms, key=lambda each: -each["weight"])[:SHOWN]


def largest_terms(encoding: Encoding, weights: np.ndarray, rows: DataFrame) -> list[Weight]:
    places = largest(weights * encoding.is_term())
    features = encoding.features(places, rows)
    return [Weight(name=features[at].name, weight=float(weights[at]), label=None) for at in places]
