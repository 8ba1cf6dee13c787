import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.metrics.pairwise import cosine_similarity

from firesteel.analyses.ratings.factors import Constants, Factors, Side
from firesteel.analyses.ratings.ids import NEW, Ids


def side(random, size):
    vectors = random.normal(size=(2, size, 3)).astype(np.float32)
    return Side(random.permutation(size) + 1, random.normal(size=size), *vectors)


def test_unknown_and_null_ids_are_new():
    numbers = Ids(pa.array(["a", "b"])).numbers(pa.array(["b", None, "z", "a", "b"]))
    assert numbers.tolist() == [1, NEW, NEW, 0, 1]


@given(st.integers(0, 1000), st.integers(1, 12))
def test_the_best_unseen_equal_a_full_sort(seed, top):
    random = np.random.default_rng(seed)
    users, items = side(random, 4), side(random, 1200)
    items.counts[:50] = 0  # these were only ever held out
    seen = random.random((5, 1200)) < np.array([[0], [0.5], [0.995], [1], [0.5]])
    factors = Factors(users, items, Constants(2000, 3.0, (1, 5), weight=0.25, pull=2.0))

    found = factors.best_unseen(np.array([0, 1, 2, 3, NEW]), csr_array(seen), top)

    predicted = 3 + users.biases[:, None] + items.biases + users.vectors @ items.vectors.T
    popularity = items.counts / 2000
    table = [*(users.interests @ items.interests.T + predicted / 4 + 2 * popularity), popularity]
    for ranked, given_scores, scores, skipped in zip(*found, table, seen, strict=True):
        expected = [item for item in np.argsort(-scores) if item >= 50 and not skipped[item]][:top]
        assert ranked.tolist() == (expected + [NEW] * top)[:top]
        assert given_scores[: len(expected)] == pytest.approx(scores[expected], abs=1e-5)


def test_similarity_is_the_cosine_of_interests_shrunk_for_rare_items():
    items = side(np.random.default_rng(0), 6)
    found = Factors(items, items, Constants(9)).directions()
    trust = np.sqrt(items.counts / (items.counts + 5))
    expected = cosine_similarity(items.interests) * np.outer(trust, trust)
    assert found.predict(*np.indices((6, 6)).reshape(2, -1)) == pytest.approx(
        expected.ravel(), 1e-4
    )
