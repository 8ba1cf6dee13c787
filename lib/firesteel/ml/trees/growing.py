"""Growing a forest on the executors, in either of two ways that give the same trees."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from firesteel.engine.blocks import Blocks
from firesteel.engine.tasks import PerBlock
from firesteel.kernels.examples import Examples
from firesteel.kernels.trees import bins, growth
from firesteel.kernels.trees.bins import Binned, Layout
from firesteel.kernels.trees.growth import Shoots
from firesteel.kernels.trees.tree import Rules, Tree


def whole_trees(examples: Blocks, layout: Layout, rules: Rules, count: int) -> list[Tree]:
    """Every task gets all the binned rows, and grows its own trees from them."""
    workspace = examples.workspace
    tasks = min(count, workspace.cores)
    copies = regrouped(examples, layout, [range(tasks)] * len(examples), tasks)
    tree_bytes = rules.most_nodes(examples.rows) * rules.node_bytes
    per_task = max(1, workspace.budget.bytes // tree_bytes // tasks)
    trees: list[Tree] = []
    while len(trees) < count:
        numbers = np.arange(len(trees), min(count, len(trees) + per_task * tasks))
        shares = PerBlock([share.tolist() for share in np.array_split(numbers, tasks)])
        grown = copies.map(growth.grow, shares, rules, returns=per_task * tree_bytes)
        trees += chain.from_iterable(grown)
    return trees


def level_by_level(shards: Blocks, rules: Rules, count: int, most_bytes: int) -> list[Tree]:
    """The rows stay apart. Each pass merges at most `most_bytes` of histograms from each shard."""
    workspace, shared_rules = shards.workspace, shards.workspace.share(rules)
    node_bytes = rules.histogram_bytes
    most_nodes = max(1, min(most_bytes, workspace.budget.bytes // workspace.cores) // node_bytes)
    trees = [Tree.seedling(rules)] * count
    for depth in range(max(1, rules.max_depth)):
        level = [growth.open_nodes(number, tree, depth, rules) for number, tree in enumerate(trees)]
        for batch in _batches(level, most_nodes):
            sizes = [len(shoots.nodes) for shoots in batch]
            returns = sum(sizes) * node_bytes
            merged = shards.reduce(growth.histograms_of, batch, shared_rules, returns=returns)
            for shoots, histograms in zip(batch, np.split(merged, np.cumsum(sizes)), strict=False):
                so_far = shoots._replace(tree=trees[shoots.number])
                trees[shoots.number] = growth.extend(so_far, histograms, rules)
    return trees


def shards(examples: Blocks, layout: Layout, size: int) -> Blocks:
    """The binned rows in as few blocks as the budget allows: each gives its own histograms."""
    workspace, rows = examples.workspace, examples.rows
    count = workspace.cores * -(-size // (workspace.budget.bytes * workspace.cores))
    if count >= len(examples):
        return examples.derive(bins.to_binned, examples.first_rows, layout)
    middles = np.add(examples.first_rows.values, [block.rows // 2 for block in examples.handles])
    return regrouped(examples, layout, [[row * count // rows] for row in middles], count)


def _batches(level: Sequence[Shoots], most_nodes: int) -> Iterator[list[Shoots]]:
    """A tree is cut up only if it must be, since each piece costs a trip through the rows."""
    batch: list[Shoots] = []
    size = 0
    for shoots in level:
        for start in range(0, len(shoots.nodes), most_nodes):
            nodes = shoots.nodes[start : start + most_nodes]
            if size + len(nodes) > most_nodes:
                yield batch
                batch, size = [], 0
            batch.append(shoots._replace(nodes=nodes))
            size += len(nodes)
    if batch:
        yield batch


def regrouped(
    examples: Blocks, layout: Layout, destinations: Sequence[Sequence[int]], count: int
) -> Blocks:
    """Bin each block and send it to its destinations, which join what they receive."""
    state = examples.first_rows, layout, PerBlock(destinations)
    return examples.exchange(_send, *state, combine=_receive, destinations=count)


def _send(
    block: Examples, first_row: int, layout: Layout, destinations: Sequence[int]
) -> list[tuple[int, Binned]]:
    binned = bins.to_binned(block, first_row, layout)
    return [(destination, binned) for destination in destinations]


def _receive(_: int, pieces: Sequence[Binned]) -> Binned:
    return bins.joined(pieces)
