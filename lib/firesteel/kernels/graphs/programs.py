"""One round of a gather-apply-scatter program (Gonzalez and others, PowerGraph, 2012)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from firesteel.errors import UsageError, suggest
from firesteel.kernels.graphs import shards
from firesteel.kernels.graphs.shards import Shard, Update
from firesteel.kernels.jit import compiled

Step = Callable[[np.ndarray, np.ndarray], np.ndarray]

_REDUCTIONS = {"sum": np.add, "min": np.minimum, "max": np.maximum}
_COMBINES = (*_REDUCTIONS, "mean", "mode")
_NUMBERS_AT_ONCE = 1 << 18  # keeps a batch's arrays in the processor's cache


def _neighbours_value(neighbour: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return neighbour


def _gathered_value(own: np.ndarray, gathered: np.ndarray) -> np.ndarray:
    return gathered


@dataclass(frozen=True, kw_only=True)
class VertexProgram:
    """What each vertex does in a round. The functions take and give NumPy arrays.

    With one value a vertex the arrays are flat. With several they have a column for each, and
    `weight` is a single column.
    """

    gather: Step = _neighbours_value
    """`gather(neighbour, weight)`: a message for each edge, from the value at its far end."""
    combine: Literal["sum", "min", "max", "mean", "mode"]
    """How a vertex's messages become one. In a `mode` each edge votes with its weight, and a tie
    goes to the least message."""
    apply: Step = _gathered_value
    """`apply(own, gathered)`: each vertex's new value."""
    scatter: Step | None = None
    """`scatter(old, new)`: whether each changed vertex wakes its neighbours. By default, yes."""
    directed: bool = True
    """Whether messages go only from `src` to `dst`."""

    def __post_init__(self) -> None:
        if self.combine not in _COMBINES:
            raise UsageError(
                f"combine cannot be {self.combine!r}. {suggest(str(self.combine), _COMBINES)}"
            )


def step(shard: Shard, values: np.ndarray, awake: np.ndarray, program: VertexProgram) -> Update:
    hears, tells = shards.sides(program.directed)
    vertices = shards.owned(shard, awake)
    lengths = shards.lengths(shard, vertices, hears)
    vertices, lengths = vertices[lengths > 0], lengths[lengths > 0]
    old = values[vertices]
    new = np.empty_like(old)
    for batch in _batches(lengths, _NUMBERS_AT_ONCE // values[0].size + 1):
        others, weights = shards.edges_of(shard, vertices[batch], hears)
        column = weights if values.ndim == 1 else weights[:, None]
        heard = values.take(others, axis=0)
        messages = _called("gather", program.gather, heard, column, (len(others),))
        gathered = _combined(messages, weights, lengths[batch], program.combine, len(values))
        new[batch] = _called("apply", program.apply, old[batch].copy(), gathered, old[batch].shape)

    differs = (new != old) & ((new == new) | (old == old))  # a NaN that stays has settled
    changed = differs if values.ndim == 1 else differs.any(axis=1)
    vertices, old, new = vertices[changed], old[changed], new[changed]
    telling = vertices
    if program.scatter is not None and len(vertices):
        wakes = _called("scatter", program.scatter, old, new.copy(), vertices.shape)
        telling = vertices[wakes.reshape(len(vertices), -1).any(axis=1)]
    return Update(vertices, new, shards.neighbours(shard, telling, tells, len(values)))


def _batches(lengths: np.ndarray, edges: int) -> Iterator[slice]:
    ends, start = lengths.cumsum(), 0
    while start < len(ends):
        stop = int(ends.searchsorted(ends[start] + edges))
        yield slice(start, stop)
        start = stop


def _called(name: str, function: Step, left: Any, right: Any, shape: tuple[int, ...]) -> np.ndarray:
    """A user's function, whose mistakes come back without a Java trace."""
    try:
        result = np.asarray(function(left, right))
    except Exception as error:
        raise UsageError(f"The program's {name} raised {type(error).__name__}: {error}") from None
    fits = result.shape == shape if name == "apply" else result.shape[:1] == shape
    if not fits or result.dtype.kind not in "biuf":
        raise UsageError(
            f"The program's {name} gave {result.dtype} of shape {result.shape} for an array of "
            f"shape {left.shape}. Return numbers, with a row for each of its rows."
        )
    return result


def _combined(
    messages: np.ndarray, weights: np.ndarray, lengths: np.ndarray, how: str, size: int
) -> np.ndarray:
    if how == "mode":
        return _modes(messages, weights, lengths, size)
    starts = lengths.cumsum() - lengths
    if how == "mean":
        return (np.add.reduceat(messages, starts, dtype=float).T / lengths).T
    return _REDUCTIONS[how].reduceat(messages, starts)


def _modes(messages: np.ndarray, weights: np.ndarray, lengths: np.ndarray, size: int) -> np.ndarray:
    if messages.ndim > 1:
        raise UsageError("A mode needs one number a message. Have gather return a flat array.")
    if messages.dtype == np.int32 and messages.min() >= 0 and messages.max() < size:
        return _most_voted(messages, weights, lengths, np.zeros(size))  # vertices need no codes
    candidates, codes = np.unique(messages, return_inverse=True)
    votes = np.zeros(len(candidates))
    return candidates[_most_voted(codes.astype(np.int32), weights, lengths, votes)]


@compiled
def _most_voted(
    codes: np.ndarray, weights: np.ndarray, lengths: np.ndarray, votes: np.ndarray
) -> np.ndarray:
    winners, end = np.empty(len(lengths), np.int32), 0
    for vertex in range(len(lengths)):
        begin, end = end, end + lengths[vertex]
        winner = codes[begin]
        for edge in range(begin, end):
            code = codes[edge]
            votes[code] += weights[edge]
            if votes[code] > votes[winner] or (votes[code] == votes[winner] and code < winner):
                winner = code
        for edge in range(begin, end):
            votes[codes[edge]] = 0
        winners[vertex] = winner
    return winners
