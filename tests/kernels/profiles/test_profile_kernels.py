from collections import Counter
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from firesteel.kernels.profiles import repeats
from firesteel.kernels.profiles.bins import choose_bins, has_long_tail
from firesteel.kernels.profiles.coding import encode
from firesteel.kernels.profiles.pairs import pair_sums
from firesteel.kernels.profiles.tallies import merge_surveys, survey

INTEGERS = st.integers(-(2**63), 2**63 - 1) | st.integers(-3, 3)


def blocks(table, count):
    size = -(-len(table) // count)
    return [encode(table.slice(start, size)) for start in range(0, len(table), size)]


def surveyed(values, kind=None, count=3):
    table = pa.table({"x": pa.array(values, kind)})
    return reduce(merge_surveys, map(survey, blocks(table, count)))[0]


@given(st.lists(st.none() | INTEGERS, min_size=1))
def test_integers_are_tallied_exactly(values):
    found = surveyed(values, pa.int64())
    tally = dict(zip(found.tally.keys.tolist(), found.tally.counts.tolist(), strict=True))
    assert tally == Counter(value for value in values if value is not None)
    assert found.missing == values.count(None)


@given(st.lists(st.none() | st.text(max_size=3), min_size=1))
def test_texts_are_tallied_exactly(values):
    found, texts = surveyed(values, pa.string()), [one for one in values if one is not None]
    labels = [label.decode() for label in found.tally.labels.to_pylist()]
    assert dict(zip(labels, found.tally.counts, strict=True)) == Counter(texts)
    assert (found.lengths.total, found.lengths.empty) == (len("".join(texts)), texts.count(""))


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=40))
def test_bins_rise_and_hold_the_values(values):
    edges = choose_bins(surveyed(values, pa.float64()), is_time=False).edges
    assert 2 <= len(edges) <= 45
    assert (edges[1:] > edges[:-1]).all()
    assert edges[0] <= min(values) <= max(values) < edges[-1] or max(values) == edges[-1] > 1e308


def test_decimal_fractions_fall_into_the_bins_that_they_start():
    values = np.tile(np.arange(30) / 10, 20)
    edges = choose_bins(surveyed(values), is_time=False).edges
    assert np.histogram(values, edges)[0].tolist() == [20] * 30


def test_only_a_long_tail_is_called_one():
    random = np.random.default_rng(0)
    draws = [random.normal(size=5000), random.exponential(size=5000), -random.pareto(1.5, 5000)]
    assert [has_long_tail(surveyed(values)) for values in draws] == [False, False, True]


@pytest.mark.parametrize("count", [1, 4, 25])
def test_sketches_take_over_from_the_tally_and_keep_their_bounds(count):
    random = np.random.default_rng(1)
    values = np.sort(np.concatenate([random.lognormal(size=400_000), np.full(400, 7.0)]))
    found, shares = surveyed(values, count=count), np.linspace(0.01, 0.99, 99)
    assert not found.tally.exact
    assert np.abs(values.searchsorted(found.quantiles(shares)) / len(values) - shares).max() < 0.001
    assert found.distinct == pytest.approx(400_001, rel=0.015)
    assert found.tally.keys[found.commonest(1)] == [7.0]
    assert found.ends.tolist() == [values[0], values[-1]]


@given(st.lists(st.tuples(*[st.none() | st.integers(0, 2)] * 3), min_size=1))
def test_rows_are_told_apart_by_values_and_by_where_the_nulls_are(rows):
    columns = [pa.array(column, pa.int32()) for column in zip(*rows, strict=True)]
    dealt = [dict(repeats.deal(block, 3)) for block in blocks(pa.table(columns, list("abc")), 2)]
    found = sum(repeats.count_distinct(at, [hands[at] for hands in dealt]) for at in range(3))
    assert found == len(set(rows))


def test_correlations_use_the_rows_that_each_pair_shares():
    random = np.random.default_rng(2)
    table = random.normal(size=(5, 9000)) + random.normal(size=9000)
    table[1:3][random.random((2, 9000)) < 0.3] = np.nan
    table[3] = np.where(np.isnan(table[1]), table[3], 0.1)  # constant only beside column 1
    found = pair_sums(list(table), [np.arange(9000)] * 5).correlations()
    assert_allclose(found, pd.DataFrame(table.T).corr(), atol=1e-12)
    assert np.isnan(found[1, 3])


def test_a_long_tail_is_found_behind_many_zeros():
    random, zeros = np.random.default_rng(0), np.zeros(9000)
    assert has_long_tail(surveyed(np.r_[zeros, random.lognormal(0, 2, 1000)]))
    assert not has_long_tail(surveyed(np.r_[zeros, random.normal(50, 5, 1000)]))
    assert not has_long_tail(surveyed(np.r_[zeros, np.ones(1000)]))
