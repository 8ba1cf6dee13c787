"""The keys of users or of items, and their numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

NEW = -1  # the number of a user or an item that a model has not met


@dataclass(frozen=True)
class Ids:
    """Each key is numbered by its place."""

    keys: pa.Array

    def __len__(self) -> int:
        return len(self.keys)

    def numbers(self, keys: pa.Array) -> np.ndarray:
        """`keys` are text, which may be dictionary-encoded already."""
        coded = pc.dictionary_encode(keys, null_encoding="encode")
        distinct = self._index.get_indexer(coded.dictionary.to_numpy(zero_copy_only=False))
        return distinct.astype(np.int32)[coded.indices.to_numpy()]

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.keys.to_numpy(zero_copy_only=False), dtype=object)

    def __reduce__(self) -> tuple[type, tuple[pa.Array]]:
        return Ids, (self.keys,)  # without the index, which is quicker to build than to send
