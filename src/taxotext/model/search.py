"""Top-down search over a model's weights.

All the documents that have reached a node are scored together, so that its weights are read once
for a block and not once for a document. A document's scores do not depend on the rest of its
block: its terms are added in the same order, in float32, whichever way they are looked up.
"""

from typing import NamedTuple

import numpy as np

from taxotext.compute.kernels import inline, kernel
from taxotext.compute.lanes import LANES, load, splat, store
from taxotext.features.vectors import BINARY, COUNTS, Vectors
from taxotext.model.weights import HINGE, NEVER, NO_LENGTH, OWN_FEATURES, SOFTMAX, Weights
from taxotext.taxonomy import ROOT, Hierarchy

BY_THRESHOLD = 0  # the beam that means: accept every child whose score is above 0
_TABLE_FLOATS = 1 << 25


class Visits(NamedTuple):
    """Nodes that documents reached, with the logarithm of the confidence along the way there."""

    documents: np.ndarray
    nodes: np.ndarray
    scores: np.ndarray


def search(tree: Hierarchy, weights: Weights, vectors: Vectors, beam: int) -> tuple[Visits, Visits]:
    """Where the documents ended, and the inner nodes that they passed.

    With a beam, each document's ends are together, the best first. In a DAG a node may be
    listed once for each way to it.
    """
    graph = tree.child_starts, tree.child_nodes, tree.home, tree.column, tree.family_starts
    # Numba takes plain tuples several times faster than named ones, which shows on one document.
    ended, passed = _search(
        graph, tree.family_nodes, tuple(weights), tuple(vectors), min(beam, tree.size)
    )
    return Visits(*ended), Visits(*passed)


