"""From words to counted terms.

A term is a folded, stemmed word, a long word's first letters, or a pair of neighbours. It is known
by a 64-bit *key*, so a vocabulary is one array that needs no parsing to be searched. A pair's key
has the top bit set.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import Stemmer
import xxhash

from taxotext._kernels.compilation import inline, kernel
from taxotext._kernels.csr import CSR
from taxotext.errors import InputError
from taxotext.features.languages import language_rules
from taxotext.features.scanner import Words, fold, scan

FIRST_PAIR_KEY = 1 << 63
_LONG_NUMBER = 5  # digits: enough to identify a person or an order
_NUMBER_GAP = 5  # bytes between the groups of one number: " - ", or a long dash between spaces
_STOPPED = 0
_REMEMBERED_BITS = 19


class Bag(NamedTuple):
    """The term counts of a block. Column `i` of `rows` is the term `keys[i]`."""

    keys: np.ndarray
    rows: CSR
    # By term: word pairs and long numbers. They are kept only if two documents have them, and
    # meeting a new one is no sign that a text is unfamiliar.
    incidental: np.ndarray


@dataclass(frozen=True)
class Analyzer:
    digits: bool = True
    stemmer: str | None = None
    stop_words: tuple[str, ...] = ()
    pairs: bool = False
    prefix: int = 0  # a longer word also counts as this many first letters: a stem in any language

    @classmethod
    def for_language(cls, language: str | None, digits: bool = True) -> Analyzer:
        stemmer, stop_words = (None, ()) if language is None else language_rules(language)
        return cls(digits, stemmer, stop_words)

    def check(self) -> None:
        if self.stemmer not in (None, *Stemmer.algorithms()):
            raise InputError(f"It needs the stemmer {self.stemmer!r}, which is not installed.")

    def stemming(self) -> Callable[[list[str]], list[str]]:
        """Return a function from words to their stems."""
        return Stemmer.Stemmer(self.stemmer, 0).stemWords if self.stemmer else list

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Analyzer, astuple(self)

    @cached_property
    def _keys(self) -> _Keys:
        return _Keys(self)

    def keys(self, words: Words, which: np.ndarray) -> np.ndarray:
        """Return the key of each of the words `which`, or 0 for a stop word."""
        return self._keys.of(words, which)[:, 0].copy()

    def _spelled(self, words: Words) -> tuple:
        """Return the arguments of `_terms`."""
        spelling, firsts = number(words.hashes)
        keys = self._keys.of(words, firsts)
        return words[:], spelling, words.digit_runs(firsts), keys, self.pairs

    def count(self, texts: Sequence[str]) -> Bag:
        """Return the term counts of `texts`, a row for each."""
        keys, rows, incidental = _bag(*self._spelled(scan(texts, self.digits)))
        return Bag(keys, CSR(*rows), incidental)

    def spellings(self, text: str) -> dict[int, str]:
        """Return a map from each term's key to its first spelling in `text`."""
        words = scan([text], self.digits)
        _, keys, lasts, _ = _terms(*self._spelled(words))
        written: dict[int, str] = {}
        previous = current = -1
        for key, last in zip(keys.tolist(), lasts.tolist(), strict=True):
            if last != current:
                previous, current = current, last
            first = previous if key >= FIRST_PAIR_KEY and previous >= 0 else last
            span = words.text[words.begins[first] : words.ends[last]]
            written.setdefault(key, " ".join(span.tobytes().decode().split()))
        return written


class _Keys:
    """Maps a word to the keys of its stem and its prefix, through a cache of fixed size."""

    def __init__(self, analyzer: Analyzer) -> None:
        self.stopped, self.prefix = {fold(word) for word in analyzer.stop_words}, analyzer.prefix
        self.stems = analyzer.stemming()
        self.lock = threading.Lock()  # a stemmer keeps state
        self.table = np.zeros((1 << _REMEMBERED_BITS, 3), np.uint64)

    def of(self, words: Words, which: np.ndarray) -> np.ndarray:
        held, new = _remembered(self.table, words.hashes, which)
        if len(new):
            which = which[new]
            found = self._work_out(fold(words.lines(which)).split("\n")[:-1])
            held[new] = _remember(self.table, words.hashes[which], *found)
        return held

    def _work_out(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        with self.lock:
            stems = self.stems(words)
        keys = _hashed(stems)
        keys[np.fromiter(map(self.stopped.__contains__, words), bool)] = _STOPPED
        return keys, _hashed(stem[: self.prefix] for stem in stems) if self.prefix else keys


def _hashed(terms: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, terms)), np.uint64) >> 1


@inline
def _slot(word: np.uint64) -> np.uint64:
    return word * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _REMEMBERED_BITS)


@kernel
def _remembered(table: np.ndarray, hashes: np.ndarray, which: np.ndarray) -> tuple:
    """Return the table's row for each of `hashes[which]`, and the places of those that it lacks.

    The last column makes a row add up to its hash, so one that is half written is a miss.
    """
    held, new, count = np.empty((len(which), 3), np.uint64), np.empty(len(which), np.int64), 0
    for at, word in enumerate(which):
        for column in range(3):
            held[at, column] = table[_slot(hashes[word]), column]
        new[count] = at
        count += held[at, 0] + held[at, 1] + held[at, 2] != hashes[word]
    return held, new[:count]


