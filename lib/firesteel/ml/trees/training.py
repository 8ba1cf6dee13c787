"""From packed examples to trees: choose the bins, and choose how to grow."""

import logging
from typing import NamedTuple

from firesteel.engine.blocks import Blocks
from firesteel.kernels.trees.bins import Bins
from firesteel.kernels.trees.growth import WORKING_BYTES_PER_ROW
from firesteel.kernels.trees.totals import Totals
from firesteel.kernels.trees.tree import Rules, Tree
from firesteel.ml.trees import growing
from firesteel.ml.trees.binning import Binning, binned_bytes, look
from firesteel.ml.trees.settings import Settings

log = logging.getLogger(__name__)


class Forest(NamedTuple):
    trees: list[Tree]
    bins: Bins
    rules: Rules


def train(examples: Blocks, binning: Binning, settings: Settings) -> Forest:
    budget = examples.workspace.budget
    totals, layout = look(examples, binning, settings.maxBins, settings.seed)
    classes = binning.classes(totals)
    rules = settings.rules(layout, classes, totals)
    budget.require(rules.histogram_bytes, "one node's histogram")

    # A task holds the binned rows, and either the pieces that they are joined from or room to work.
    binned = binned_bytes(examples.rows, totals, layout)
    size = binned + max(binned, examples.rows * WORKING_BYTES_PER_ROW)
    if size + rules.histogram_bytes <= budget.bytes:
        trees = growing.whole_trees(examples, layout, rules, settings.numTrees)
    else:
        log.info("All rows would take %d MiB, so trees grow from merged histograms", size >> 20)
        shards = growing.shards(examples, layout, size)
        trees = growing.level_by_level(
            shards, rules, settings.numTrees, settings.maxMemoryInMB << 20
        )
    for tree in trees:
        if not tree.stats[0, : classes or 1].any():
            _give_every_row(tree, totals, rules, examples.rows)
    return Forest(trees, layout.bins, rules)


def _give_every_row(stump: Tree, totals: Totals, rules: Rules, rows: int) -> None:
    """A tree can draw no weight from a tiny input. It would then predict 0, whatever the labels."""
    if rules.classes:
        stump.stats[0, : len(totals.label_sums)] = totals.label_sums
    else:
        stump.stats[0, 0] = totals.weight
        stump.nodes["origin"] = totals.label_sums / totals.weight
    if rules.weighted:
        stump.stats[0, -1] = rows
