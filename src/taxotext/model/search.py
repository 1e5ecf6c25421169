"""Top-down search over a model's weights.

All the documents that have reached a node are scored together, so that its weights are read once
for a block and not once for a document. A document's scores do not depend on the rest of its
block: its terms are added in the same order, in float32, whichever way they are looked up.
"""

from typing import NamedTuple

import numpy as np

from taxotext.compute.kernels import inline, kernel, loop
from taxotext.compute.lanes import LANES, load, splat, store
from taxotext.features.vectors import BINARY, COUNTS, Vectors
from taxotext.model.weights import HINGE, NEVER, NO_LENGTH, OWN_FEATURES, SOFTMAX, Weights
from taxotext.taxonomy import ROOT, Hierarchy

_TABLE_FLOATS = 1 << 25


class Visits(NamedTuple):
    """Nodes that documents reached, with the logarithm of the confidence along the way there."""

    documents: np.ndarray
    nodes: np.ndarray
    scores: np.ndarray


def search(tree: Hierarchy, weights: Weights, vectors: Vectors, beam: int) -> Visits:
    """Each document's `beam` best leaves, together and the best first."""
    # Numba takes plain tuples several times faster than named ones, which shows on one document.
    return Visits(*_by_beam(_graph(tree), tuple(weights), tuple(vectors), min(beam, tree.size)))


def accepted(tree: Hierarchy, weights: Weights, vectors: Vectors) -> Visits:
    """Every node that scores above 0, and has a parent that accepted the document.

    In a DAG a node may be listed once for each way to it.
    """
    return Visits(*_by_threshold(_graph(tree), weights, vectors))


def _graph(tree: Hierarchy) -> tuple[np.ndarray, ...]:
    return (
        tree.child_starts,
        tree.child_nodes,
        tree.home,
        tree.column,
        tree.family_starts,
        tree.family_nodes,
    )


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


@loop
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
                source = np.uint64(at + to_value)
                row[child] += value * (
                    weights.exact[source] if exact else np.float32(weights.rounded[source])
                )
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
    rounded, unrounded = weights.rounded, weights.exact
    row, children, top = 0, (1 << shift) - 1, len(slots) - 1
    for block in range(first, last):
        high, previous = np.int64(weights.block_ids[block]) << 16, -1
        for at in range(starts[block], starts[block + 1]):
            key = high | np.int64(keys[np.uint64(at)])
            row += key >> shift != previous
            previous = key >> shift
            features[np.uint64(row)] = min(previous, top)
            place = np.uint64(row * width + min(key & children, width - 1))
            source = np.uint64(at + to_value)
            table[place] = unrounded[source] if exact else np.float32(rounded[source])
    for at in range(1, row + 1):
        slots[features[at]] = at * width
    return table, features


@loop
def _multiply(
    table: np.ndarray,
    slots: np.ndarray,
    scoring: np.ndarray,
    vectors: Vectors,
    values: np.ndarray,
    documents: np.ndarray,
    sums: np.ndarray,
    own: np.ndarray,
) -> None:
    """`_look_up` for many documents, with SIMD on the unpacked family."""
    binary, features, width = scoring[0] == BINARY, vectors.features, sums.shape[1]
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
                store(sums, place * width + lane + LANES, high_lanes)
            else:
                for entry in range(begin, end):
                    value = splat(np.float32(1) if binary else values[entry])
                    low = low + value * load(table, slots[np.uint32(features[entry])] + lane)
            store(sums, place * width + lane, low)
            lane += 2 * LANES
        if scoring[2] == OWN_FEATURES:
            for entry in range(begin, end):
                if slots[features[entry]]:
                    own[place] += np.float32(1) if binary else values[entry]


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
    scoring = weights.scoring[parent]
    values = vectors.counts if scoring[0] == COUNTS else vectors.weighted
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
        table, unpacked = _unpack(weights, parent, shift, width, slots)
        _multiply(table, slots, scoring, vectors, values, documents, sums, length)
        for feature in unpacked:
            slots[feature] = 0
    elif entries:
        _look_up(weights, parent, shift, vectors, values, documents, sums, length)

    normaliser, of_children = np.zeros(len(documents)), np.empty((3, len(children)), np.float32)
    for place, child in enumerate(children):
        for term in range(3):
            of_children[term, place] = weights.terms[child, term]
    _finish(scoring, of_children, vectors, values, documents, sums, length, normaliser)
    return sums, normaliser


