"""Scoring one family's children for some documents.

A document's scores do not depend on the other documents: its terms are added in the same order,
in float32, whichever way their weights are found. No key, however wrong, leads outside an array.
"""

import numpy as np

from taxotext._kernels.bits import column_bits, set_bits
from taxotext._kernels.compilation import inline, kernel, loop
from taxotext._kernels.simd import LANES, load, prefetch, splat, store
from taxotext.features.vectors import BINARY, COUNTS, Vectors
from taxotext.linear.weights import (
    ALL_FEATURES,
    HINGE,
    NEVER,
    OWN_FEATURES,
    SOFTMAX,
    UNSEEN_FEATURES,
    Weights,
)

_TABLE_FLOATS = 1 << 24
_SEARCHES = 128  # at once


@kernel
def score_family(
    weights: Weights,
    parent: int,
    children: np.ndarray,
    vectors: Vectors,
    documents: np.ndarray,
    slots: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the linear scores of `parent`'s children, and each document's softmax normaliser.

    The scores have shape (n_documents, n_children rounded up to a multiple of 8). The normaliser,
    shape (n_documents,), is their log-sum-exp, or 0 if the link is not softmax.
    """
    scoring = weights.scoring[parent]
    values = vectors.counts if scoring[0] == COUNTS else vectors.weighted
    values = values[: 0 if scoring[0] == BINARY else len(values)]
    shift, width, terms = 0, -(-len(children) // LANES) * LANES, 0
    while 1 << shift < len(children):
        shift += 1
    for document in documents:
        terms += vectors.indptr[document + 1] - vectors.indptr[document]
    sums, length = np.zeros((len(documents), width), np.float32), np.zeros(len(documents))
    first, last = weights.family_blocks[parent], weights.family_blocks[parent + 1]
    entries = weights.block_starts[last] - weights.block_starts[first]
    spare = np.empty((3, _SEARCHES), np.int64)

    # SIMD needs a dense table: of the whole family if that is small beside the documents, or else
    # of the features that they share. A few documents just look their terms up.
    most_rows = (
        _TABLE_FLOATS // width if len(slots) and width <= 256 and scoring[2] != OWN_FEATURES else 0
    )
    table, features = np.empty((0, width), np.float32), documents[:0]
    if 0 < entries < 4 * terms and min(entries, vectors.width) < most_rows:
        table, features = _unpack(weights, parent, shift, width, len(slots))
    elif entries and most_rows and len(documents) >= 16 and 64 * terms > vectors.width:
        features = set_bits(
            column_bits(vectors.indptr, vectors.features, documents, vectors.width)
        )[0]
        if 1 < len(features) < most_rows:
            table = np.zeros((len(features) + 1, width), np.float32)
            _add_weights(weights, parent, shift, features, values[:0], table[1:], spare)
    if len(table):
        _multiply(table, features, slots, vectors, values, documents, sums)
    elif entries:
        _look_up(weights, parent, shift, vectors, values, documents, sums, length, spare)

    normaliser, of_children = np.zeros(len(documents)), np.empty((3, len(children)), np.float32)
    for place, child in enumerate(children):
        for term in range(3):
            of_children[term, place] = weights.terms[child, term]
    _finish(scoring, of_children, vectors, values, documents, sums, length, normaliser)
    if scoring[2] == UNSEEN_FEATURES:
        seen = np.zeros((len(documents), len(children)), np.int32)
        if entries:
            _count_seen(weights, parent, shift, vectors, documents, seen, spare)
        for place, document in enumerate(documents):
            n_terms = vectors.indptr[document + 1] - vectors.indptr[document]
            for child in range(len(children)):
                sums[place, child] += of_children[2, child] * (n_terms - seen[place, child])
    return sums, normaliser


@inline
def empty_slots(vectors: Vectors) -> np.ndarray:
    """Return zeroed scratch space for `_multiply`, or an empty array if the batch is too sparse."""
    return np.zeros(vectors.width if 64 * len(vectors.features) > vectors.width else 0, np.int32)


@inline
def at_most(link: int, score: float, normaliser: float) -> float:
    """Return a cheap upper bound on `log_confidence`, to rule most children out of a beam."""
    if link == HINGE:
        short = max(1 - score, 0)
        return -(short * short * short)
    return min(score - normaliser, 0)


@inline
def log_confidence(link: int, score: float, normaliser: float) -> float:
    """Return the log of the confidence in one step, from its linear score."""
    if link == SOFTMAX:
        return score - normaliser
    # Both other links flatten out. This keeps them rising, so that the best child still wins.
    tie_break = 1e-6 / (1 + max(score, 0))
    if link == HINGE:
        return at_most(link, score, normaliser) - tie_break
    return min(score, 0) - np.log1p(np.exp(-abs(score))) - tie_break


@loop
def _locate(
    weights: Weights,
    parent: int,
    shift: int,
    features: np.ndarray,
    at: np.ndarray,
    ends: np.ndarray,
    left: np.ndarray,
) -> None:
    """Find where each feature's keys would start, and where their block ends (0 if there is none).

    The binary searches advance together and without branches, so that they wait for memory at the
    same time.
    """
    ids, block_starts, keys = weights.block_ids, weights.block_starts, weights.keys
    first, last = weights.family_blocks[parent], weights.family_blocks[parent + 1]
    for term in range(len(features)):
        at[term] = first
    length, longest = last - first, 1
    while length > 1:
        half = length >> 1
        for term in range(len(features)):
            at[term] += half * (
                ids[np.uint64(at[term] + half)] <= np.int64(features[term]) << shift >> 16
            )
        length -= half
    for term in range(len(features)):
        block = np.uint64(at[term])
        held = ids[block] == np.int64(features[term]) << shift >> 16
        at[term], ends[term] = block_starts[block], block_starts[block + np.uint64(1)] * held
        left[term] = max(ends[term] - at[term], 1)
        longest = max(longest, left[term])
    while longest > 1:
        for term in range(len(features)):
            half, key = left[term] >> 1, np.int64(features[term]) << shift & 0xFFFF
            at[term] += half * (keys[np.uint64(at[term] + half)] < key)
            left[term] -= half
        longest -= longest >> 1
    for term in range(len(features)):
        at[term] += keys[np.uint64(at[term])] < np.int64(features[term]) << shift & 0xFFFF


@loop
def _add_weights(
    weights: Weights,
    parent: int,
    shift: int,
    features: np.ndarray,
    values: np.ndarray,
    sums: np.ndarray,
    spare: np.ndarray,
) -> float:
    """Add each feature's weights, times its value, to its row of `sums` or to the only row.

    No values mean 1s. Return the total value of the features that the family has weights for.
    """
    keys, exact, own = weights.keys, weights.is_exact[parent], 0.0
    to_value = weights.value_starts[parent] - weights.block_starts[weights.family_blocks[parent]]
    children, places, ends = np.uint64(min(1 << shift, sums.shape[1])), spare[0], spare[1]
    for first in range(0, len(features), _SEARCHES):
        some = features[first : first + _SEARCHES]
        _locate(weights, parent, shift, some, places, ends, spare[2])
        for term in range(len(some)):
            prefetch(weights.rounded, places[term] + to_value)
        for term in range(len(some)):
            value = values[first + term] if len(values) else np.float32(1)
            row = sums[min(first + term, len(sums) - 1)]
            key = np.int64(some[term]) << shift & 0xFFFF
            at = places[term]
            while at < ends[term]:
                child = np.uint64(np.int64(keys[np.uint64(at)]) - key)
                source = np.uint64(at + to_value)
                if child >= children:
                    break
                row[child] += value * (
                    weights.exact[source] if exact else np.float32(weights.rounded[source])
                )
                at += 1
            own += value * (at > places[term])
    return own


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
    spare: np.ndarray,
) -> None:
    for place, document in enumerate(documents):
        entries = slice(vectors.indptr[document], vectors.indptr[document + 1])
        features, row = vectors.features[entries], sums[place : place + 1]
        own[place] = _add_weights(weights, parent, shift, features, values[entries], row, spare)


@loop
def _count_seen(
    weights: Weights,
    parent: int,
    shift: int,
    vectors: Vectors,
    documents: np.ndarray,
    seen: np.ndarray,
    spare: np.ndarray,
) -> None:
    """Count in `seen`, for each document and child, the terms that the child has a weight for."""
    for place, document in enumerate(documents):
        features = vectors.features[vectors.indptr[document] : vectors.indptr[document + 1]]
        for first in range(0, len(features), _SEARCHES):
            some = features[first : first + _SEARCHES]
            _locate(weights, parent, shift, some, spare[0], spare[1], spare[2])
            for term in range(len(some)):
                for at in range(spare[0, term], spare[1, term]):
                    child = np.int64(weights.keys[at]) - (np.int64(some[term]) << shift & 0xFFFF)
                    if not 0 <= child < seen.shape[1]:
                        break
                    seen[place, child] += 1


@kernel
def _unpack(
    weights: Weights, parent: int, shift: int, width: int, n_features: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return a family's weights as a dense table for `_multiply`, and the features of its rows."""
    block_starts, keys, rows = weights.block_starts, weights.keys, 1
    first, last = weights.family_blocks[parent], weights.family_blocks[parent + 1]
    exact, to_value = weights.is_exact[parent], weights.value_starts[parent] - block_starts[first]
    for block in range(first, last):
        rows += 1
        for at in range(np.uint64(block_starts[block] + 1), np.uint64(block_starts[block + 1])):
            rows += (keys[at] ^ keys[at - np.uint64(1)]) >> shift != 0
    table, features = np.zeros(rows * width, np.float32), np.zeros(rows, np.int32)
    rounded, unrounded = weights.rounded, weights.exact
    row, children, top = 0, (1 << shift) - 1, n_features - 1
    for block in range(first, last):
        high, previous = np.int64(weights.block_ids[block]) << 16, np.int64(-1)
        for at in range(block_starts[block], block_starts[block + 1]):
            key = high | np.int64(keys[np.uint64(at)])
            row += key >> shift != previous
            previous = key >> shift
            features[np.uint64(row)] = min(np.uint64(previous), np.uint64(top))
            place = np.uint64(row * width + min(key & children, width - 1))
            source = np.uint64(at + to_value)
            table[place] = unrounded[source] if exact else np.float32(rounded[source])
    return table.reshape(rows, width), features[1 : row + 1]


@loop
def _multiply(
    table: np.ndarray,
    listed: np.ndarray,
    slots: np.ndarray,
    vectors: Vectors,
    values: np.ndarray,
    documents: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Set `sums` to documents times `table`: a row of zeros, then one for each feature `listed`."""
    binary, features, width = len(values) == 0, vectors.features, sums.shape[1]
    for row, feature in enumerate(listed):
        slots[feature] = (row + 1) * width
    for place, document in enumerate(documents):
        begin, end = np.uint64(vectors.indptr[document]), np.uint64(vectors.indptr[document + 1])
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
    for feature in listed:
        slots[feature] = 0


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
    link, length_of = scoring[1], scoring[2]
    scale, bias, per_word = terms[0], terms[1], terms[2]
    for place, document in enumerate(documents):
        row = sums[place]
        if length_of == ALL_FEATURES:
            length[place] = 0
            for entry in range(vectors.indptr[document], vectors.indptr[document + 1]):
                length[place] += values[entry] if len(values) else 1
        words = np.float32(length[place] if length_of in (ALL_FEATURES, OWN_FEATURES) else 0)
        for child in range(len(scale)):
            row[child] = row[child] * scale[child] + per_word[child] * words + bias[child]
        if link == SOFTMAX:
            top, total = NEVER, 0.0
            for child in range(len(scale)):
                top = max(top, row[child])
            for child in range(len(scale)):
                total += np.exp(row[child] - top) if row[child] > top - 40 else 0
            normaliser[place] = top + np.log(total)
