from functools import reduce

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from firesteel.errors import DataError
from firesteel.kernels.merging import summed
from firesteel.kernels.statistics import groups, ranks, resampling, tallies
from firesteel.kernels.statistics.moments import Moments

tables = st.lists(
    st.lists(st.tuples(st.integers(-9, 9).map(float), st.integers(0, 2)), min_size=1, max_size=30),
    min_size=1,
    max_size=4,
)


def as_table(rows):
    values, labels = zip(*rows, strict=True)
    return pa.table({"value": values, "label": labels})


def sorted_ranges(parts, ranges):
    """What Spark's shuffle makes of the tables."""
    tallied = list(tallies.tally_tables(0, map(as_table, parts), "y", "g"))
    cuts = tallies.even_cuts([one.outline for one in tallied], ranges)
    pieces = zip(*(tallies.cut_up(one, [0, 1, 2], cuts) for one in tallied), strict=True)
    return [next(tallies.assemble(number, arrivals)) for number, arrivals in enumerate(pieces)]


@given(tables)
def test_merged_moments_are_those_of_the_whole(parts):
    columns = [np.array(part)[:, 0] for part in parts]
    ours, x = reduce(Moments.merged, map(Moments.of, columns)), np.concatenate(columns)
    expected = x.mean(), ((x - x.mean()) ** 2).sum(), ((x - x.mean()) ** 3).sum(), x.min(), x.max()
    found = ours.mean, ours.squares, ours.cubes, ours.low, ours.high
    assert found == pytest.approx(expected, abs=1e-9)


@given(tables, st.integers(1, 5))
def test_ranges_know_every_rank(parts, ranges):
    values, labels = np.concatenate(parts).T
    found, n = sorted_ranges(parts, ranges), len(values)
    sums, ties = reduce(summed, (ranks.rank_sums(part, n) for part in found))
    centered = stats.rankdata(values) - (n + 1) / 2
    assert sums.tolist() == [centered[labels == label].sum() for label in range(3)]
    assert ties == sum(t**3 - t for t in np.unique(values, return_counts=True)[1])
    every = [np.arange((labels == label).sum()) for label in range(3)]
    first = np.concatenate([ranks.values_at(part, every)[0] for part in found])
    assert first.tolist() == sorted(values[labels == 0])


def test_zeros_of_either_sign_are_one_group_and_nan_is_none():
    table = as_table([(1.0, 0.0), (2.0, -0.0), (3.0, np.nan), (4.0, None), (None, 5.0)])
    assert {key: part.tolist() for key, part in groups.split(table, "y", "g").items()} == {
        0: [1, 2]
    }


def test_an_id_makes_too_many_groups():
    with pytest.raises(DataError, match="'g' has more than 10,000 different values"):
        groups.split(as_table([(1.0, label) for label in range(10_001)]), "y", "g")


@pytest.mark.parametrize("replace", [False, True])
def test_resampled_sums_have_their_textbook_mean_and_variance(replace):
    x = np.r_[np.random.default_rng(0).exponential(size=5000), np.full(1000, 3.0)]
    part = tallies.Range(0, [tallies.Tally(*np.unique(x, return_counts=True))])
    drawn, replicates = 2000, 8000
    draws = np.full((1, replicates), drawn)
    if replace:
        [sums] = resampling.bootstrap_sums(part, [draws], [x.mean()], seed=1)
    else:
        sums = resampling.permuted_sums(part, draws, x.mean(), seed=1)
    variance = drawn * x.var() * (1 if replace else (len(x) - drawn) / (len(x) - 1))
    assert abs(sums.mean()) < 3 * (variance / replicates) ** 0.5
    assert sums.var() == pytest.approx(variance, rel=0.05)
