from functools import partial, reduce

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import connected_components

from firesteel.errors import DataError
from firesteel.kernels.graphs import components, edges, messages, triangles
from firesteel.kernels.graphs.messages import Pile, piled

SIZE = 12
vertices = st.integers(0, SIZE - 1)
multigraphs = st.lists(
    st.lists(st.tuples(vertices, vertices, st.floats(0, 9)), min_size=1, max_size=30),
    min_size=1,
    max_size=4,
)


def as_blocks(parts):
    tables = (pa.table(list(zip(*part, strict=True)), ["src", "dst", "weight"]) for part in parts)
    return [edges.renumber(edges.pack(table), pa.array(range(SIZE))) for table in tables]


def as_matrix(parts, weighted=False):
    matrix = np.zeros((SIZE, SIZE))
    for part in parts:
        for src, dst, weight in part:
            matrix[src, dst] += weight if weighted else 1
    return matrix


def exchange(blocks, split, *state):
    arrivals = {}
    for block in blocks:
        for destination, piece in split(block, *state):
            arrivals.setdefault(destination, []).append(piece)
    return arrivals.items()


def as_cells(blocks, rank, colours):
    pieces = exchange(blocks, triangles.split_into_cells, np.int32(rank), colours)
    return [triangles.make_cell(*each) for each in pieces]


@given(st.lists(st.tuples(st.none() | st.text(max_size=2), st.text(max_size=2)), min_size=1))
def test_numbers_follow_the_order_of_the_ids_and_give_the_edges_back(rows):
    src, dst = (pa.array(end, pa.string()) for end in zip(*rows, strict=True))
    ids = sorted({end for row in rows for end in row} - {None})

    packed = edges.pack(pa.table({"src": src, "dst": dst}))
    block = edges.renumber(packed, pa.array(ids))

    numbered = zip(block.vertices[block.src], block.vertices[block.dst], strict=True)
    assert [(ids[a], ids[b]) for a, b in numbered] == [row for row in rows if None not in row]
    assert packed.contents.null_ends == src.null_count


@pytest.mark.parametrize(
    ("weight", "shown"), [(-1.0, "-1"), (np.inf, "inf"), (np.nan, "missing"), (None, "missing")]
)
def test_an_unusable_weight_is_refused(weight, shown):
    with pytest.raises(DataError, match=f"weight is {shown},"):
        edges.pack(pa.table({"src": [1, 2], "dst": [2, 3], "weight": [1.0, weight]}))


@given(multigraphs)
def test_spreading_multiplies_by_the_transposed_adjacency(parts):
    values = np.arange(1.0, SIZE + 1)

    arrived = messages.add_up([messages.spread(each, values) for each in as_blocks(parts)], SIZE)

    assert_allclose(arrived, as_matrix(parts, weighted=True).T @ values, atol=1e-12)


@given(multigraphs)
def test_links_from_each_block_give_the_components_of_the_whole(parts):
    _, labels = connected_components(as_matrix(parts), directed=False)

    smallest = components.smallest_linked(list(map(components.links, as_blocks(parts))), SIZE)

    assert_array_equal(smallest, [list(labels).index(label) for label in labels])


@given(multigraphs, st.permutations(range(SIZE)), st.integers(1, 5))
def test_triangles_equal_the_diagonal_of_the_cubed_adjacency(parts, rank, colours):
    matrix = as_matrix(parts)
    simple = (matrix + matrix.T > 0) * (1 - np.eye(SIZE))

    cells = as_cells(as_blocks(parts), rank, colours)
    trios = exchange(cells, triangles.split_into_trios, colours)
    found = messages.add_up([triangles.count(trio, colours, SIZE) for trio in trios], SIZE)
    neighbours = messages.add_up([triangles.neighbours(cell, colours) for cell in cells], SIZE)

    assert_array_equal(found[rank], np.diag(np.linalg.matrix_power(simple, 3)) / 2)
    assert_array_equal(neighbours[rank], simple.sum(axis=0))
    assert sum(cell.tally.repeats for cell in cells) == matrix.sum() - np.count_nonzero(matrix)
    assert sum(cell.tally.self_loops for cell in cells) == np.trace(matrix)


@given(multigraphs, st.permutations(range(SIZE)), st.integers(1, 5))
def test_triangles_that_face_an_edge_each_way(parts, rank, colours):
    linked = (as_matrix(parts) > 0) * (1 - np.eye(SIZE))
    simple, mutual = np.maximum(linked, linked.T), linked * linked.T

    cells = as_cells(as_blocks(parts), rank, colours)
    trios = exchange(cells, triangles.split_into_trios, colours)
    found = messages.add_up([triangles.count_mutual(trio, colours, SIZE) for trio in trios], SIZE)

    assert_array_equal(found[rank], np.diag(simple @ mutual @ simple) / 2)
    assert sum(cell.tally.mutual for cell in cells) == mutual.sum() / 2
    assert sum(cell.tally.pairs for cell in cells) == simple.sum() / 2


def test_a_trio_holds_a_small_part_of_the_edges():
    complete = [[(a, b, 1.0) for a in range(SIZE) for b in range(a)]]

    trios = exchange(as_cells(as_blocks(complete), range(SIZE), 6), triangles.split_into_trios, 6)

    assert max(sum(len(cell.highs) for cell in cells) for _, cells in trios) == 3 * 2 * 2


def test_a_pile_stays_small_and_is_seldom_collapsed():
    collapsed = []

    def collapse(pieces):
        collapsed.append(len(pieces))
        return Pile([sum(pieces)], [100])

    pile = reduce(partial(piled, collapse=collapse, room=50), [Pile([1], [10])] * 1000)

    assert sum(pile.pieces) == 1000
    assert max(collapsed) == 12
    assert len(collapsed) < 100
