import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firesteel.kernels.likeness import UNDECIDED, Side, cleaned, likeness


def compare(left, right, columns=1, common=()):
    def side(values):
        texts = cleaned(pa.array(values, pa.string()))
        words = " ".join(texts.to_pylist()).split()
        return Side(texts, np.array([0.0 if word in common else 1.0 for word in words]))

    return likeness(side(left), side(right), columns).ravel()


def test_cleaning():
    texts = ["  Crème-BRÛLÉE! ", "O'Neil &amp; Straße", "नमस्ते, 東京", None, "R&D; ok"]
    expected = ["creme brulee", "oneil strasse", "नमस्ते 東京", "", "r d ok"]
    assert cleaned(pa.array(texts)).to_pylist() == expected


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("ada lovelace", "Lovelace, Ada", 1),
        ("(555) 123-4567", "5551234567", 1),
        ("lovelace", "lovelcae", 1 - 0.6 / 8),
        ("ada lovelace", "a lovelace", (1 + UNDECIDED) / 2),
        ("ada king lovelace", "ada lovelace", (1 + 2 / 3) / 2),
        ("rd", "road", UNDECIDED),
        ("1998", "1999", 0),
        ("a b c d e f g 64", "a b c d e f g 256", UNDECIDED),
        ("", "", 0),
        ("ada", "", 0),
    ],
)
def test_values_worked_by_the_formula(left, right, expected):
    assert compare([left], [right]) == pytest.approx([expected])


def test_a_common_word_decides_nothing():
    unlike, alike = compare(["ace ltd", "ace ltd"], ["zed ltd", "ace"], common=["ltd"])
    assert unlike < 0.05
    assert alike > 0.95


def test_values_that_changed_places():
    assert compare(["ada", "king"], ["king", "ada"], columns=2) == pytest.approx([0.9, 0.9])


TEXT = st.text("abc1 ", max_size=14)


@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=6))
def test_a_pair_gets_the_same_in_any_batch_and_either_way_round(pairs):
    together = compare(*zip(*pairs, strict=True))
    assert together == pytest.approx([compare([b], [a])[0] for a, b in pairs])
    assert ((together >= 0) & (together <= 1)).all()
