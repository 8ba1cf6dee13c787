import numpy as np
import pytest

from firesteel.kernels.examples import Examples
from firesteel.kernels.rounding import rounded_if_harmless


@pytest.mark.parametrize(
    ("offset", "scale", "kind"),
    [
        (3, 1, np.float32),
        (0, 0, np.float32),
        (1, 0, np.float32),
        (1e9 + 1, 0, np.float64),  # the next block may hold 1e9 + 2
        (1e9, 1, np.float64),
        (0, 1e-50, np.float64),
        (0, 1e50, np.float64),
    ],
)
def test_a_block_is_rounded_only_if_every_column_keeps_its_differences(offset, scale, kind):
    rows = np.random.default_rng(0).normal(size=(1 << 18, 4)) * [1, 1, 1, scale] + [0, 0, 0, offset]

    kept = rounded_if_harmless(Examples(rows, None, np.ones(len(rows)))).features

    assert kept.dtype == kind
    assert (np.abs(kept - rows) <= 1e-5 * np.ptp(rows, axis=0)).all()
