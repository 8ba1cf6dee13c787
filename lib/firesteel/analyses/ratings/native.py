"""Tuning, testing and fitting a recommender on the engine. The ratings cross into Python once.

The pairs are divided into training, validation and test parts. Each fit takes in one more of them,
and goes on from the factors of the last.
"""

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from firesteel.analyses.ratings import judging, parts
from firesteel.analyses.ratings.columns import too_few_pairs
from firesteel.analyses.ratings.factors import Factors
from firesteel.analyses.ratings.fitting import Fit, Request
from firesteel.analyses.ratings.matrices import LISTS, Lists, Matrices, best_lists
from firesteel.analyses.ratings.packing import pack
from firesteel.analyses.ratings.training import Learnt, Trainer
from firesteel.analyses.ratings.tuning import Tuned, tune
from firesteel.engine.blocks import Blocks
from firesteel.engine.frames import to_frame
from firesteel.engine.workspace import Workspace

_VALIDATION = 0.1  # of the pairs that are not test pairs
_FEWEST_TO_TUNE = 2_000  # pairs. A choice by fewer would be a choice by chance.
_BYTES_PER_ENTRY = 128  # of a list, with its keys, as it is copied on its way to a DataFrame


def fit(workspace: Workspace, rows: DataFrame, request: Request) -> Fit:
    implicit, holdout, top, seed = request
    packed = pack(workspace, rows, implicit, has_test=holdout is None)
    sizes = packed.blocks.reduce(parts.bucket_sizes, seed)
    learnt_share = 1 - (holdout or 0)
    tested = range(parts.bucket_at(sizes, learnt_share), parts.BUCKETS)
    if holdout and not 0 < sizes[tested.start :].sum() < sizes.sum():
        raise too_few_pairs()

    def trainer(held: range | None) -> Trainer:
        how = (parts.whole,) if held is None else (parts.divided, held, seed)
        return Trainer(packed.blocks.derive(*how), implicit, seed)

    tuned = Tuned()
    if sizes[: tested.start].sum() >= _FEWEST_TO_TUNE:
        first = parts.bucket_at(sizes, learnt_share * (1 - _VALIDATION))
        tuned = tune(trainer(range(first, tested.start)), top)
    settings, last = tuned.settings, trainer(tested if holdout else None)
    learnt = last.fit(settings, tuned.learnt if tuned.trials else last.fit(settings, Learnt()))
    totals = last.parts.reduce(judging.full_totals, last.factors(settings, learnt), top)
    if holdout:
        last = trainer(None)
        learnt = last.fit(settings, learnt)

    store = Matrices(packed.users, packed.items, last.factors(settings, learnt))
    counts = packed.rows, int(sizes.sum()), len(packed.items)
    lists = _lists(last.parts, store, top)
    return Fit(store, totals, *counts, packed.findings, settings, tuned.trials, lists)


def _lists(whole: Blocks, store: Matrices, top: int) -> DataFrame | None:
    """Every user's list, while their histories are at hand, if the driver has room."""
    entries = len(store.users) * min(top, len(store.items))
    if entries * _BYTES_PER_ENTRY > whole.workspace.budget.bytes:
        return None
    found = [each for each in whole.map(_block_lists, store.factors, top) if each]
    lists = Lists(*map(np.concatenate, zip(*found, strict=True)))
    table = pa.Table.from_batches([lists.batch(store.users.keys, store.items.keys)])
    return to_frame(whole.workspace.spark, table, LISTS)


def _block_lists(part: parts.Part, factors: Factors, top: int) -> Lists | None:
    users = part.by_user.first + np.arange(len(part.by_user.starts) - 1, dtype=np.int32)
    if not len(users):
        return None
    lists = best_lists(factors, users, part.seen(users, len(factors.items.counts)), top)
    return lists._replace(owners=users[lists.owners])
