"""The vocabulary and its ltc weights (Fagni and Sebastiani, equations 10 to 12)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from taxotext._kernels.compilation import inline, kernel
from taxotext._kernels.csr import CSR, check_finite, check_range, offsets
from taxotext.array_file import Stored
from taxotext.dataset import Documents
from taxotext.errors import InputError
from taxotext.features.analyzer import FIRST_PAIR_KEY, Analyzer, Bag, number
from taxotext.features.vectors import Vectors
from taxotext.limits import MAX_DOCUMENT_CHARACTERS, MAX_FEATURE_ID
from taxotext.threads import spans, thread_map

# For each weighting, what the natural logarithm of a count is multiplied by.
WEIGHTINGS = {"ltc": 1.0, "ltc-log2": 1 / math.log(2), None: 0.0}
_PAIR_SCALE = 0.7
_INCIDENTAL_LEAST_DOCUMENTS = 2
_MOST_PAIRS = 200_000  # the rarer ones would be most of a model's size, and add little
# In a table from the input's columns to features plus 1, the two kinds of missing term.
_UNKNOWN, _IGNORED = 0, -1
# Equation 10 gives 0 to a feature that every document has, and so to all of a dense matrix.
_LEAST_IDF = 1e-3
_LOGARITHMS = np.log(np.arange(1, 65))
_BLOCK_CHARACTERS = 1 << 21


@dataclass(frozen=True)
class Featurizer:
    """Maps documents to `Vectors`. Without an analyzer it reads rows of numbered features."""

    analyzer: Analyzer | None
    weighting: str | None
    keys: np.ndarray  # sorted: terms' keys, or the input's feature ids
    features: np.ndarray  # the feature of each key
    idf: np.ndarray  # by feature
    n_words: int  # the features from here on are word pairs
    first_pair: int = FIRST_PAIR_KEY  # and so are the keys from here on

    @classmethod
    def fit(
        cls,
        documents: Documents,
        analyzer: Analyzer,
        weighting: str | None,
        threads: int = 1,
        first_pair: int = FIRST_PAIR_KEY,
    ) -> tuple[Featurizer, Vectors]:
        """Return a featurizer fitted on `documents`, and their vectors.

        Keys from `first_pair` on are word pairs.
        """
        if weighting not in WEIGHTINGS:
            raise InputError(f"The weighting is {weighting!r}. Choose from {list(WEIGHTINGS)}.")
        if isinstance(documents, CSR):
            blocks = _row_blocks(documents, threads)
            keys, frequency = _id_frequencies(blocks, threads)
            incidental = keys >= first_pair
        else:
            bags = _count(documents, analyzer, threads)
            blocks = [bag.rows for bag in bags]
            keys, frequency, incidental, places = _key_frequencies(bags, threads)

        is_pair = keys >= first_pair
        wanted = ~incidental | (frequency >= _INCIDENTAL_LEAST_DOCUMENTS)
        if np.count_nonzero(wanted & is_pair) > _MOST_PAIRS:
            rare = np.partition(frequency[is_pair], -_MOST_PAIRS - 1)[-_MOST_PAIRS - 1]
            wanted &= ~is_pair | (frequency > rare)
        kept = np.flatnonzero(wanted)
        kept = kept[np.argsort(keys[kept])]
        if not len(kept):
            raise InputError("No training document has a word or a feature. Check the text column.")
        # Common features first: their weights then share cache lines.
        order = np.lexsort((-frequency[kept], is_pair[kept]))
        features = np.empty(len(kept), np.int32)
        features[order] = np.arange(len(kept))
        idf = np.log(sum(block.size for block in blocks) / frequency[kept[order]])
        fitted = cls(
            None if isinstance(documents, CSR) else analyzer,
            weighting,
            keys[kept],
            features,
            np.maximum(idf, _LEAST_IDF).astype(np.float32),
            int(np.count_nonzero(~is_pair[kept])),
            first_pair,
        )
        if isinstance(documents, CSR):
            tables = [fitted._by_id] * len(blocks)
            return fitted, fitted._vectorise(blocks, tables, threads, documents.data)
        table = np.full(len(keys), _IGNORED, np.int32)
        table[kept] = features + 1
        return fitted, fitted._vectorise(blocks, [table[place] for place in places], threads)

    def refit(self, counts: CSR, threads: int = 1) -> tuple[Featurizer, Vectors]:
        """Return a featurizer and vectors fitted on `counts` alone, as if on those texts.

        `counts` is rows of this featurizer's features, and so is the input of the new one.
        """
        return Featurizer.fit(counts, Analyzer(), self.weighting, threads, self.n_words)

    def transform(self, documents: Documents, threads: int = 1) -> Vectors:
        """Return the vectors of `documents`, without the terms that are not in the vocabulary."""
        if isinstance(documents, CSR) != (self.analyzer is None):
            trained, given = ("text", "numbered features")[:: 1 if self.analyzer else -1]
            raise InputError(f"The model was trained on {trained}, and this is {given}.")
        if isinstance(documents, CSR):
            blocks = _row_blocks(documents, threads)
            return self._vectorise(blocks, [self._by_id] * len(blocks), threads)
        assert self.analyzer
        bags = _count(documents, self.analyzer, threads)
        tables = [_by_key(*self._index, bag.keys, bag.incidental) for bag in bags]
        return self._vectorise([bag.rows for bag in bags], tables, threads)

    def by_key(self, keys: np.ndarray) -> np.ndarray:
        """Return each key's feature index plus 1, or 0 for an unknown key."""
        return _by_key(*self._index, keys, np.zeros(len(keys), bool))

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {prefix + name: getattr(self, name) for name in ("keys", "features", "idf")}

    @classmethod
    def read(
        cls,
        stored: Stored,
        prefix: str,
        analyzer: Analyzer | None,
        weighting: str | None,
        n_words: int | None = None,
    ) -> Featurizer:
        """Return the featurizer that `arrays` described, checked. By default it has no pairs."""
        keys = stored.array(f"{prefix}keys", np.uint64)
        features = stored.array(f"{prefix}features", np.int32, length=len(keys))
        idf = stored.array(f"{prefix}idf", np.float32, length=len(keys))
        check_range(features, len(keys), "features")
        check_finite(idf, "idf")
        n_words = len(keys) if n_words is None else n_words
        if (
            weighting not in WEIGHTINGS
            or not 0 <= n_words <= len(keys)
            or not len(keys)
            or (keys[1:] <= keys[:-1]).any()
            or idf.min() <= 0
            or (analyzer is None and keys[-1] > MAX_FEATURE_ID)
        ):
            raise InputError("Its vocabulary is malformed.")
        return cls(analyzer, weighting, keys, features, idf, n_words)

    @cached_property
    def _index(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The keys, their features, and where the keys with each value of the top 16 bits start."""
        tops = np.bincount((self.keys >> np.uint64(48)).view(np.int64), minlength=1 << 16)
        return self.keys, self.features, offsets(tops).astype(np.int32)

    @cached_property
    def _rules(self) -> tuple:
        """What the kernels need in order to weigh terms. An unknown word gets the highest idf."""
        unknown = float(self.idf.max()), min(self.first_pair, 2**31)
        return self.idf, self.n_words, WEIGHTINGS[self.weighting], *unknown

    @cached_property
    def _by_id(self) -> np.ndarray:
        """`by_key` for every feature id up to the largest known. Untouched pages cost nothing."""
        table = np.zeros(int(self.keys[-1]) + 1, np.int32)
        table[0] = _IGNORED  # unless it is known: in LSHTC1 it numbers the rows
        table[self.keys] = self.features + 1
        return table

    def _vectorise(
        self,
        blocks: list[CSR],
        tables: list[np.ndarray],
        threads: int,
        given: np.ndarray | None = None,
    ) -> Vectors:
        """`given` is all the blocks' values. If none is left out, they serve without a copy."""
        rules = self._rules
        if len(blocks) == 1 and given is None:  # in one call, for the sake of a single document
            return Vectors(*_vectors(blocks[0][:], tables[0], rules))
        each = list(range(len(blocks)))
        lengths = list(thread_map(lambda at: _known(blocks[at], tables[at]), each, threads))
        indptr, firsts = offsets(np.concatenate(lengths)), offsets([len(part) for part in lengths])
        features = np.empty(indptr[-1], np.int32)
        shared = given if given is not None and len(given) == len(features) else None
        counts = np.empty(len(features), np.float32) if shared is None else shared
        weighted = np.empty_like(counts) if self.weighting else counts
        arrays = indptr, features, counts, weighted, np.ones(len(indptr) - 1, np.float32)

        def fill(at: int) -> None:
            _fill(arrays, firsts[at], blocks[at], tables[at], rules, shared is None)

        list(thread_map(fill, each, threads))
        return Vectors(*arrays, len(self.idf))


def _row_blocks(rows: CSR, threads: int) -> list[CSR]:
    if threads == 1:
        return [rows]
    return [rows.span(*span) for span in spans(rows.size, threads, 512, 1 << 30)]


def _count(texts: Sequence[str], analyzer: Analyzer, threads: int) -> list[Bag]:
    if sum(map(len, texts)) + len(texts) < min(_BLOCK_CHARACTERS, MAX_DOCUMENT_CHARACTERS):
        return [analyzer.count(texts)]
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    if lengths.max() > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"Document {lengths.argmax()} has {lengths.max():,} characters, and the limit is "
            f"{MAX_DOCUMENT_CHARACTERS:,}. Split it or shorten it."
        )
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths + 1) // _BLOCK_CHARACTERS)) + 1
    blocks = [texts[first:last] for first, last in pairwise([0, *cuts, len(texts)])]
    return list(thread_map(analyzer.count, blocks, threads))


