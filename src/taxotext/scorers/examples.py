"""Stored examples: the cosine between a document and each leaf's nearest training document."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from taxotext._kernels.csr import CSR, check_ragged
from taxotext.array_file import Stored
from taxotext.errors import InputError
from taxotext.features.batch import Batch
from taxotext.scorers.base import Candidates, Scorer, Shape, TrainingSet
from taxotext.scorers.postings import MAX_COLUMNS, Postings, log_cosines
from taxotext.task import Role

_EXAMPLES_A_TERM = 100
_EXAMPLES_A_LEAF = 500  # a larger leaf has a classifier that needs no such help


@dataclass(frozen=True)
class ExampleScorer(Scorer):
    signals: ClassVar = ("log nearest document", "nearest document")

    index: Postings  # training documents, by their number
    members: CSR  # each leaf's documents among those
    n_examples: int
    places: Sequence[str] = ()  # where each came from

    @classmethod
    def fit(cls, data: TrainingSet) -> Self:
        positives, is_leaf = data.task.positives, data.task.tree.is_leaf
        labelled = data.task.roles[positives.indices] == Role.LABELLED
        members = positives.where(labelled & (positives.indices < MAX_COLUMNS))
        members = members.head(_EXAMPLES_A_LEAF * is_leaf)
        examples, width = np.unique(members.indices), data.batch.vectors.width
        index = Postings.build(data.batch.unit, examples, width, _EXAMPLES_A_TERM)
        size = int(examples.max(initial=0)) + 1
        return cls(index, members, size, [data.where(row) for row in range(size)])

    def most_similar(self, batch: Batch, leaf: int, count: int) -> list[tuple[str, float]]:
        """Return the places and cosines of the leaf's examples that are nearest to one document."""
        rows = self.members.row(leaf)
        cosines = self.index.cosines(batch.unit, self.n_examples, np.array([0, len(rows)]), rows)
        best = [at for at in np.argsort(-cosines, kind="stable")[:count] if cosines[at] > 0]
        return [(self.places[rows[at]], float(cosines[at])) for at in best if self.places]

    def score(self, batch: Batch, candidates: Candidates) -> dict[str, np.ndarray]:
        nearest = self.index.best_cosines(
            batch.unit, self.n_examples, candidates.indptr, candidates.nodes, self.members
        )
        return {"log nearest document": log_cosines(nearest), "nearest document": nearest}

    def arrays(self) -> dict[str, np.ndarray]:
        members = {"members.starts": self.members.indptr, "members.columns": self.members.indices}
        places = np.frombuffer("\0".join(self.places).encode(errors="replace"), np.uint8)
        return members | self.index.arrays("examples") | {"places": places}

    @classmethod
    def read(cls, stored: Stored, shape: Shape) -> Self:
        indptr = stored.array("members.starts", np.int64, length=shape.tree.size + 1)
        indices = stored.array("members.columns", np.int32)
        check_ragged(indptr, indices, MAX_COLUMNS, "members")
        members = CSR(indptr, indices, np.ones(len(indices), np.float32))
        index = Postings.read(stored, "examples", shape.n_features)
        size, text = int(indices.max(initial=0)) + 1, stored.array("places", np.uint8).tobytes()
        places = text.decode().split("\0") if text else []
        if len(places) not in (0, size):
            raise InputError("Its examples do not fit their places.")
        return cls(index, members, size, places)
