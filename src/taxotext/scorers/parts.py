"""Parts of words: a text's character 3- to 5-grams, beside those of each leaf's examples."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from taxotext._kernels.compilation import kernel
from taxotext._kernels.csr import CSR
from taxotext._kernels.sums import centroid_rows, sum_rows
from taxotext.array_file import Stored
from taxotext.dataset import Documents
from taxotext.features.analyzer import Analyzer, number, tally
from taxotext.features.batch import Batch
from taxotext.features.featurizer import Featurizer
from taxotext.features.scanner import scan
from taxotext.features.vectors import WEIGHTED, Vectors
from taxotext.recipes import Recipe
from taxotext.scorers.base import (
    Candidates,
    Proposal,
    Request,
    Scorer,
    Shape,
    TrainingSet,
    Unusable,
)
from taxotext.scorers.centroids import nearest_leaves
from taxotext.scorers.postings import Postings, log_cosines
from taxotext.task import Task

_SHORTEST, _LONGEST, _BITS = 3, 5, 22
_LEAVES = 100  # that a part keeps in each index
_LEAST_VALUE = 0.005  # of a unit centroid's entries
# Parts help only where texts are short, and either leaves are small or many words are new.
_SHORT_CHARACTERS, _SMALL_LEAF, _LEAST_NEW_WORDS = 200, 20, 0.04
_READ_CHARACTERS, _MOST_READ = 1000, 1 << 22  # of a text, and of all those that are counted


@dataclass(frozen=True)
class PartsScorer(Scorer):
    signals: ClassVar = ("parts centroid", "log parts centroid", "parts seen")

    n_nodes: int
    featurizer: Featurizer
    centroids: Postings
    seen: Postings  # 1 for each part that any of a leaf's examples has

    @classmethod
    def preparation(cls, documents: Documents, task: Task, recipe: Recipe) -> None:
        if not isinstance(documents, list):
            raise Unusable
        if recipe.values["parts"] == "auto":
            texts = documents[: len(task.examples)] or documents
            size = sum(map(len, texts))
            if size > _SHORT_CHARACTERS * len(texts):
                raise Unusable
            if len(task.examples) < _SMALL_LEAF * np.count_nonzero(task.tree.is_leaf):
                return
            counts = np.bincount(number(scan(texts[:: size // _MOST_READ + 1], False).hashes)[0])
            if np.sum(counts == 1) <= _LEAST_NEW_WORDS * counts.sum():
                raise Unusable

    @classmethod
    def fit(cls, data: TrainingSet) -> Self:
        task, parts = data.task, _parts(data.batch.texts)
        if not len(parts.indices):  # a vocabulary needs one entry, which no text will have
            parts = CSR.of(np.arange(parts.size + 1), np.zeros(parts.size), np.ones(parts.size))
        featurizer, vectors = Featurizer.fit(parts, Analyzer(), "ltc")
        rows, width, leaves = vectors.rows(WEIGHTED), vectors.width, task.tree.is_leaf
        members = task.weighted_positives.head(leaves * task.n_documents)
        centroids = centroid_rows(members, rows, width, _LEAST_VALUE)
        seen = sum_rows(members, rows, width)
        indexes = (
            Postings.build(each, np.flatnonzero(leaves), width, _LEAVES)
            for each in (centroids, seen._replace(data=np.ones_like(seen.data)))
        )
        return cls(task.tree.size, featurizer, *indexes)

    def _vectors(self, batch: Batch) -> Vectors:
        if id(self) not in batch.memo:
            batch.memo[id(self)] = self.featurizer.transform(_parts(batch.texts))
        return batch.memo[id(self)]

    def propose(self, batch: Batch, request: Request) -> Proposal:
        """Return the leaves with the nearest centroids."""
        return nearest_leaves(
            self.centroids, self._vectors(batch).rows(WEIGHTED), self.n_nodes, request
        )

    def score(self, batch: Batch, candidates: Candidates) -> dict[str, np.ndarray]:
        vectors, asked = self._vectors(batch), (self.n_nodes, candidates.indptr, candidates.nodes)
        rows, known = vectors.rows(WEIGHTED), vectors.known[candidates.documents]
        cosines = self.centroids.cosines(rows, *asked)
        return {
            "parts centroid": cosines * np.sqrt(known),
            "log parts centroid": log_cosines(cosines),
            "parts seen": self.seen.cosines(rows._replace(data=rows.data**2), *asked),
        }

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = self.centroids.arrays("parts.centroids") | self.seen.arrays("parts.seen")
        return arrays | self.featurizer.arrays("parts.")

    @classmethod
    def read(cls, stored: Stored, shape: Shape) -> Self:
        featurizer = Featurizer.read(stored, "parts.", None, "ltc")
        width = len(featurizer.idf)
        indexes = (Postings.read(stored, f"parts.{x}", width) for x in ("centroids", "seen"))
        return cls(shape.tree.size, featurizer, *indexes)


def _parts(texts: list[str]) -> CSR:
    """Return the counts of each text's hashed parts. Digits have none, so no number is stored."""
    words = scan([text[:_READ_CHARACTERS] for text in texts], False)
    indptr, keys = _hashed_parts(words.indptr, *words.letters(slice(None)))
    terms, firsts = number(keys)
    indptr, indices, counts = tally(indptr, terms, len(firsts))
    return CSR.of(indptr, keys[firsts][indices], counts)


@kernel
def _hashed_parts(
    word_indptr: np.ndarray, letters: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The line break before and after each word marks its ends."""
    keys, end = np.empty((_LONGEST - _SHORTEST + 1) * len(letters), np.uint64), 0
    indptr = np.zeros(len(word_indptr), np.int64)
    for document in range(len(indptr) - 1):
        for word in range(word_indptr[document], word_indptr[document + 1]):
            for first in range(starts[word] - 1, starts[word + 1]):
                state = np.uint64(0)
                for at in range(first, min(first + _LONGEST, starts[word + 1])):
                    state = (state + np.uint64(letters[at])) * np.uint64(0x9E3779B97F4A7C15)
                    state ^= state >> np.uint64(32)
                    if at - first + 1 >= _SHORTEST:
                        keys[end] = (state >> np.uint64(64 - _BITS)) + np.uint64(1)
                        end += 1
        indptr[document + 1] = end
    return indptr, keys[:end]
