import numpy as np
from scipy.sparse import random_array

from firesteel.analyses.ratings import parts
from firesteel.kernels.ratings import Layout


def test_both_layouts_learn_the_same_pairs_and_none_that_is_held_out():
    matrix = random_array((50, 40), density=0.5, format="csr", rng=0)
    by_user, by_item = (Layout(0, m.indptr, m.indices, m.data) for m in (matrix, matrix.tocsc()))
    rows = parts.Entries(*matrix.nonzero(), matrix.data)
    block = parts.Grouped(by_user, by_item, rows.where(np.tile(range(1000), 2)), rows.where([]))
    sizes = parts.bucket_sizes(block, 7)
    first, second = (parts.bucket_at(sizes, share) for share in (0.7, 0.8))

    validation = parts.divided(block, range(first, second), 7)
    test = parts.divided(block, range(second, parts.BUCKETS), 7)

    learnt, validated, tested = (
        set(zip(*each, strict=True)) for each in (validation.learnt, validation.held, test.held)
    )
    items = validation.by_item
    assert learnt == set(zip(items.others, parts.owners(items), items.values, strict=True))
    assert (len(learnt), len(validated), len(tested), len(test.held.users)) == (700, 100, 200, 400)
    assert learnt | validated == set(zip(*test.learnt, strict=True))
    assert len(learnt | validated | tested) == 1000