def score_pairs(
    tree: Hierarchy, weights: Weights, vectors: Vectors, documents: np.ndarray, nodes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each document and node: the linear score, and the logarithm of its confidence."""
    family = tree.family_starts, tree.family_nodes
    pairs = documents.astype(np.int32), tree.home[nodes], tree.column[nodes]
    return _score_pairs(*family, weights, vectors, *pairs)


@inline
def _lower_bound(array: np.ndarray, first: int, last: int, wanted: int) -> int:
    length = last - first
    while length > 1:  # written so that it compiles without a branch
        half = length >> 1
        first += half if array[np.uint64(first + half - 1)] < wanted else 0
        length -= half
    return first + (length == 1 and array[np.uint64(first)] < wanted)


@inline
def _value(weights: Weights, exact: bool, at: int) -> np.float32:
    return weights.exact[np.uint64(at)] if exact else np.float32(weights.rounded[np.uint64(at)])


@kernel
def _look_up(
    weights: Weights,
    parent: int,
    shift: int,
    vectors: Vectors,
    values: np.ndarray,
    documents: np.ndarray,
    sums: np.ndarray,
    own: np.ndarray,
) -> None:
    """Add up each document's weights, finding each term by binary search."""
    ids, starts, keys = weights.block_ids, weights.block_starts, weights.keys
    first, last = weights.family_blocks[parent], weights.family_blocks[parent + 1]
    exact, to_value = weights.is_exact[parent], weights.value_starts[parent] - starts[first]
    binary, features = weights.scoring[parent, 0] == BINARY, vectors.features
    for place, document in enumerate(documents):
        row = sums[place]
        for entry in range(vectors.starts[document], vectors.starts[document + 1]):
            key = np.int64(features[entry]) << shift
            block = _lower_bound(ids, first, last, key >> 16)
            if block == last or ids[block] != key >> 16:
                continue
            key &= 0xFFFF
            value, end = np.float32(1) if binary else values[entry], starts[block + 1]
            at = found = _lower_bound(keys, starts[block], end, key)
            while at < end:
                child = np.uint64(np.int64(keys[np.uint64(at)]) - key)
                if child >> np.uint64(shift) or child >= np.uint64(len(row)):
                    break
                row[child] += value * _value(weights, exact, at + to_value)
                at += 1
            if at > found:
                own[place] += value


@kernel
def _unpack(
    weights: Weights, parent: int, shift: int, width: int, slots: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A family as a dense table, and the features whose rows' places it has put in `slots`.

    Row 0 is zeros, for every other feature. No key, however wrong, leads outside the arrays.
    """
    starts, keys, rows = weights.block_starts, weights.keys, 1
    first, last = weights.family_blocks[parent], weights.family_blocks[parent + 1]
    exact, to_value = weights.is_exact[parent], weights.value_starts[parent] - starts[first]
    for block in range(first, last):
        rows += 1
        for at in range(np.uint64(starts[block] + 1), np.uint64(starts[block + 1])):
            rows += (keys[at] ^ keys[at - np.uint64(1)]) >> shift != 0
    table, features = np.zeros(rows * width, np.float32), np.zeros(rows, np.uint32)
    row, children, top = 0, (1 << shift) - 1, len(slots) - 1
    for block in range(first, last):
        high, previous = np.int64(weights.block_ids[block]) << 16, -1
        for at in range(starts[block], starts[block + 1]):
            key = high | np.int64(keys[np.uint64(at)])
            row += key >> shift != previous
            previous = key >> shift
            features[np.uint64(row)] = min(previous, top)
            place = np.uint64(row * width + min(key & children, width - 1))
            table[place] = _value(weights, exact, at + to_value)
    for at in range(1, row + 1):
        slots[features[at]] = at * width
    return table, features


@kernel
def _multiply(
    weights: Weights,
    parent: int,
    shift: int,
    vectors: Vectors,
    values: np.ndarray,
    documents: np.ndarray,
    sums: np.ndarray,
    own: np.ndarray,
    slots: np.ndarray,
) -> None:
    """`_look_up` for many documents, with SIMD on the unpacked family."""
    binary, features = weights.scoring[parent, 0] == BINARY, vectors.features
    width, flat = sums.shape[1], sums.reshape(-1)
    table, unpacked = _unpack(weights, parent, shift, width, slots)
    for place, document in enumerate(documents):
        begin, end = np.uint64(vectors.starts[document]), np.uint64(vectors.starts[document + 1])
        lane = 0
        while lane < width:
            low = high_lanes = splat(0)
            if lane + LANES < width:
                for entry in range(begin, end):
                    value = splat(np.float32(1) if binary else values[entry])
                    slot = np.int64(slots[np.uint32(features[entry])]) + lane
                    low = low + value * load(table, slot)
                    high_lanes = high_lanes + value * load(table, slot + LANES)
                store(flat, place * width + lane + LANES, high_lanes)
            else:
                for entry in range(begin, end):
                    value = splat(np.float32(1) if binary else values[entry])
                    low = low + value * load(table, slots[np.uint32(features[entry])] + lane)
            store(flat, place * width + lane, low)
            lane += 2 * LANES
        if weights.scoring[parent, 2] == OWN_FEATURES:
            for entry in range(begin, end):
                if slots[features[entry]]:
                    own[place] += np.float32(1) if binary else values[entry]
    for feature in unpacked:
        slots[feature] = 0


@kernel
def _score_family(
    weights: Weights,
    parent: int,
    children: np.ndarray,
    vectors: Vectors,
    documents: np.ndarray,
    slots: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Documents by children: the linear scores. Also what a softmax takes from each row."""
    view, link, length_of = weights.scoring[parent]
    values = vectors.counts if view == COUNTS else vectors.weighted
    shift, width = 0, -(-len(children) // LANES) * LANES
    while 1 << shift < len(children):
        shift += 1
    sums, length = np.zeros((len(documents), width), np.float32), np.zeros(len(documents))
    first, last = weights.family_blocks[parent], weights.family_blocks[parent + 1]
    entries, terms = weights.block_starts[last] - weights.block_starts[first], 0
    for document in documents:
        terms += vectors.starts[document + 1] - vectors.starts[document]
    room = min(entries, vectors.width)
    fits = len(slots) and width <= 512 and room * width < _TABLE_FLOATS
    if fits and 16 * terms > entries + room * width // 16:
        _multiply(weights, parent, shift, vectors, values, documents, sums, length, slots)
    elif entries:
        _look_up(weights, parent, shift, vectors, values, documents, sums, length)

    scale, bias, per_word = np.empty((3, len(children)), np.float32)
    for place, child in enumerate(children):
        scale[place], bias[place], per_word[place] = weights.terms[child]
    normaliser = np.zeros(len(documents))
    for place, document in enumerate(documents):
        row = sums[place]
        if length_of != NO_LENGTH and length_of != OWN_FEATURES:
            length[place] = 0
            for entry in range(vectors.starts[document], vectors.starts[document + 1]):
                length[place] += 1 if view == BINARY else values[entry]
        words = np.float32(length[place] if length_of != NO_LENGTH else 0)
        for child in range(len(children)):
            row[child] = row[child] * scale[child] + per_word[child] * words + bias[child]
        if link == SOFTMAX:
            top, total = np.float64(row[: len(children)].max()), 0.0
            for child in range(len(children)):
                total += np.exp(row[child] - top)
            normaliser[place] = top + np.log(total)
    return sums, normaliser


@inline
def _slots(vectors: Vectors) -> np.ndarray:
    """What `_unpack` needs, unless there are too few terms to repay clearing it."""
    return np.zeros(vectors.width if 64 * len(vectors.features) > vectors.width else 0, np.int32)


@inline
def _at_most(link: int, score: float, normaliser: float) -> float:
    """A quick bound on `_log_confidence`, which rules most children out of a beam."""
    if link == HINGE:
        return -(max(1 - score, 0) ** 3)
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
        for at in order:
            moved[places[groups[at] >> shift & 255]] = at
            places[groups[at] >> shift & 255] += 1
        order, shift = moved, shift + 8
    return order


@kernel
def _score_pairs(
    family_starts: np.ndarray,
    family_nodes: np.ndarray,
    weights: Weights,
    vectors: Vectors,
    documents: np.ndarray,
    homes: np.ndarray,
    columns: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    scores, confidences = np.empty(len(homes), np.float32), np.empty(len(homes))
    order, row_of = _grouped(homes, len(family_starts)), np.empty(len(homes), np.int64)
    distinct, first, slots = np.empty(len(homes), np.int32), 0, _slots(vectors)
    while first < len(order):
        parent, last, count = np.int64(homes[order[first]]), first, 0
        while last < len(order) and homes[order[last]] == parent:
            if count == 0 or distinct[count - 1] != documents[order[last]]:
                distinct[count] = documents[order[last]]
                count += 1
            row_of[last] = count - 1
            last += 1
        children = family_nodes[family_starts[parent] : family_starts[parent + 1]]
        sums, normaliser = _score_family(
            weights, parent, children, vectors, distinct[:count], slots
        )
        for at in range(first, last):
            pair, row = order[at], row_of[at]
            scores[pair] = sums[row, columns[pair]]
            link = weights.scoring[parent, 1]
            confidences[pair] = _log_confidence(link, np.float64(scores[pair]), normaliser[row])
        first = last
    return scores, confidences


@kernel
def _with_room(visits: tuple, count: int, more: int) -> tuple:
    """`visits`, of which `count` are in use, in arrays that can take `more`."""
    if count + more <= len(visits[0]):
        return visits
    size = 2 * count + more
    grown = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size)
    for at in range(count):
        grown[0][at], grown[1][at], grown[2][at] = visits[0][at], visits[1][at], visits[2][at]
    return grown


@inline
def _offer(
    nodes: np.ndarray, scores: np.ndarray, first: int, beam: int, node: int, score: float
) -> None:
    """Put a node into the sorted beam at `first`, if it belongs there. Lower nodes win ties."""
    at = first + beam - 1
    for held in range(first, first + beam):
        if nodes[held] == node or nodes[held] == ROOT:  # a second way to it, or a free place
            at = held
            break
    if score < scores[at] or (score == scores[at] and node >= nodes[at]):
        return
    while at > first and (
        scores[at - 1] < score or (scores[at - 1] == score and nodes[at - 1] > node)
    ):
        nodes[at], scores[at] = nodes[at - 1], scores[at - 1]
        at -= 1
    nodes[at], scores[at] = node, score


@kernel
def _search(
    graph: tuple,
    family_nodes: np.ndarray,
    weights_fields: tuple,
    vectors_fields: tuple,
    beam: int,
) -> tuple[tuple, tuple]:
    child_starts, child_nodes, home, column, family_starts = graph
    weights, vectors = Weights(*weights_fields), Vectors(*vectors_fields)
    size, slots = len(vectors.starts) - 1, _slots(vectors)
    # `reached` holds the last step's visits. Leaves stay in it, where they compete for the beam.
    reached = np.arange(size).astype(np.int32), np.zeros(size, np.int32), np.zeros(size)
    passed, n_passed = (np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0)), np.int64(0)
    while True:
        documents, nodes, scores = reached
        order, moved = _grouped(nodes, len(home)), False
        ahead = (
            np.empty(size * beam, np.int32),
            np.zeros(size * beam, np.int32),
            np.full(size * beam, NEVER),
        )
        count, first = np.int64(0), 0
        here, so_far, seen = np.empty(size, np.int32), np.empty(size), np.full(size, -1, np.int64)
        while first < len(order):
            node, arrived = nodes[order[first]], 0
            while first < len(order) and nodes[order[first]] == node:
                document, score = documents[order[first]], scores[order[first]]
                at = seen[document]
                if 0 <= at < arrived and here[at] == document:  # in a DAG, by a second way
                    so_far[at] = max(so_far[at], score)
                else:
                    here[arrived], so_far[arrived], seen[document] = document, score, arrived
                    arrived += 1
                first += 1

            edge, end = child_starts[node], child_starts[node + 1]
            if edge == end:
                ahead = ahead if beam else _with_room(ahead, count, arrived)
                to_documents, to_nodes, to_scores = ahead
                for at in range(arrived):
                    if beam:
                        _offer(to_nodes, to_scores, here[at] * beam, beam, node, so_far[at])
                    else:
                        to_documents[count], to_nodes[count], to_scores[count] = (
                            here[at],
                            node,
                            so_far[at],
                        )
                        count += 1
                continue
            moved, passed = True, _with_room(passed, n_passed, arrived)
            for at in range(arrived):
                passed[0][n_passed], passed[1][n_passed], passed[2][n_passed] = (
                    here[at],
                    node,
                    so_far[at],
                )
                n_passed += 1

            while edge < end:  # once for each family that the node's children are at home in
                parent, last = np.int64(home[child_nodes[edge]]), edge
                while last < end and home[child_nodes[last]] == parent:
                    last += 1
                family = family_nodes[family_starts[parent] : family_starts[parent + 1]]
                sums, normaliser = _score_family(
                    weights, parent, family, vectors, here[:arrived], slots
                )
                link = weights.scoring[parent, 1]
                to_documents, to_nodes, to_scores = ahead
                for at in range(arrived):
                    if not beam and count + last - edge > len(to_nodes):
                        ahead = _with_room(ahead, count, last - edge)
                        to_documents, to_nodes, to_scores = ahead
                    place = here[at] * beam
                    for child_at in range(np.uint64(edge), np.uint64(last)):
                        child = child_nodes[child_at]
                        margin = np.float64(sums[at, np.uint32(column[np.uint32(child)])])
                        if not margin > (NEVER if beam else 0):
                            continue
                        if (
                            beam
                            and so_far[at] + _at_most(link, margin, normaliser[at])
                            < to_scores[place + beam - 1]
                        ):
                            continue
                        score = so_far[at] + _log_confidence(link, margin, normaliser[at])
                        if not beam:
                            to_documents[count], to_nodes[count], to_scores[count] = (
                                here[at],
                                child,
                                score,
                            )
                            count += 1
                        elif score >= to_scores[place + beam - 1]:
                            _offer(to_nodes, to_scores, place, beam, child, score)
                edge = last

        to_documents, to_nodes, to_scores = ahead
        for at in range(size * beam):
            if to_nodes[at] != ROOT:
                to_documents[count], to_nodes[count], to_scores[count] = (
                    at // beam,
                    to_nodes[at],
                    to_scores[at],
                )
                count += 1
        reached = to_documents[:count], to_nodes[:count], to_scores[:count]
        if not moved:
            return reached, (passed[0][:n_passed], passed[1][:n_passed], passed[2][:n_passed])
