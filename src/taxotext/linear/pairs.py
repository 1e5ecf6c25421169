"""Scoring given pairs of a document and a node, where `search.py` finds the nodes."""

import numpy as np

from taxotext._kernels.compilation import kernel, loop
from taxotext._kernels.csr import CSR
from taxotext.features.vectors import Vectors
from taxotext.linear.scoring import empty_slots, log_confidence, score_family
from taxotext.linear.weights import Weights
from taxotext.taxonomy import Hierarchy
from taxotext.taxonomy.hierarchy import paths_up
from taxotext.taxonomy.part import Part

_PAIRS_AT_ONCE = 1 << 22

# The scores of the families that a search met, so that the ranker need not work them out again.
# Each document has a chain of links, which starts at three times its number. A link has the next
# one's place or 0, a parent, and the place of that family's scores.
type Met = tuple[np.ndarray, np.ndarray]  # the links, and the scores
_NEXT, _PARENT, _START = range(3)
_SLOTS = 1024  # for a document's links, by parent. One that loses its slot is scored again.
NONE_MET: Met = np.zeros(0, np.int64), np.zeros(0, np.float32)


def graph_of(tree: Hierarchy, part: Part | None = None) -> tuple[np.ndarray, ...]:
    """Return the arrays of the tree that kernels need, with only the edges of `part`."""
    return (
        (part or tree).child_starts,
        (part or tree).child_nodes,
        tree.primary_parent,
        tree.column,
        tree.family_starts,
        tree.family_nodes,
    )


