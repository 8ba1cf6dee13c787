import operator
from collections import namedtuple
from itertools import compress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from firesteel.engine.blocks import Blocks
from firesteel.engine.budget import Budget
from firesteel.engine.tasks import Done, LocalBlocks, MergeTree
from firesteel.errors import DataError


def by_remainder(blocks, divisor):
    return blocks.exchange(
        lambda block: ((rest, block[block % divisor == rest]) for rest in range(divisor)),
        combine=lambda _, pieces: np.concatenate(pieces),
        destinations=divisor + 1,
    )


def test_blocks_are_bounded_and_hold_every_row_in_order(pack_numbers):
    blocks = pack_numbers(1000, partitions=7)

    contents = blocks.map(np.array)

    assert max(map(len, contents)) <= 102
    assert_array_equal(np.concatenate(contents), np.arange(1000))
    assert blocks.map(lambda _, first: first, blocks.first_rows) == [part[0] for part in contents]
    assert blocks.rows == 1000
    assert blocks.placement.rebuilds == 0


def test_empty_partitions_make_no_blocks(pack_numbers):
    assert pack_numbers(2, partitions=5).map(len) == [1, 1]
    assert not pack_numbers(0, partitions=2)


def test_results_merge_in_block_order_even_over_several_jobs(pack_numbers, workspace):
    blocks = pack_numbers(1000, partitions=5)
    workspace.budget = Budget(2000)

    merged = blocks.reduce(np.ndarray.tolist, merge=operator.add, returns=1000)

    assert merged == list(range(1000))


@given(st.lists(st.integers(0, 3), min_size=1, max_size=20))
def test_the_merge_tree_is_the_same_whichever_task_holds_each_partition(task_of):
    tree = MergeTree({2 * at: at for at in range(len(task_of))}, lambda left, right: (left, right))
    leaves = [Done((partition,), "", partition) for partition in tree.leaves]
    held = [list(compress(leaves, (each == task for each in task_of))) for task in range(4)]

    branches = [branch for own in held for branch in tree.branches(own)]

    assert tree.root(sorted(branches)) == tree.root(leaves)
    assert len(list(tree.branches(leaves))) == len(leaves).bit_count()


def test_named_tuples_add_by_field_and_large_state_arrives(pack_numbers):
    Totals = namedtuple("Totals", "rows total")
    doubled = np.arange(100_000) * 2

    totals = pack_numbers(500, 2).reduce(lambda ids, by: Totals(len(ids), by[ids].sum()), doubled)

    assert totals == (500, 499 * 500)


def test_exchange_regroups_in_order_and_skips_empty_destinations(pack_numbers):
    regrouped = by_remainder(pack_numbers(1000, 3).derive(np.add, 3), 3)

    assert regrouped.map(np.ndarray.tolist) == [list(range(3 + r, 1003, 3)) for r in range(3)]


def test_a_small_solver_runs_in_one_task_with_the_same_bits(pack_numbers):
    blocks = pack_numbers(1000, partitions=3)

    def solver(passes):
        return type(passes), passes.reduce(lambda ids: np.sqrt(ids).sum())

    kind, total = blocks.solve(solver)

    assert kind is (LocalBlocks if blocks.placement.on_one_executor else Blocks)
    assert total == solver(blocks)[1]


@pytest.mark.parametrize("keep_bytes", [None, 8])
def test_a_lost_or_short_block_is_rebuilt(pack_numbers, lose, keep_bytes):
    blocks = pack_numbers(1000, partitions=4)
    lose(blocks, [4], keep_bytes)

    assert blocks.solve(lambda passes: passes.reduce(np.sum)) == 999 * 500
    assert blocks.placement.rebuilds == 1


def test_an_exchange_survives_losing_its_source_and_its_result(pack_numbers, lose):
    source = pack_numbers(600, partitions=2)
    lose(source, [0])
    regrouped = by_remainder(source, 2)
    lose(source, range(len(source)))
    lose(regrouped, [1])

    assert regrouped.map(np.ndarray.tolist) == [list(range(r, 600, 2)) for r in range(2)]


@pytest.mark.parametrize(
    "step",
    [
        lambda blocks, kernel: blocks.map(kernel),
        lambda blocks, kernel: blocks.derive(kernel),
        lambda blocks, kernel: blocks.exchange(kernel, combine=max, destinations=2),
        lambda blocks, kernel: blocks.workspace.pack(blocks.workspace.spark.range(9), kernel),
    ],
    ids=["pass", "derive", "exchange", "pack"],
)
def test_a_mistake_found_in_a_task_arrives_without_a_java_trace(pack_numbers, step):
    def refuse(_):
        raise DataError("Row 3 is wrong.")

    with pytest.raises(DataError, match=r"^Row 3 is wrong\.$"):
        step(pack_numbers(10, 2), refuse)
