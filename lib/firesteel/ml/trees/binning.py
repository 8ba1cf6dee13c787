"""Looking at packed examples to choose their bins."""

from typing import NamedTuple, Self

import numpy as np
from pyspark.sql import DataFrame

from firesteel.engine.blocks import Blocks, Passes
from firesteel.engine.examples import ExampleColumns
from firesteel.errors import NotNative
from firesteel.kernels.classes import MOST_CLASSES
from firesteel.kernels.trees import quantiles
from firesteel.kernels.trees.bins import Bins, Layout
from firesteel.kernels.trees.totals import Totals, merged, totals_of
from firesteel.ml.attributes import declared_categories, declared_classes

MOST_BINS = 2**16

_FEWEST_SAMPLED_ROWS = 10_000  # to place the bins' edges, as in MLlib
_SAMPLED_VALUE_BYTES = 48  # with the copies that arranging them by feature takes
_SPARSE_BELOW = 1 / 32  # of values stored


class Binning(NamedTuple):
    """What the columns' metadata says."""

    columns: ExampleColumns
    categories: np.ndarray  # of each feature, or 0
    classifies: bool
    declared_classes: int | None

    @classmethod
    def of(cls, rows: DataFrame, columns: ExampleColumns, width: int, classifies: bool) -> Self:
        assert columns.label
        categories = declared_categories(rows, columns.features, width)
        return cls(columns, categories, classifies, declared_classes(rows, columns.label))

    def classes(self, totals: Totals) -> int:
        return max(2, self.declared_classes or len(totals.label_sums)) if self.classifies else 0


def look(examples: Blocks, binning: Binning, max_bins: int, seed: int) -> tuple[Totals, Layout]:
    if max(binning.categories.max(), max_bins) > MOST_BINS:
        raise NotNative(f"a feature may have at most {MOST_BINS:,} bins or categories")
    return examples.solve(_look, binning, max_bins, seed, examples.workspace.budget.bytes)


def binned_bytes(rows: int, totals: Totals, layout: Layout) -> int:
    bin_bytes = layout.bins.dtype.itemsize
    if layout.sparse:
        features = totals.stored_values * (4 + bin_bytes) + rows * 8
    else:
        features = rows * len(layout.bins.categories) * bin_bytes
    return features + rows * 8 * (1 + layout.weighted)


def _look(
    examples: Passes, binning: Binning, max_bins: int, seed: int, budget: int
) -> tuple[Totals, Layout]:
    columns, categories, classifies, declared = binning
    class_limit = (declared or MOST_CLASSES) if classifies else 0
    totals = examples.reduce(totals_of, class_limit, columns.label, merge=merged)
    return totals, Layout(
        _choose_bins(examples, categories, totals, max_bins, seed, budget),
        sparse=totals.stored_values < _SPARSE_BELOW * examples.rows * len(categories),
        weighted=totals.weighted,
        column=columns.features,
    )


def _choose_bins(
    examples: Passes, categories: np.ndarray, totals: Totals, max_bins: int, seed: int, budget: int
) -> Bins:
    """Quantiles of a sample of the rows, for as many features at a time as the budget allows."""
    rows = min(max(max_bins**2, _FEWEST_SAMPLED_ROWS), totals.rows_with_weight)
    sample_bytes = rows * totals.stored_values / examples.rows * _SAMPLED_VALUE_BYTES
    step = max(1, int(len(categories) * budget / max(budget, sample_bytes)))
    share, edges = rows / totals.rows_with_weight, []
    for start in range(0, len(categories), step):
        features = slice(start, start + step)
        samples = examples.map(quantiles.sample, examples.first_rows, share, seed, features)
        edges += quantiles.choose_edges(samples, categories[features], max_bins)
    return Bins.of(edges, categories)
