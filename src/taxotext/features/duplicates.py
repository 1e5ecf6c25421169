"""Finding copies and near-copies, which a split must keep on one side."""

from collections.abc import Sequence
from itertools import batched

import numpy as np

from taxotext._kernels.compilation import inline, kernel
from taxotext._kernels.csr import CSR
from taxotext.dataset import Documents
from taxotext.features.scanner import scan
from taxotext.threads import spans, thread_map

_BUCKETS = 1 << 20  # that words are hashed into
_BLOCK = 4096  # texts that are scanned at once
_LEAST_SIMILARITY = 0.75
_ROUNDS = 4  # of MinHash; each finds a pair with about the probability of its similarity
# A word that one document has must not outweigh the text that it shares with its few copies.
_RAREST = 5


def near_duplicate_groups(
    documents: Documents, classes: np.ndarray, threads: int = 1
) -> np.ndarray:
    """Return a number for each document, shared by copies, and by near-copies of the same class.

    Copies are equal up to case, spacing and punctuation. Near-copies have an idf-weighted Jaccard
    similarity of 0.75 or more, leaving aside words with digits, such as ticket numbers.
    """
    if not len(classes):
        return np.zeros(0, np.int64)
    if isinstance(documents, CSR):
        words, digests = documents, _digests(documents)
    else:
        cuts = spans(len(documents), threads, 1024, _BLOCK)
        parts = list(thread_map(lambda cut: _words(documents[slice(*cut)]), cuts, threads))
        words = CSR.stack([part[0] for part in parts])
        digests = np.concatenate([part[1] for part in parts])
    weights = np.log1p(words.size / np.maximum(_frequencies(words), _RAREST)).astype(np.float32)
    leaders = _firsts(digests)
    signatures = _min_hashes(words, weights, classes.astype(np.uint64))
    for signature in signatures:
        _join_similar(words, weights, classes, _firsts(signature), leaders)
    return np.unique(_roots(leaders), return_inverse=True)[1]


def text_keys(texts: Sequence[str]) -> np.ndarray:
    """Return two hashes for each text, shape (n_texts, 2), whatever its case and punctuation.

    The first is of all its words, and the second of those without digits. No words give 0.
    """
    if len(texts) <= _BLOCK:
        return _text_keys(*_scanned(texts))
    return np.concatenate([text_keys(block) for block in batched(texts, _BLOCK, strict=False)])


def equal_rows(rows: CSR) -> np.ndarray:
    """Return a number for each row, shared by equal ones, in order of first appearance."""
    return np.unique(_firsts(_digests(rows)), return_inverse=True)[1]


def _firsts(keys: np.ndarray) -> np.ndarray:
    """Return the first position of each key."""
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[inverse]


def _scanned(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each text's first word, each word's hash, and its longest run of digits."""
    # Spacing is left as it is, since the scanner passes over it.
    words = scan(texts, digits=True, caseless=True)
    return words.indptr, words.hashes, words.digit_runs(slice(None))


def _words(texts: Sequence[str]) -> tuple[CSR, np.ndarray]:
    """Return each text's distinct hashed words without digits, and a digest of all its words."""
    indptr, indices = _distinct(*(words := _scanned(texts)))
    return CSR(indptr, indices, np.ones(len(indices), np.float32)), _text_keys(*words)[:, 0]


@inline
def _mix(value: np.uint64) -> np.uint64:
    """SplitMix64's finaliser."""
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)


@kernel
def _text_keys(indptr: np.ndarray, hashes: np.ndarray, digits: np.ndarray) -> np.ndarray:
    keys = np.zeros((len(indptr) - 1, 2), np.uint64)
    for row in range(len(keys)):
        for word in range(indptr[row], indptr[row + 1]):
            keys[row, 0] = _mix(keys[row, 0] + hashes[word])
            if not digits[word]:
                keys[row, 1] = _mix(keys[row, 1] + hashes[word])
    return keys


