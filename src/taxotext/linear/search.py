"""Top-down search over a model's weights.

All the documents that have reached a node are scored together, so that its weights are read once
for a block and not once for a document.
"""

import math
from typing import NamedTuple

import numpy as np

from taxotext._kernels.compilation import inline, kernel, loop
from taxotext._kernels.csr import CSR
from taxotext.features.vectors import Vectors
from taxotext.linear.scoring import empty_slots, score_family
from taxotext.linear.weights import HINGE, NEVER, SOFTMAX, Weights
from taxotext.taxonomy import ROOT, Hierarchy
from taxotext.taxonomy.hierarchy import paths_up
from taxotext.taxonomy.part import Part

_PAIRS_AT_ONCE = 1 << 22


# The scores of the families that a search met, so that the ranker need not work them out again.
# Each document has a chain of links, which starts at three times its number. A link has the next
# one's place or 0, a parent, and the place of that family's scores.
type Met = tuple[np.ndarray, np.ndarray]  # the links, and the scores
_NEXT, _PARENT, _START = range(3)
NONE_MET: Met = np.zeros(0, np.int64), np.zeros(0, np.float32)


class Visits(NamedTuple):
    """Parallel arrays of (document, node) pairs, and the log confidence of the path to each."""

    documents: np.ndarray
    nodes: np.ndarray
    scores: np.ndarray


def search(
    tree: Hierarchy,
    weights: Weights,
    vectors: Vectors,
    beam: int,
    part: Part | None = None,
    cutoff: float = 0.0,
    wider: int = 0,
    keep: bool = False,
) -> tuple[CSR, CSR, Met]:
    """Return each document's `beam` best leaves by beam search, and its `wider` best.

    Both have their confidences, best first. With `part`, the search follows only its edges. A
    leaf's confidence is the same either way. A node with less than `cutoff` times the best one's
    confidence leaves the first beam. The wider one shares its scores, and never changes it.
    Last come the scores that were met on the way, if they are to be kept.
    """
    widths = min(beam, tree.size), min(wider, tree.size)  # a kernel cannot size an array by a bool
    slack = -math.log(cutoff) if cutoff > 0 else math.inf
    narrow, wide, met = _by_beam(_graph(tree, part), weights[:], vectors[:], *widths, slack, keep)
    return CSR(*narrow), CSR(*wide), met


def accepted(tree: Hierarchy, weights: Weights, vectors: Vectors) -> Visits:
    """Return the nodes that score above 0 and whose parent is the root or was itself accepted.

    In a DAG a node may be listed once for each path to it.
    """
    return Visits(*_by_threshold(_graph(tree), weights, vectors))


def _graph(tree: Hierarchy, part: Part | None = None) -> tuple[np.ndarray, ...]:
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
    return _score_pairs(_graph(tree), weights[:], vectors[:], *pairs, NONE_MET)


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
    return _score_paths(_graph(tree), weights[:], vectors[:], documents, nodes, met)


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


@inline
def _at_most(link: int, score: float, normaliser: float) -> float:
    """Return a cheap upper bound on `_log_confidence`, to rule most children out of a beam."""
    if link == HINGE:
        short = max(1 - score, 0)
        return -(short * short * short)
    return min(score - normaliser, 0)


@inline
def _log_confidence(link: int, score: float, normaliser: float) -> float:
    if link == SOFTMAX:
        return score - normaliser
    # Both other links flatten out. This keeps them rising, so that the best child still wins.
    tie_break = 1e-6 / (1 + max(score, 0))
    if link == HINGE:
        return _at_most(link, score, normaliser) - tie_break
    return min(score, 0) - np.log1p(np.exp(-abs(score))) - tie_break


@kernel
def _grouped(groups: np.ndarray, size: int) -> np.ndarray:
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
    for pair, node in enumerate(nodes):
        parent, link = primary_parent[node], links[3 * documents[pair]] if len(links) else 0
        while link and links[link + _PARENT] != parent:
            link = links[link + _NEXT]
        if link:
            scores[pair] = kept[links[link + _START] + column[node]]
        else:
            others[n_others], parents[n_others], n_others = pair, parent, n_others + 1

    order, row_of = _grouped(parents[:n_others], len(family_starts)), np.empty(n_others, np.int64)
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
        confidences[pair] = _log_confidence(kind, np.float64(scores[pair]), confidences[pair])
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


