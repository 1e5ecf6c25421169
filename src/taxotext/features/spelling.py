"""Finding the likeliest known word within one edit, among words that are stored only as hashes.

A word's hash is a polynomial of its letters, so that of any edit takes a few multiplications. An
*entry* is a hash whose last byte is the word's *rank*: 0 if only the encoder knows it, and
otherwise rising by 4 with each doubling of its count in training.
"""

import numpy as np

from taxotext._kernels.compilation import inline, kernel

LAST_BYTE = np.uint64(255)
UNKNOWN = -1
_BASE = np.uint64(0x9E3779B97F4A7C15)
_SHORTEST, _LONGEST = 4, 40  # letters of a word that is repaired, or that one is repaired to
# What an edit costs, in ranks. A stray letter is one of many, and first letters are seldom wrong.
_STRAY_LETTER, _FIRST_LETTER = 12, 16


def ranks(counts: np.ndarray) -> np.ndarray:
    return (1 + 4 * np.log2(counts)).clip(max=255).astype(np.uint64)


@inline
def _entry(polynomial: np.uint64) -> np.uint64:
    mixed = (polynomial ^ polynomial >> np.uint64(31)) * _BASE
    return (mixed ^ mixed >> np.uint64(29)) & ~LAST_BYTE


@kernel
def entries(letters: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return the entry of rank 0 for each word of `code_points`."""
    found = np.empty(len(starts) - 1, np.uint64)
    for word in range(len(found)):
        polynomial = np.uint64(0)
        for at in range(starts[word], starts[word + 1] - 1):
            polynomial = polynomial * _BASE + np.uint64(letters[at])
        found[word] = _entry(polynomial)
    return found


@inline
def _slot(table: np.ndarray, entry: np.uint64) -> np.uint64:
    """Return the place of the word in the table, or else the empty one where it would go."""
    mask = np.uint64(len(table) - 1)
    slot = entry >> np.uint64(32) & mask
    while table[slot] and (table[slot] ^ entry) > LAST_BYTE:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def hash_table(listed: np.ndarray) -> np.ndarray:
    size = 4
    while size < 4 * len(listed):
        size *= 2
    table = np.zeros(size, np.uint64)
    for entry in listed:
        table[_slot(table, entry)] = entry
    return table


@inline
def rank_in(table: np.ndarray, entry: np.uint64) -> int:
    """Return the rank that a `hash_table` has for the entry's word, or `UNKNOWN`."""
    held = table[_slot(table, entry)]
    return int(held & LAST_BYTE) if held else UNKNOWN


@kernel
def best_edits(
    table: np.ndarray,
    alphabet: np.ndarray,
    letters: np.ndarray,
    starts: np.ndarray,
    words: np.ndarray,
) -> np.ndarray:
    """Return a row for each of `words`, with the likeliest edit that gives a known word.

    It has that word's rank or `UNKNOWN`, the first and last place of the letters that go, and the
    two letters that come instead, each of which may be 0 for none.
    """
    edits = np.full((len(words), 5), UNKNOWN, np.int64)
    before, after = np.zeros(_LONGEST + 1, np.uint64), np.zeros(_LONGEST + 1, np.uint64)
    powers = np.ones(_LONGEST + 1, np.uint64)
    for at in range(_LONGEST):
        powers[at + 1] = powers[at] * _BASE
    for row in range(len(words)):
        word = letters[starts[words[row]] : starts[words[row] + 1] - 1]
        size, best = len(word), -1000
        if not _SHORTEST <= size <= _LONGEST:
            continue
        after[size] = 0
        for at in range(size):
            before[at + 1] = before[at] * _BASE + np.uint64(word[at])
            after[size - at - 1] = after[size - at] + np.uint64(word[size - at - 1]) * powers[at]
        for first in range(size + 1):
            # A letter too many, two that are swapped, then each missing and each wrong letter.
            for edit in range(-2, 2 * len(alphabet)):
                last = first + (1 if edit == -2 else 2 if edit == -1 else edit & 1)
                if last > size or (edit == -2 and size == _SHORTEST):
                    continue
                one = two = np.uint64(0)
                polynomial, cost = before[first], _FIRST_LETTER * (first == 0)
                if edit == -2:
                    cost += _STRAY_LETTER * (first == 0 or word[first] != word[first - 1])
                elif edit == -1:
                    one, two = np.uint64(word[first + 1]), np.uint64(word[first])
                    polynomial = (polynomial * _BASE + one) * _BASE + two
                else:
                    one = np.uint64(alphabet[edit >> 1])
                    polynomial, cost = polynomial * _BASE + one, cost + _STRAY_LETTER * (edit & 1)
                rank = rank_in(table, _entry(polynomial * powers[size - last] + after[last]))
                # Any word of the training set comes before those that only the encoder knows.
                score = rank - cost + 100 * (rank > 0)
                if rank >= (first == 0) and score > best:
                    best, found = score, edits[row]
                    found[0], found[1], found[2], found[3], found[4] = rank, first, last, one, two
    return edits
