"""How alike the values of two records are, column by column.

The measure is soft TF-IDF (Cohen, Ravikumar and Fienberg, 2003): the share of a value's words
that have a close counterpart in the other value, with rare words counting for more. So word order
is free, a misspelling costs little, and a word that is everywhere, such as "Ltd", decides nothing.
"""

import html
import unicodedata
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA, LCSseq, Prefix
from rapidfuzz.process import cpdist

UNDECIDED = 0.75
"""The likeness that speaks neither for a match nor against it."""

_MOVED = 0.9  # the same word in another column, as when first and last names change places
_SHORTENED = 0.85
_COMMON = 0.7  # below this rarity, a word is too frequent to be a slip of the pen
_LEAST_RARITY = 0.02
_REACH = 8  # keeps the work linear in the length of a value
_LONGEST_WORD = 64


def cleaned(values: pa.Array) -> pa.Array:
    """Words in lower case with one space between them, and no accents, punctuation or escapes."""
    plain = [
        unicodedata.normalize("NFKD", html.unescape(text) if ";" in text else text).casefold()
        for text in values.fill_null("").to_pylist()
    ]
    joined = pc.replace_substring_regex(
        pa.array(plain, pa.string()), r"[\x{300}-\x{36f}'\x{2019}]", ""
    )
    return pc.utf8_trim(pc.replace_substring_regex(joined, r"[^\pL\pN\pM]+", " "), " ")


class Side(NamedTuple):
    """One record of each pair: its cleaned values in a row, and a rarity from 0 to 1 per word."""

    values: pa.Array
    rarities: np.ndarray