@kernel
def _distinct(indptr: np.ndarray, hashes: np.ndarray, digits: np.ndarray) -> tuple:
    kept_indptr, kept = np.zeros(len(indptr), np.int64), np.empty(len(hashes) + 1, np.int32)
    seen_in, end = np.zeros(_BUCKETS, np.int32), 0
    for row in range(len(indptr) - 1):
        for word in range(indptr[row], indptr[row + 1]):
            if not digits[word]:
                kept[end] = _mix(hashes[word]) % np.uint64(_BUCKETS)
                new = seen_in[kept[end]] <= row
                seen_in[kept[end]] = row + 1
                end += new
        kept_indptr[row + 1] = end
    return kept_indptr, kept[:end].copy()


@kernel
def _digests(rows: CSR) -> np.ndarray:
    """Return the sum of each row's entries' hashes, which their order does not change."""
    digests, bits = np.zeros(len(rows.indptr) - 1, np.uint64), rows.data.view(np.uint32)
    for row in range(len(digests)):
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            digests[row] += _mix(np.uint64(rows.indices[entry]) << np.uint64(32) | bits[entry])
    return digests


@kernel
def _frequencies(rows: CSR) -> np.ndarray:
    frequency = np.zeros(_BUCKETS, np.int32)
    for word in rows.indices:
        frequency[word & (_BUCKETS - 1)] += 1
    return frequency


@kernel
def _min_hashes(rows: CSR, weights: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return each row's class with one of its words, drawn by weight, shape (_ROUNDS, n_rows)."""
    signatures, least = np.zeros((_ROUNDS, len(classes)), np.uint64), np.empty(_ROUNDS, np.float32)
    for row in range(len(classes)):
        least[:] = np.inf
        for word in rows.indices[rows.indptr[row] : rows.indptr[row + 1]]:
            mixed, cost = _mix(np.uint64(word + 1)), 1 / weights[word & (_BUCKETS - 1)]
            for draw in range(_ROUNDS):
                key = np.float32(mixed >> np.uint64(16 * draw) & np.uint64(0xFFFF)) * cost
                if key < least[draw]:
                    least[draw], signatures[draw, row] = key, mixed + classes[row]
    return signatures


@inline
def _root(leaders: np.ndarray, row: int) -> int:
    while leaders[row] != row:
        leaders[row] = leaders[leaders[row]]
        row = leaders[row]
    return row


@kernel
def _roots(leaders: np.ndarray) -> np.ndarray:
    for row in range(len(leaders)):
        leaders[row] = _root(leaders, row)
    return leaders


@kernel
def _join_similar(
    rows: CSR, weights: np.ndarray, classes: np.ndarray, buckets: np.ndarray, leaders: np.ndarray
) -> None:
    """Compare each row with a few earlier groups of its bucket, and join it to the first alike."""
    earlier, latest = np.full(len(buckets), -1), np.full(len(buckets), -1)
    seen_in = np.zeros(_BUCKETS, np.int32)
    for row in range(len(buckets)):
        other, own, tries = latest[buckets[row]], 0.0, 0
        for word in rows.indices[rows.indptr[row] : rows.indptr[row + 1] if other >= 0 else 0]:
            seen_in[word & (_BUCKETS - 1)] = row + 1
            own += weights[word & (_BUCKETS - 1)]
        while other >= 0 and tries < 16 and _root(leaders, other) != _root(leaders, row):
            both, either = 0.0, own
            for word in rows.indices[rows.indptr[other] : rows.indptr[other + 1]]:
                shared = seen_in[word & (_BUCKETS - 1)] == row + 1
                both += shared * weights[word & (_BUCKETS - 1)]
                either += (1 - shared) * weights[word & (_BUCKETS - 1)]
            if both >= _LEAST_SIMILARITY * either > 0 and classes[other] == classes[row]:
                one, two = _root(leaders, other), _root(leaders, row)
                leaders[max(one, two)] = min(one, two)
            else:
                other, tries = earlier[other], tries + 1
        if other < 0 or tries == 16:
            earlier[row], latest[buckets[row]] = latest[buckets[row]], row