def score_pairs(
    tree: Hierarchy, weights: Weights, vectors: Vectors, documents: np.ndarray, nodes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the linear score and the log confidence of each (document, node) pair.

    Both have shape (n_pairs,). The confidence is the node's own, without its ancestors'.
    """
    pairs = documents.astype(np.int32), nodes.astype(np.int32)
    return _score_pairs(graph_of(tree), weights[:], vectors[:], *pairs, NONE_MET)


def score_paths(
    tree: Hierarchy,
    weights: Weights,
    vectors: Vectors,
    documents: np.ndarray,
    nodes: np.ndarray,
    met: Met,
) -> np.ndarray:
    """Return four measures of the path to each (document, node) pair, shape (4, n_pairs).

    They are `LinearScorer.signals`. Each step's score and log confidence is clipped first.
    """
    return _score_paths(graph_of(tree), weights[:], vectors[:], documents, nodes, met)


def best_children(
    tree: Hierarchy, weights: Weights, vectors: Vectors, documents: np.ndarray, parents: np.ndarray
) -> np.ndarray:
    """Return the child of highest score for each (document, parent) pair, shape (n_pairs,)."""
    children = CSR.of(tree.child_starts, tree.child_nodes, np.ones(len(tree.child_nodes)))
    best, n_scores = np.zeros(len(parents), np.int32), np.diff(tree.child_starts)[parents].sum()
    for some in np.array_split(np.arange(len(parents)), n_scores // _PAIRS_AT_ONCE + 1):
        options = children.take(parents[some])
        pairs = documents[some][options.row_ids()], options.indices
        scores = score_pairs(tree, weights, vectors, *pairs)[0]
        best[some] = options._replace(data=scores).ranked().head(1).indices
    return best


@loop
def keep_met(
    met: Met,
    link: int,
    start: int,
    documents: np.ndarray,
    parent: int,
    width: int,
    sums: np.ndarray,
) -> None:
    """Add a family's scores for `documents` to `met`, at the free places `link` and `start`."""
    links, kept = met
    for at in range(len(sums)):
        first, new = 3 * documents[at], 3 * (link + at)
        links[new + _NEXT], links[first + _NEXT] = links[first + _NEXT], new
        links[new + _PARENT], links[new + _START] = parent, start
        for child in range(width):
            kept[start + child] = sums[at, child]
        start += width


@kernel
def grouped(groups: np.ndarray, size: int) -> np.ndarray:
    """A stable argsort of numbers below `size`: by radix, or by insertion for a single document."""
    order = np.arange(len(groups))
    if len(groups) < 32:
        for last in range(1, len(groups)):
            at = last
            while at and groups[order[at - 1]] > groups[last]:
                order[at] = order[at - 1]
                at -= 1
            order[at] = last
        return order
    shift = 0
    while size >> shift:
        places, moved = np.zeros(257, np.int64), np.empty_like(order)
        for group in groups:
            places[(group >> shift & 255) + 1] += 1
        for digit in range(256):
            places[digit + 1] += places[digit]
        for item in order:
            moved[places[groups[item] >> shift & 255]] = item
            places[groups[item] >> shift & 255] += 1
        order, shift = moved, shift + 8
    return order


@kernel
def _score_pairs(
    graph: tuple,
    weights_fields: tuple,
    vectors_fields: tuple,
    documents: np.ndarray,
    nodes: np.ndarray,
    met: Met,
) -> tuple[np.ndarray, np.ndarray]:
    _, _, primary_parent, column, family_starts, family_nodes = graph
    weights, vectors, (links, kept) = Weights(*weights_fields), Vectors(*vectors_fields), met
    scores, confidences = np.empty(len(nodes), np.float32), np.zeros(len(nodes))
    # First the pairs that were met. `confidences` holds the normalisers until the end.
    others, parents, n_others = np.empty(len(nodes), np.int64), np.empty_like(nodes), 0
    table, document = np.zeros((_SLOTS, 2), np.int64), -1  # a link, and its document
    for pair, node in enumerate(nodes):
        if len(links) and documents[pair] != document:
            document = documents[pair]
            link = links[3 * document]
            while link:
                slot = links[link + _PARENT] % _SLOTS
                table[slot, 0], table[slot, 1], link = link, document, links[link + _NEXT]
        parent = primary_parent[node]
        link, owner = table[parent % _SLOTS, 0], table[parent % _SLOTS, 1]
        if link and owner == document and links[link + _PARENT] == parent:
            scores[pair] = kept[links[link + _START] + column[node]]
        else:
            others[n_others], parents[n_others], n_others = pair, parent, n_others + 1

    order, row_of = grouped(parents[:n_others], len(family_starts)), np.empty(n_others, np.int64)
    distinct, first, slots = np.empty(n_others, np.int32), 0, empty_slots(vectors)
    while first < len(order):
        parent, last, count = np.int64(parents[order[first]]), first, 0
        while last < len(order) and parents[order[last]] == parent:
            if count == 0 or distinct[count - 1] != documents[others[order[last]]]:
                distinct[count] = documents[others[order[last]]]
                count += 1
            row_of[last] = count - 1
            last += 1
        children = family_nodes[family_starts[parent] : family_starts[parent + 1]]
        sums, normaliser = score_family(weights, parent, children, vectors, distinct[:count], slots)
        for at in range(first, last):
            pair, row = others[order[at]], row_of[at]
            scores[pair], confidences[pair] = sums[row, column[nodes[pair]]], normaliser[row]
        first = last
    for pair, node in enumerate(nodes):
        kind = weights.scoring[primary_parent[node], 1]
        confidences[pair] = log_confidence(kind, np.float64(scores[pair]), confidences[pair])
    return scores, confidences


@kernel
def _score_paths(
    graph: tuple, weights: tuple, vectors: tuple, documents: np.ndarray, nodes: np.ndarray, met: Met
) -> np.ndarray:
    indptr, steps = paths_up(graph[2], nodes)
    owners, measures = np.empty(len(steps), np.int32), np.empty((4, len(nodes)))
    for pair in range(len(nodes)):
        owners[indptr[pair] : indptr[pair + 1]] = documents[pair]
    scores, confidences = _score_pairs(graph, weights, vectors, owners, steps, met)
    for pair in range(len(nodes)):
        path, least, own = 0.0, 10.0, min(max(scores[indptr[pair]], -10.0), 10.0)
        for step in range(indptr[pair], indptr[pair + 1]):
            path, least = path + max(confidences[step], -50), min(least, max(scores[step], -10))
        measures[0, pair], measures[1, pair] = path, own
        measures[2, pair], measures[3, pair] = min(own * own, 4), least
    return measures
