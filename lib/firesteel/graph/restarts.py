"""Where a personalized random walk restarts."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from firesteel.errors import UsageError
from firesteel.graph.lookups import numbers_of, require_ids
from firesteel.graph.native import NativeGraph
from firesteel.graph.stock import StockGraph

Favoured = Collection[Any] | Mapping[Any, float]


def shares_by_id(personalize: Favoured | None) -> dict[Any, float]:
    """Shares that sum to 1, or none if the walk may restart anywhere."""
    if personalize is None:
        return {}
    require_ids("personalize", personalize)
    weights = personalize if isinstance(personalize, Mapping) else dict.fromkeys(personalize, 1.0)
    total = sum(weights.values())
    if not 0 < total < math.inf or min(weights.values()) < 0:
        raise UsageError("The weights in personalize must be finite, not negative and not all 0.")
    return {vertex: float(weight / total) for vertex, weight in weights.items()}


def shares_by_number(graph: NativeGraph | StockGraph, shares: dict[Any, float]) -> dict[int, float]:
    by_number: dict[int, float] = defaultdict(float)
    for number, share in zip(
        numbers_of(graph, "personalize", shares), shares.values(), strict=True
    ):
        by_number[number] += share
    return by_number