class _Words(NamedTuple):
    cells: np.ndarray  # the position of each word's value, in ascending order
    codes: np.ndarray
    rarities: np.ndarray

    def at(self, chosen: np.ndarray) -> "_Words":
        return _Words(*(each[chosen] for each in self))

    def occur_in(self, other: "_Words", cells_together: int) -> np.ndarray:
        mine, theirs = ((w.cells // cells_together << 32) + w.codes for w in (self, other))
        return pc.is_in(pa.array(mine), pa.array(theirs)).to_numpy(zero_copy_only=False)


class _Texts(NamedTuple):
    texts: np.ndarray
    lengths: np.ndarray
    has_digit: np.ndarray

    @classmethod
    def of(cls, texts: pa.Array) -> "_Texts":
        parts = texts, pc.utf8_length(texts), pc.match_substring_regex(texts, r"\pN")
        return cls(*(part.to_numpy(zero_copy_only=False) for part in parts))

    def at(self, chosen: np.ndarray) -> "_Texts":
        return _Texts(*(each[chosen] for each in self))


def likeness(left: Side, right: Side, columns: int) -> np.ndarray:
    """From 0 to 1 for each pair and column. A blank value is like nothing."""
    cells = len(left.values)
    vocabulary, one, other = _words(left, right)
    likes = [words.occur_in(rest, 1).astype(float) for words, rest in ((one, other), (other, one))]
    loose = [np.flatnonzero(like == 0) for like in likes]
    weights = [one.rarities.copy(), other.rarities.copy()]
    *ends, close, rarity = _counterparts(one.at(loose[0]), other.at(loose[1]), vocabulary)

    shares, new_number = [], []
    for side, (words, rest) in enumerate(((one, other), (other, one))):
        like, weight, matched = likes[side], weights[side], loose[side][ends[side]]
        numeric = vocabulary.has_digit[words.codes]
        new_number.append(np.bincount(words.cells[numeric & (like == 0)], minlength=cells) > 0)
        like[(like == 0) & ~numeric & words.occur_in(rest, columns)] = _MOVED
        np.maximum.at(like, matched, close)
        np.minimum.at(weight, matched, rarity)  # a misspelling is no rarer than its word
        total = np.bincount(words.cells, weight, cells)
        shares.append(np.bincount(words.cells, like * weight, cells) / np.maximum(total, 1e-9))

    found = (shares[0] + shares[1]) / 2
    # However long two names are, "64 GB" is not "256 GB".
    found = np.where(new_number[0] & new_number[1], np.minimum(found, UNDECIDED), found)
    counts = [np.bincount(words.cells, minlength=cells) for words in (one, other)]
    return _with_spacing_forgiven(found, left.values, right.values, counts).reshape(-1, columns)


def _words(*sides: Side) -> tuple[_Texts, _Words, _Words]:
    lists = [
        pc.split_pattern(pc.if_else(pc.equal(side.values, ""), None, side.values), " ")
        for side in sides
    ]
    coded = pa.concat_arrays([each.flatten() for each in lists]).dictionary_encode()
    codes = np.split(coded.indices.to_numpy().astype(np.int64), [len(sides[0].rarities)])
    one, other = (
        _Words(
            pc.list_parent_indices(words).to_numpy().astype(np.int64),
            numbers,
            np.maximum(side.rarities, _LEAST_RARITY),
        )
        for words, numbers, side in zip(lists, codes, sides, strict=True)
    )
    return _Texts.of(coded.dictionary), one, other


def _counterparts(one: _Words, other: _Words, vocabulary: _Texts) -> tuple[np.ndarray, ...]:
    """The positions of words that are close, how close, and the lesser of their rarities."""
    first, stop = (np.searchsorted(other.cells, one.cells, side) for side in ("left", "right"))
    across = first + np.arange(len(one.cells)) - np.searchsorted(one.cells, one.cells)
    first, stop = np.maximum(first, across - _REACH), np.minimum(stop, across + _REACH + 1)
    counts = np.maximum(stop - first, 0)
    mine = np.repeat(np.arange(len(counts)), counts)
    theirs = np.arange(len(mine)) + np.repeat(stop - np.cumsum(counts), counts)

    close = _closeness(vocabulary.at(one.codes[mine]), vocabulary.at(other.codes[theirs]))
    rarities = one.rarities[mine], other.rarities[theirs]
    close = np.where(np.maximum(*rarities) < _COMMON, np.minimum(close, UNDECIDED), close)
    return tuple(each[close > 0] for each in (mine, theirs, close, np.minimum(*rarities)))


def _closeness(one: _Texts, other: _Texts) -> np.ndarray:
    """Of unequal words: high for a misspelling or an abbreviation, and otherwise 0."""
    if not len(one.texts):
        return np.zeros(0)
    longer, shorter = np.maximum(one.lengths, other.lengths), np.minimum(one.lengths, other.lengths)
    edits = cpdist(one.texts, other.texts, scorer=OSA.distance, score_cutoff=3)
    start = cpdist(one.texts, other.texts, scorer=Prefix.similarity)
    contracted = (start > 0) & (shorter <= 4)  # as "rd" is from "road"
    if (at := np.flatnonzero(contracted)).size:
        contracted[at] = (
            cpdist(one.texts[at], other.texts[at], scorer=LCSseq.similarity) == shorter[at]
        )
    numeric = one.has_digit | other.has_digit
    cases = [
        (numeric, np.where((edits == 1) & (longer >= 5), UNDECIDED, 0)),
        ((edits <= 3) & (3 * edits < longer + (edits > 1)), 1 - 0.6 * edits / longer),
        ((start == shorter) & (shorter >= 3), _SHORTENED),
        (contracted, UNDECIDED),
    ]
    return np.select([case for case, _ in cases], [value for _, value in cases])


def _with_spacing_forgiven(
    found: np.ndarray, left: pa.Array, right: pa.Array, counts: list[np.ndarray]
) -> np.ndarray:
    """Compare values that break into words differently as one word each."""
    joined = [pc.replace_substring(values, " ", "") for values in (left, right)]
    same = pc.equal(*joined).to_numpy(zero_copy_only=False) & (counts[0] > 0)
    lengths = [pc.utf8_length(each).to_numpy() for each in joined]
    alike = (abs(lengths[0] - lengths[1]) <= 1) & (lengths[0] <= _LONGEST_WORD)
    cells = np.flatnonzero(alike & (counts[0] != counts[1]) & (np.minimum(*counts) > 0) & ~same)
    close = _closeness(*(_Texts.of(each.take(cells)) for each in joined))
    found[cells] = np.maximum(found[cells], close)
    found[same] = 1
    return found