@loop
def _finish(
    scoring: np.ndarray,
    terms: np.ndarray,
    vectors: Vectors,
    values: np.ndarray,
    documents: np.ndarray,
    sums: np.ndarray,
    length: np.ndarray,
    normaliser: np.ndarray,
) -> None:
    """Scale the sums, and add the bias and the part that depends on a document's length."""
    view, link, length_of = scoring[0], scoring[1], scoring[2]
    scale, bias, per_word = terms[0], terms[1], terms[2]
    for place, document in enumerate(documents):
        row = sums[place]
        if length_of != NO_LENGTH and length_of != OWN_FEATURES:
            length[place] = 0
            for entry in range(vectors.starts[document], vectors.starts[document + 1]):
                length[place] += 1 if view == BINARY else values[entry]
        words = np.float32(length[place] if length_of != NO_LENGTH else 0)
        for child in range(len(scale)):
            row[child] = row[child] * scale[child] + per_word[child] * words + bias[child]
        if link == SOFTMAX:
            top, total = NEVER, 0.0
            for child in range(len(scale)):
                top = max(top, row[child])
            for child in range(len(scale)):
                total += np.exp(row[child] - top) if row[child] > top - 40 else 0
            normaliser[place] = top + np.log(total)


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
def _at_home_together(graph: tuple, edge: int, end: int) -> tuple[int, np.ndarray, np.ndarray]:
    """The parent, the family, and the children from `edge` on that belong to that family."""
    _, child_nodes, home, _, family_starts, family_nodes = graph
    parent, last = np.int64(home[child_nodes[edge]]), edge
    while last < end and home[child_nodes[last]] == parent:
        last += 1
    family = family_nodes[family_starts[parent] : family_starts[parent + 1]]
    return parent, family, child_nodes[edge:last]


@kernel
def _by_threshold(graph: tuple, weights: Weights, vectors: Vectors) -> tuple:
    child_starts, _, home, column, _, _ = graph
    size, slots = len(vectors.starts) - 1, _slots(vectors)
    documents, nodes, scores = (
        np.arange(size).astype(np.int32),
        np.zeros(size, np.int32),
        np.zeros(size),
    )
    here, so_far, _ = room = np.empty(size, np.int32), np.empty(size), np.zeros(size, np.int64)
    done, count = 0, size
    while done < count:
        level = documents[done:count], nodes[done:count], scores[done:count]
        order, first, done = _grouped(level[1], len(home)), np.int64(0), count
        while first < len(order):
            node = level[1][order[first]]
            arrived, first = _arrivals(level, order, first, room)
            edge, end = child_starts[node], child_starts[node + 1]
            while edge < end:
                parent, family, children = _at_home_together(graph, edge, end)
                edge, link = edge + len(children), weights.scoring[parent, 1]
                sums, normaliser = _score_family(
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
                            scores[count] = so_far[at] + _log_confidence(
                                link, margin, normaliser[at]
                            )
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
    beams: tuple, room: tuple, children: np.ndarray, column: np.ndarray, link: int, scored: tuple
) -> None:
    (nodes, scores), (here, so_far, _), (sums, normaliser) = beams, room, scored
    for at in range(len(sums)):
        own_nodes, own_scores = nodes[here[at]], scores[here[at]]
        for child in children:
            margin = np.float64(sums[at, np.uint32(column[np.uint32(child)])])
            if (
                so_far[at] + _at_most(link, margin, normaliser[at]) >= own_scores[-1]
                and margin > NEVER
            ):
                score = so_far[at] + _log_confidence(link, margin, normaliser[at])
                _offer(own_nodes, own_scores, child, score)


@kernel
def _by_beam(graph: tuple, weights_fields: tuple, vectors_fields: tuple, beam: int) -> tuple:
    child_starts, _, home, column, _, _ = graph
    weights, vectors = Weights(*weights_fields), Vectors(*vectors_fields)
    size, slots = len(vectors.starts) - 1, _slots(vectors)
    here, so_far, _ = room = np.empty(size, np.int32), np.empty(size), np.zeros(size, np.int64)
    documents, nodes = np.empty(size * beam, np.int32), np.zeros(size * beam, np.int32)
    scores, count, moved = np.zeros(size * beam), size, True
    for document in range(size):
        documents[document] = document
    while moved:
        level, moved = (documents, nodes, scores), False
        order, first = _grouped(nodes[:count], len(home)), np.int64(0)
        beams = np.zeros((size, beam), np.int32), np.full((size, beam), NEVER)
        while first < len(order):
            node = nodes[order[first]]
            arrived, first = _arrivals(level, order, first, room)
            edge, end = child_starts[node], child_starts[node + 1]
            for at in range(arrived if edge == end else 0):  # a leaf stays, and competes
                _offer(beams[0][here[at]], beams[1][here[at]], node, so_far[at])
            while edge < end:
                parent, family, children = _at_home_together(graph, edge, end)
                scored = _score_family(weights, parent, family, vectors, here[:arrived], slots)
                _offer_children(beams, room, children, column, weights.scoring[parent, 1], scored)
                edge, moved = edge + len(children), True
        count = 0
        for document in range(size):
            for at in range(beam):
                documents[count], nodes[count] = document, beams[0][document, at]
                scores[count] = beams[1][document, at]
                count += nodes[count] != ROOT
    return documents[:count], nodes[:count], scores[:count]