@kernel
def _remember(
    table: np.ndarray, hashes: np.ndarray, whole: np.ndarray, first: np.ndarray
) -> np.ndarray:
    rows = np.empty((len(hashes), 3), np.uint64)
    for at, word in enumerate(hashes):
        for column, value in enumerate((whole[at], first[at], word - whole[at] - first[at])):
            rows[at, column] = table[_slot(word), column] = value
    return rows


@kernel
def number(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each key's id, in order of first appearance, and the first position of each id."""
    numbers, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
    distinct = np.empty(len(keys), np.uint64)
    count = done = bits = 0
    while done < len(keys):
        bits = bits + 2 if bits else (10 if len(keys) < 1 << 14 else 16)
        table, mask = np.zeros(1 << bits, np.int32), np.uint64((1 << bits) - 1)
        # After growing, the keys that are known go in again, ahead of those still to come.
        again = 0
        while done < len(keys) and count < 1 << (bits - 1):
            key = distinct[again] if again < count and again >= 0 else keys[done]
            slot = key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - bits)
            while table[slot] and distinct[np.uint32(table[slot] - 1)] != key:
                slot = (slot + np.uint64(1)) & mask
            if 0 <= again < count:
                again += 1
                table[slot] = again
                continue
            again = -1
            if not table[slot]:
                distinct[count], firsts[count] = key, done
                count += 1
                table[slot] = count
            numbers[done] = table[slot] - 1
            done += 1
    return numbers, firsts[:count]


@kernel
def _in_long_number(
    indptr: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    spelling: np.ndarray,
    digits: np.ndarray,
) -> np.ndarray:
    """Return whether each word is a long number or a group of one, as in 4000 1234 5678 9010."""
    found = np.zeros(len(spelling), np.bool_)
    for document in range(len(indptr) - 1):
        first, total = 0, 0
        for word in range(indptr[document], indptr[document + 1]):
            own = digits[np.uint32(spelling[word])]
            if not (own and total and begins[word] - ends[word - 1] <= _NUMBER_GAP):
                first, total = word, 0
            total += own
            if total >= _LONG_NUMBER:
                found[first : word + 1] = True
                first = word + 1
    return found


@kernel
def _terms(
    words: tuple, spelling: np.ndarray, digits: np.ndarray, keys_of: np.ndarray, pairs: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the documents' `indptr` into the terms, and each term's key, its last word, and
    whether it is incidental. `digits` and `keys_of` are by spelling.
    """
    _, _, word_indptr, begins, ends, _ = words
    long_number = _in_long_number(word_indptr, begins, ends, spelling, digits)
    room = 3 * len(spelling)
    keys, lasts = np.empty(room, np.uint64), np.empty(room, np.int32)
    incidental = np.empty(room, np.bool_)
    indptr, end = np.zeros(len(word_indptr), np.int64), 0
    for document in range(len(indptr) - 1):
        previous = np.uint64(1)  # the start of the text, which pairs with the first word
        for word in range(word_indptr[document], word_indptr[document + 1]):
            at = np.uint32(spelling[word])
            key, prefix = keys_of[at, 0], keys_of[at, 1]
            keys[end], lasts[end], incidental[end] = key, word, long_number[word]
            end += key != _STOPPED
            keys[end], lasts[end], incidental[end] = prefix, word, long_number[word]
            end += (key != _STOPPED) & (prefix != key)
            if pairs and key != _STOPPED:
                mixed = previous * np.uint64(0x9E3779B97F4A7C15) + key
                keys[end], lasts[end] = mixed | np.uint64(FIRST_PAIR_KEY), word
                incidental[end] = True
                end += 1
                previous = key
        indptr[document + 1] = end
    return indptr, keys[:end], lasts[:end], incidental[:end]


@kernel
def _bag(
    words: tuple, spelling: np.ndarray, digits: np.ndarray, keys_of: np.ndarray, pairs: bool
) -> tuple:
    indptr, keys, _, incidental = _terms(words, spelling, digits, keys_of, pairs)
    terms, firsts = number(keys)
    for term, first in enumerate(firsts):
        keys[term], incidental[term] = keys[first], incidental[first]
    count = len(firsts)
    return keys[:count].copy(), tally(indptr, terms, count), incidental[:count].copy()


@kernel
def tally(
    term_indptr: np.ndarray, terms: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    indices, data = np.empty(len(terms) + 1, np.int32), np.empty(len(terms), np.float32)
    counts, indptr, end = np.zeros(width, np.int32), np.zeros(len(term_indptr), np.int64), 0
    for document in range(len(indptr) - 1):
        for term in terms[term_indptr[document] : term_indptr[document + 1]]:
            indices[end] = term
            end += counts[np.uint32(term)] == 0
            counts[np.uint32(term)] += 1
        for entry in range(indptr[document], end):
            data[entry] = counts[indices[entry]]
            counts[indices[entry]] = 0
        indptr[document + 1] = end
    return indptr, indices[:end].copy(), data[:end].copy()
