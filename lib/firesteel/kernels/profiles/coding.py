"""Rows as small codes into each column's sorted, distinct values.

Most of a profile is then work on the distinct values alone. Integers and times (as microseconds)
stay exact, and a text is known by its 64-bit hash, its length and its first bytes.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

LABEL_BYTES = 120

_NO_LABELS, _NO_LENGTHS = pa.array([], pa.binary()), np.empty(0, np.int32)


class Coded(NamedTuple):
    """One column of one block."""

    keys: np.ndarray  # ascending: int64 or float64 for numbers, uint64 hashes for text
    codes: np.ndarray  # each row's place in `keys`, or len(keys) where it is null or NaN
    labels: pa.Array = _NO_LABELS  # for text, beside `keys`
    lengths: np.ndarray = _NO_LENGTHS

    def counts(self) -> np.ndarray:
        """The rows with each key, and then the rows with none."""
        return np.bincount(self.codes, minlength=len(self.keys) + 1)


class CodedRows(NamedTuple):
    """The columns laid end to end, since a block may have only so many arrays."""

    codes: np.ndarray  # columns by rows
    keys: np.ndarray
    key_types: np.ndarray
    key_starts: np.ndarray
    labels: pa.Array
    lengths: np.ndarray
    label_starts: np.ndarray
    hashes: np.ndarray  # of the distinct rows, ascending

    def columns(self) -> Iterator[Coded]:
        for at, codes in enumerate(self.codes):
            keys = self.keys[slice(*self.key_starts[at : at + 2])].view(self.key_types[at])
            texts = slice(*self.label_starts[at : at + 2])
            yield Coded(keys, codes, self.labels[texts], self.lengths[texts])


def encode(table: pa.Table) -> CodedRows:
    columns = [_coded(column.combine_chunks()) for column in table.columns]
    narrowest = np.min_scalar_type(max(len(column.keys) for column in columns))
    return CodedRows(
        codes=np.array([column.codes for column in columns], narrowest),
        keys=np.concatenate([column.keys.view(np.uint64) for column in columns]),
        key_types=np.array([column.keys.dtype.char for column in columns]),
        key_starts=np.cumsum([0, *(len(column.keys) for column in columns)]),
        labels=pa.concat_arrays([column.labels for column in columns]),
        lengths=np.concatenate([column.lengths for column in columns]),
        label_starts=np.cumsum([0, *(len(column.labels) for column in columns)]),
        hashes=distinct(_row_hashes(columns)),
    )


def distinct(hashes: np.ndarray) -> np.ndarray:
    """`np.unique`, whose hash table takes many times as long as a sort when few values repeat."""
    ordered = np.sort(hashes)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def scrambled(bits: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64, by which each bit of a uint64 comes to depend on all."""
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


def _coded(column: pa.Array) -> Coded:
    if pa.types.is_string(column.type):
        return _coded_text(column)
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("us"), safe=False)
    if pa.types.is_floating(column.type):
        values = column.cast(pa.float64()).to_numpy(zero_copy_only=False) + 0.0  # -0.0 is 0.0
        return _coded_numbers(values, ~np.isnan(values))
    values = column.cast(pa.int64()).fill_null(0).to_numpy()
    return _coded_numbers(values, column.is_valid().to_numpy(zero_copy_only=False))


def _coded_numbers(values: np.ndarray, present: np.ndarray) -> Coded:
    if present.all():
        return Coded(*_unique(values))
    keys, places = _unique(values[present])
    codes = np.full(len(values), len(keys), np.int32)
    codes[present] = places
    return Coded(keys, codes)


def _unique(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted distinct values, and each value's place. Close integers need no sort."""
    if values.dtype.kind == "i" and len(values):
        low = values.min()
        if int(values.max()) - int(low) < 4 * len(values):
            offsets = values - low
            taken = np.bincount(offsets) > 0
            return np.flatnonzero(taken) + low, (np.cumsum(taken, dtype=np.int32) - 1).take(offsets)
    keys, places = np.unique(values, return_inverse=True)
    return keys, places.astype(np.int32)


def _coded_text(column: pa.Array) -> Coded:
    encoded = column.dictionary_encode()
    texts, size = encoded.dictionary.cast(pa.binary()), len(encoded.dictionary)
    each = map(xxhash.xxh3_64_intdigest, texts.to_numpy(zero_copy_only=False))
    hashes = np.fromiter(each, np.uint64, size)
    order = hashes.argsort()
    places = np.full(size + 1, size, np.int32)
    places[order] = np.arange(size)
    return Coded(
        keys=hashes[order],
        codes=places.take(encoded.indices.fill_null(size).to_numpy()),
        labels=pc.binary_slice(texts, 0, LABEL_BYTES).take(order),
        lengths=pc.utf8_length(encoded.dictionary).to_numpy()[order],
    )


def _row_hashes(columns: list[Coded]) -> np.ndarray:
    """Tabulation hashing: the sum of a random number for each (column, value)."""
    salts = np.random.PCG64(0).random_raw((len(columns), 2))
    hashes = np.zeros(len(columns[0].codes), np.uint64)
    for column, (salt, missing) in zip(columns, salts, strict=True):
        numbers = np.append(scrambled(column.keys.view(np.uint64) + salt), missing)
        hashes += numbers.take(column.codes)
    return hashes
