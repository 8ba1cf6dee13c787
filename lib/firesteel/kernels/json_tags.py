"""JSON respelled so that a typed parser keeps every value as it was written.

Each key and scalar becomes a string that starts with a letter for its kind: {"a":1.50} turns into
{"sa":"n1.50"}. The parser still checks the grammar of objects, arrays and strings.
"""

from typing import NamedTuple

import numpy as np

from firesteel.kernels.jit import compiled

_QUOTE, _BACKSLASH, _COLON, _COMMA, _SPACE, _TAB, _NEWLINE, _RETURN = b'"\\:, \t\n\r'
_OBJECT, _OBJECT_END, _ARRAY, _ARRAY_END = b"{}[]"
_MINUS, _PLUS, _POINT, _ZERO, _NINE, _LOWER_A, _LOWER_E, _LOWER_Z = b"-+.09aez"
_STRING_TAG, _NUMBER_TAG, _BOOLEAN_TAG = b"snb"
_TRUE, _FALSE, _NULL = (int.from_bytes(word) for word in (b"true", b"false", b"null"))
_SMALL = 0x20  # the bit that makes a letter a small one
_SLOTS = 1 << 16


class Respelled(NamedTuple):
    """`paths` is close to the number of distinct fields, as long as there are a few thousand."""

    text: np.ndarray
    paths: int
    longest: int  # the bytes of the longest object


def respell(text: bytes, deepest: int, separator: bytes) -> Respelled | None:
    """None unless `text` seems to be objects, at most `deepest` deep, with no null in an array.

    Between them stands `separator`: a comma, a line end that none of them holds, or any space.
    """
    text += b"\n"  # which ends any token, so that no loop needs to watch for the end
    out = np.empty(4 * len(text) + 4, np.uint8)  # untouched pages cost nothing
    seen = np.zeros(_SLOTS, np.bool_)
    size, longest = _respell(np.frombuffer(text, np.uint8), ord(separator), deepest, out, seen)
    return Respelled(out[:size], int(seen.sum()), longest) if size > 0 else None


def last_item_end(text: bytes) -> int:
    """Where the last comma between two items of the array that `text` opens is, or else 0."""
    return _last_item_end(np.frombuffer(text, np.uint8))


@compiled
def _last_item_end(text: np.ndarray) -> int:
    last = depth = 0
    is_in_string = is_escaped = False
    for at, byte in enumerate(text):
        if is_in_string:
            is_in_string = is_escaped or byte != _QUOTE
            is_escaped = not is_escaped and byte == _BACKSLASH
        elif byte == _COMMA and depth == 1:
            last = at
        else:
            is_in_string = byte == _QUOTE
            depth += int(byte in (_OBJECT, _ARRAY)) - int(byte in (_OBJECT_END, _ARRAY_END))
    return last


@compiled
def _respell(
    text: np.ndarray, separator: int, deepest: int, out: np.ndarray, seen: np.ndarray
) -> tuple[int, int]:
    """The size of the result in `out`, or 0, and that of the longest object."""
    opened, paths = np.zeros(deepest, np.int64), np.zeros(deepest + 1, np.int64)
    at = size = depth = path = longest = 0
    string_start = string_end = -1
    is_separated = True
    while at < len(text):
        byte, end, tag = text[at], at + 1, 0
        if byte in (_NEWLINE, _RETURN):
            if separator == _NEWLINE:
                end, is_separated = -1 if depth else end, True
        elif byte in (_SPACE, _TAB):
            pass
        elif depth == 0 and byte == separator and not is_separated:
            at, is_separated = end, True
        elif depth == 0 and not (byte == _OBJECT and is_separated):
            end = -1
        elif byte == _QUOTE:
            at, end, tag = at + 1, _string_end(text, at + 1), _STRING_TAG
            string_start, string_end = at, end
        elif byte in (_OBJECT, _ARRAY):
            if depth == deepest:
                return 0, 0
            opened[depth], paths[depth + 1] = at, path
            depth, is_separated = depth + 1, separator == _SPACE
        elif byte in (_OBJECT_END, _ARRAY_END):
            depth -= 1
            path, longest = paths[depth + 1], max(longest, end - opened[depth])
        elif byte == _COLON:
            if string_start < 0:
                return 0, 0
            path = _hashed(text, string_start, string_end, paths[depth])
            seen[path] = True
        elif byte >= _LOWER_A:
            end, tag = _word_end(text, at, text[opened[depth - 1]] == _ARRAY)
            string_start = -1
        elif byte != _COMMA:
            end, tag, string_start = _number_end(text, at), _NUMBER_TAG, -1
        if end < 0:
            return 0, 0
        if tag:
            out[size], out[size + 1] = _QUOTE, tag
            size += 2
        for position in range(at, end):
            out[np.uint64(size)] = text[np.uint64(position)]
            size += 1
        if tag:
            out[size] = _QUOTE
            size += 1
        at = end + (tag == _STRING_TAG)
    return 0 if depth else size, longest


@compiled
def _string_end(text: np.ndarray, at: int) -> int:
    while text[at] != _QUOTE and text[at] >= _SPACE:
        at += 2 if text[at] == _BACKSLASH and text[at + 1] >= _SPACE else 1
    return at if text[at] == _QUOTE else -1


@compiled
def _hashed(text: np.ndarray, start: int, end: int, parent: int) -> int:
    value = parent + 1
    for at in range(start, end):
        value = (value * 16_777_619 ^ text[at]) & 0xFFFFFFFF
    return (value ^ value >> 16) & (_SLOTS - 1)


@compiled
def _word_end(text: np.ndarray, at: int, is_in_array: bool) -> tuple[int, int]:
    """The end of the word at `at`, or -1, and its tag."""
    word, end = 0, at
    while _LOWER_A <= text[end] <= _LOWER_Z and end - at < len("false"):
        word, end = word << 8 | text[end], end + 1
    if word == _NULL:  # Arrow can misplace a null item that comes before any other
        return -1 if is_in_array else end, 0
    return end if word in (_TRUE, _FALSE) else -1, _BOOLEAN_TAG


@compiled
def _number_end(text: np.ndarray, at: int) -> int:
    at += text[at] == _MINUS
    end = at + 1 if text[at] == _ZERO else _digits_end(text, at)
    if text[end] == _POINT:
        end = _digits_end(text, end + 1)
    if text[end] | _SMALL == _LOWER_E:
        end = _digits_end(text, end + 1 + (text[end + 1] == _MINUS or text[end + 1] == _PLUS))
    return end


@compiled
def _digits_end(text: np.ndarray, start: int) -> int:
    end = start
    while _ZERO <= text[end] <= _NINE:
        end += 1
    return end if end > start else -1