def _id_frequencies(blocks: list[CSR], threads: int) -> tuple[np.ndarray, np.ndarray]:
    width = 1 + max(thread_map(lambda rows: int(rows.indices.max(initial=0)), blocks, threads))
    parts = list(
        thread_map(lambda rows: _frequencies(rows, np.zeros(width, np.int32)), blocks, threads)
    )
    ids = np.unique(np.concatenate([np.flatnonzero(part) for part in parts]))
    return ids.astype(np.uint64), np.sum([part[ids] for part in parts], axis=0)


def _key_frequencies(
    bags: list[Bag], threads: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[np.ndarray]]:
    """Return the distinct keys, their document frequencies, which are incidental, and each bag's
    indices into them.
    """
    keys = np.concatenate([bag.keys for bag in bags])
    numbers, firsts = number(keys)
    parts = thread_map(
        lambda bag: _frequencies(bag.rows, np.zeros(len(bag.keys), np.int32)), bags, threads
    )
    frequency = np.bincount(numbers, np.concatenate(list(parts)))
    ends = np.cumsum([len(bag.keys) for bag in bags])
    incidental = np.concatenate([bag.incidental for bag in bags])[firsts]
    return keys[firsts], frequency, incidental, np.split(numbers, ends[:-1])


@kernel
def _by_key(
    known: np.ndarray,
    features: np.ndarray,
    starts: np.ndarray,
    keys: np.ndarray,
    incidental: np.ndarray,
) -> np.ndarray:
    table = np.empty(len(keys), np.int32)
    for at, key in enumerate(keys):
        top = np.int64(key >> np.uint64(48))
        low, high = starts[top], starts[top + 1]
        while high - low > 1:
            middle = (low + high) >> 1
            low, high = (middle, high) if known[middle] <= key else (low, middle)
        missing = _IGNORED if incidental[at] else _UNKNOWN
        table[at] = features[low] + 1 if low < high and known[low] == key else missing
    return table


