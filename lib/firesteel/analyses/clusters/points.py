"""Encoded rows that are packed once, for any number of fits and measurements."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from typing import Any, Self, TypeVar

from pyspark.sql import DataFrame

from firesteel.analyses.features.encoding import FEATURES
from firesteel.analyses.options import Engine
from firesteel.engine.examples import ExampleColumns, pack_examples
from firesteel.engine.passes import fold
from firesteel.engine.resident import Resident
from firesteel.engine.vectors import to_matrix, vector_parts
from firesteel.errors import NotNative
from firesteel.kernels.examples import Matrix
from firesteel.kernels.merging import summed
from firesteel.ml.native import NativeEstimator

T = TypeVar("T")

_ROWS_AT_ONCE = 16_384  # a kernel may make a number for each row and each cluster


class Points:
    def __init__(self, encoded: DataFrame, engine: Engine):
        self._encoded, self._native = encoded, engine != "mllib"
        self._packed = Resident(encoded, partial(pack_examples, names=ExampleColumns(FEATURES)))

    def fit(self, estimator: NativeEstimator) -> Any:
        estimator._packed = self._packed
        return estimator.fit(self._encoded)

    def reduce(self, kernel: Callable[[Matrix], T], merge: Callable[[T, T], T] = summed) -> T:
        """Merge the kernel's results for all the rows, which it gets some at a time."""
        whole = partial(_in_chunks, kernel, merge)
        if self._native:
            with suppress(NotNative):
                return self._packed.use(
                    lambda packed: packed[0].reduce(lambda b: whole(b.features), merge=merge)
                )
        parts = self._encoded.select(vector_parts(self._encoded, FEATURES))
        return fold(parts, lambda table: whole(to_matrix(table, FEATURES)), merge)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._packed.release()


def _in_chunks(kernel: Callable[[Matrix], T], merge: Callable[[T, T], T], rows: Matrix) -> T:
    starts = range(0, rows.shape[0], _ROWS_AT_ONCE)
    return reduce(merge, (kernel(rows[start : start + _ROWS_AT_ONCE]) for start in starts))
