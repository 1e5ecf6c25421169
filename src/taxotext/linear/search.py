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
from taxotext.linear.pairs import Met, graph_of, grouped, keep_met
from taxotext.linear.scoring import at_most, empty_slots, log_confidence, score_family
from taxotext.linear.weights import NEVER, SOFTMAX, Weights
from taxotext.taxonomy import ROOT, Hierarchy
from taxotext.taxonomy.part import Part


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
    narrow, wide, met = _by_beam(graph_of(tree, part), weights[:], vectors[:], *widths, slack, keep)
    return CSR(*narrow), CSR(*wide), met


def accepted(tree: Hierarchy, weights: Weights, vectors: Vectors) -> Visits:
    """Return the nodes that score above 0 and whose parent is the root or was itself accepted.

    In a DAG a node may be listed once for each path to it.
    """
    return Visits(*_by_threshold(graph_of(tree), weights, vectors))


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
        order, first, done = grouped(level[1], len(primary_parent)), np.int64(0), count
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
                            own = log_confidence(link, margin, normaliser[at])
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
            bound = so_far[at] + at_most(link, margin, normaliser[at])
            if bound >= max(own_scores[-1], own_scores[0] - slack) and bound > NEVER:
                score = so_far[at] + log_confidence(link, margin, normaliser[at])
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
        order, first, moved = grouped(nodes[:count], len(primary_parent)), np.int64(0), False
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
                    keep_met((links, kept), n_links, n_kept, here, parent, len(family), scored[0])
                    n_links, n_kept = n_links + arrived, n_kept + more
                edge, moved = edge + len(children), True
        narrow = _list_beams(beams, slack, level, np.int64(0))
        count = _list_beams(wide, np.inf, level, narrow)
    first_beam = _by_document(level, np.int64(0), narrow, size)
    return first_beam, _by_document(level, narrow, count, size), (links, kept)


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