@kernel
def _frequencies(rows: CSR, frequency: np.ndarray) -> np.ndarray:
    for entry in range(len(rows.indices)):
        frequency[np.uint32(rows.indices[entry])] += rows.data[entry] != 0
    return frequency


@kernel
def _known(rows: CSR, table: np.ndarray) -> np.ndarray:
    """Return the number of each row's nonzero entries that are in the vocabulary."""
    indptr, indices, data = rows
    lengths = np.zeros(len(indptr) - 1, np.int64)
    for row in range(len(lengths)):
        length = np.int64(0)
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column = np.uint32(indices[entry])
            length += column < len(table) and table[column] > 0 and data[entry] != 0
        lengths[row] = length
    return lengths


@kernel
def _vectors(fields: tuple, table: np.ndarray, rules: tuple) -> tuple:
    rows = CSR(*fields)
    indptr = np.zeros(len(rows.indptr), np.int64)
    for row, length in enumerate(_known(rows, table)):
        indptr[row + 1] = indptr[row] + length
    features, counts = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32)
    weighted = np.empty_like(counts) if rules[2] else counts
    arrays = indptr, features, counts, weighted, np.ones(len(indptr) - 1, np.float32)
    _fill(arrays, np.int64(0), rows, table, rules, np.bool_(True))
    return *arrays, len(rules[0])


@inline
def _term_frequency(count: float, log_scale: float) -> float:
    if 1 <= count <= 64 and count == int(count):
        return 1 + _LOGARITHMS[int(count) - 1] * log_scale
    # A fraction of a count stays as it is, where its logarithm would go negative.
    return count if count < 1 else 1 + np.log(count) * log_scale


@kernel
def _fill(
    arrays: tuple, first: int, rows: CSR, table: np.ndarray, rules: tuple, copy: bool
) -> None:
    """Write `rows` into the `arrays` of `Vectors`, from their row `first` on."""
    indptr, indices, data = rows
    vector_indptr, features, counts, weighted, known = arrays
    idf, n_words, log_scale, unknown_idf, first_pair = rules
    for row in range(len(indptr) - 1):
        begin = end = np.uint64(vector_indptr[first + row])
        words = pairs = unknown = 0.0
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column = np.uint32(indices[entry])
            found = table[column] if column < len(table) else _UNKNOWN
            if found > 0 and data[entry] != 0:
                features[end] = found - 1
                if copy:
                    counts[end] = data[entry]
                end += np.uint64(1)
            elif found == _UNKNOWN and column < first_pair:
                missed = _term_frequency(abs(data[entry]), log_scale) * unknown_idf
                unknown += missed * missed
        if log_scale == 0:
            known[first + row] = end > begin
            continue
        for entry in range(begin, end):
            feature = np.uint32(features[entry])
            weight = _term_frequency(abs(counts[entry]), log_scale) * idf[feature]
            weighted[entry] = np.copysign(weight, counts[entry])
            words += weight * weight * (feature < n_words)
            pairs += weight * weight * (feature >= n_words)
        known[first + row] = words / (words + unknown) if words else 0
        # Words and pairs each get length 1, then the pairs are scaled, then the whole gets 1.
        whole = (words > 0) + (pairs > 0) * _PAIR_SCALE**2
        word_scale, pair_scale = 1 / np.sqrt(words * whole), _PAIR_SCALE / np.sqrt(pairs * whole)
        for entry in range(begin, end):
            weighted[entry] *= word_scale if features[entry] < n_words else pair_scale