@loop
def _arrivals(visits: tuple, order: np.ndarray, first: int, room: tuple) -> tuple[int, int]:
    """Collect the visits to one node, from `order[first]` on. Gives their number and their end.

    `room` gets their documents and scores, and remembers each document's place.
    """
    (documents, nodes, scores), (here, so_far, seen) = visits, room
    node, arrived = nodes[order[first]], 0
    while first < len(order) and nodes[order[first]] == node:
        document, score = documents[order[first]], scores[order[first]]
        at = seen[document]
        if at < arrived and here[at] == document:  # in a DAG, by a second way
            so_far[at] = max(so_far[at], score)
        else:
            here[arrived], so_far[arrived], seen[document] = document, score, arrived
            arrived += 1
        first += 1
    return arrived, first


@inline
def _next_family(graph: tuple, edge: int, end: int) -> tuple[np.int64, np.ndarray, np.ndarray]:
    """Return the next child's primary parent, its family, and the run of children in it."""
    _, child_nodes, primary_parent, _, family_starts, family_nodes = graph
    parent, last = np.int64(primary_parent[child_nodes[edge]]), edge
    while last < end and primary_parent[child_nodes[last]] == parent:
        last += 1
    family = family_nodes[family_starts[parent] : family_starts[parent + 1]]
    return parent, family, child_nodes[edge:last]


@kernel
def _by_threshold(graph: tuple, weights: Weights, vectors: Vectors) -> tuple:
    child_starts, _, primary_parent, column, _, _ = graph
    size, slots = len(vectors.indptr) - 1, empty_slots(vectors)
    documents = np.arange(size).astype(np.int32)
    nodes = np.zeros(size, np.int32)
    scores = np.zeros(size)
    here, so_far, _ = room = np.empty(size, np.int32), np.empty(size), np.zeros(size, np.int64)
    done, count = 0, size
    while done < count:
        level = documents[done:count], nodes[done:count], scores[done:count]
        order, first, done = _grouped(level[1], len(primary_parent)), np.int64(0), count
        while first < len(order):
            node = level[1][order[first]]
            arrived, first = _arrivals(level, order, first, room)
            edge, end = child_starts[node], child_starts[node + 1]
            while edge < end:
                parent, family, children = _next_family(graph, edge, end)
                edge, link = edge + len(children), weights.scoring[parent, 1]
                sums, normaliser = score_family(
                    weights, parent, family, vectors, here[:arrived], slots
                )
                if count + arrived * len(children) > len(nodes):
                    more = count + arrived * len(children)
                    documents, nodes = _longer(documents, count, more), _longer(nodes, count, more)
                    scores = _longer(scores, count, more)
                for at in range(arrived):
                    for child_at in range(len(children)):
                        margin = np.float64(sums[at, column[children[child_at]]])
                        if margin > 0:
                            documents[count], nodes[count] = here[at], children[child_at]
                            own = _log_confidence(link, margin, normaliser[at])
                            scores[count] = so_far[at] + own
                            count += 1
    return documents[size:count], nodes[size:count], scores[size:count]


@kernel
def _longer(array: np.ndarray, used: int, more: int) -> np.ndarray:
    longer = np.empty(used + more, array.dtype)
    for at in range(used):
        longer[at] = array[at]
    return longer


@loop
def _offer(nodes: np.ndarray, scores: np.ndarray, node: int, score: float) -> None:
    """Put a node into one document's sorted beam, if it belongs there. Lower nodes win ties."""
    at = len(nodes) - 1
    for held in range(len(nodes)):
        if nodes[held] == node or nodes[held] == ROOT:  # a second way to it, or a free place
            at = held
            break
    if score < scores[at] or (score == scores[at] and node >= nodes[at]):
        return
    while at and (scores[at - 1] < score or (scores[at - 1] == score and nodes[at - 1] > node)):
        nodes[at], scores[at] = nodes[at - 1], scores[at - 1]
        at -= 1
    nodes[at], scores[at] = node, score


@loop
def _offer_children(
    beams: tuple,
    room: tuple,
    children: np.ndarray,
    column: np.ndarray,
    link: int,
    scored: tuple,
    slack: float,
) -> None:
    (nodes, scores), (here, so_far, _), (sums, normaliser) = beams, room, scored
    for at in range(len(sums)):
        own_nodes, own_scores = nodes[here[at]], scores[here[at]]
        for child in children:
            margin = np.float64(sums[at, np.uint32(column[np.uint32(child)])])
            bound = so_far[at] + _at_most(link, margin, normaliser[at])
            if bound >= max(own_scores[-1], own_scores[0] - slack) and bound > NEVER:
                score = so_far[at] + _log_confidence(link, margin, normaliser[at])
                _offer(own_nodes, own_scores, child, score)


