"""Keeping a large dense block in float32, which halves its file and the time of a pass."""

import numpy as np

from firesteel.kernels.examples import Examples
from firesteel.kernels.jit import vectorised

WORTH_HALVING = 8 << 20
_LEAST_RANGE = 0.01  # of a column's largest size; rounding is then under 1e-5 of its range
_SMALLEST, _LARGEST = 1e-15, 1e15  # so that float32 holds their squares too


def rounded_if_harmless(block: Examples) -> Examples:
    rows = block.features
    if not isinstance(rows, np.ndarray) or rows.nbytes < WORTH_HALVING:
        return block
    single, lows, highs = _rounded(rows)
    sizes = np.maximum(-lows, highs)
    whole = (lows == highs) & (lows == single[0])
    spread = (highs - lows >= _LEAST_RANGE * sizes) & (sizes > _SMALLEST)
    return block._replace(features=single) if all((whole | spread) & (sizes < _LARGEST)) else block


@vectorised
def _rounded(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    single, lows, highs = np.empty(rows.shape, np.float32), rows[0].copy(), rows[0].copy()
    for i in range(rows.shape[0]):
        for j in range(rows.shape[1]):
            value = rows[i, j]
            single[i, j] = value
            lows[j] = value if value < lows[j] else lows[j]
            highs[j] = value if value > highs[j] else highs[j]
    return single, lows, highs
