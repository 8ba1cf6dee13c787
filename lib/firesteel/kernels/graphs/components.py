"""Weak components by union-find.

Each block links every vertex that it touches to one vertex of the same component. Those links
have the components of the whole graph, so one pass is enough whatever its diameter.
"""

import numpy as np

from firesteel.kernels.graphs.edges import EdgeBlock
from firesteel.kernels.graphs.messages import Messages
from firesteel.kernels.jit import compiled


def links(block: EdgeBlock) -> Messages:
    roots = _roots([(block.src, block.dst)], len(block.vertices))
    return Messages(block.vertices, block.vertices.take(roots))


def smallest_linked(links: list[Messages], size: int) -> np.ndarray:
    """For each of `size` vertices, the smallest one that `links` connect it to."""
    return _roots([(a.view(np.uint32), b.view(np.uint32)) for a, b in links], size).view(np.int32)


def _roots(edges: list[tuple[np.ndarray, np.ndarray]], size: int) -> np.ndarray:
    parent = np.arange(size, dtype=np.uint32)
    for src, dst in edges:
        _unite(parent, src, dst)
    _flatten(parent)
    return parent


@compiled
def _unite(parent: np.ndarray, src: np.ndarray, dst: np.ndarray) -> None:
    """Rem's algorithm with splicing. A vertex's parent is never larger than the vertex."""
    for edge in range(len(src)):
        a, b = src[edge], dst[edge]
        while parent[a] != parent[b]:
            if parent[a] < parent[b]:
                a, b = b, a
            above = parent[a]
            parent[a] = parent[b]
            a = above


@compiled
def _flatten(parent: np.ndarray) -> None:
    for vertex in range(len(parent)):
        parent[vertex] = parent[parent[vertex]]