@loop
def _list_beams(beams: tuple, slack: float, visits: tuple, count: int) -> int:
    """Write the beams' nodes to `visits`, from place `count` on, and return the new count."""
    (held, held_scores), (documents, nodes, scores) = beams, visits
    for document in range(held.shape[0]):
        for at in range(held.shape[1]):
            documents[count], nodes[count] = document, held[document, at]
            scores[count] = held_scores[document, at]
            count += nodes[count] != ROOT and scores[count] >= held_scores[document, 0] - slack
    return count


@kernel
def _by_beam(
    graph: tuple,
    weights_fields: tuple,
    vectors_fields: tuple,
    beam: int,
    wider: int,
    slack: float,
    keep: bool,
) -> tuple:
    """The visits up to `narrow` are the first beam's, and those after it the wider one's."""
    child_starts, _, primary_parent, column, _, _ = graph
    weights, vectors = Weights(*weights_fields), Vectors(*vectors_fields)
    size, slots = len(vectors.indptr) - 1, empty_slots(vectors)
    here, so_far, seen = room = np.empty(size, np.int32), np.empty(size), np.zeros(size, np.int64)
    own = np.empty(size) if wider else so_far  # the scores by the first beam's paths alone
    most = size * (beam + wider)
    documents, nodes, scores = level = (
        np.empty(most, np.int32),
        np.zeros(most, np.int32),
        np.zeros(most),
    )
    narrow, count, moved = size, size, True
    links, kept = np.zeros(3 * (size + 64 * keep), np.int64), np.empty(1024 * keep, np.float32)
    n_links, n_kept = size, 0
    for document in range(size):
        documents[document] = document
    while moved:
        order, first, moved = _grouped(nodes[:count], len(primary_parent)), np.int64(0), False
        beams = np.zeros((size, beam), np.int32), np.full((size, beam), NEVER)
        wide = np.zeros((size, wider), np.int32), np.full((size, wider), NEVER)
        while first < len(order):
            node, begin = nodes[order[first]], first
            arrived, first = _arrivals(level, order, first, room)
            if wider:
                own[:arrived] = -np.inf
                for visit in order[begin:first]:
                    if visit < narrow:
                        own[seen[documents[visit]]] = scores[visit]
            edge, end = child_starts[node], child_starts[node + 1]
            for at in range(arrived if edge == end else 0):  # a leaf stays, and competes
                _offer(beams[0][here[at]], beams[1][here[at]], node, own[at])
                if wider:
                    _offer(wide[0][here[at]], wide[1][here[at]], node, so_far[at])
            while edge < end:
                parent, family, children = _next_family(graph, edge, end)
                scored = score_family(weights, parent, family, vectors, here[:arrived], slots)
                link = weights.scoring[parent, 1]
                _offer_children(beams, (here, own, seen), children, column, link, scored, slack)
                if wider:
                    _offer_children(wide, room, children, column, link, scored, np.inf)
                if keep and link != SOFTMAX:  # whose normaliser would have to be kept too
                    more = arrived * len(family)
                    if 3 * (n_links + arrived) > len(links):
                        links = _longer(links, 3 * n_links, 3 * (n_links + arrived))
                    if n_kept + more > len(kept):
                        kept = _longer(kept, n_kept, n_kept + more)
                    _keep((links, kept), n_links, n_kept, here, parent, len(family), scored[0])
                    n_links, n_kept = n_links + arrived, n_kept + more
                edge, moved = edge + len(children), True
        narrow = _list_beams(beams, slack, level, np.int64(0))
        count = _list_beams(wide, np.inf, level, narrow)
    first_beam = _by_document(level, np.int64(0), narrow, size)
    return first_beam, _by_document(level, narrow, count, size), (links, kept)


@loop
def _keep(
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
def _by_document(visits: tuple, first: int, last: int, size: int) -> tuple:
    """Return the visits `first:last`, which are in their documents' order, as CSR's fields."""
    documents, nodes, scores = visits
    indptr, confidences = np.zeros(size + 1, np.int64), np.empty(last - first, np.float32)
    for visit in range(first, last):
        indptr[documents[visit] + 1] += 1
        confidences[visit - first] = np.exp(scores[visit])
    for document in range(size):
        indptr[document + 1] += indptr[document]
    return indptr, nodes[first:last], confidences
