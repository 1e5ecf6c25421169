"""What a scorer is given, and what it must do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from taxotext._kernels.csr import CSR
from taxotext.array_file import Stored
from taxotext.features.batch import Batch
from taxotext.features.embeddings import Embeddings
from taxotext.task import Task
from taxotext.taxonomy import Hierarchy
from taxotext.taxonomy.part import Part

if TYPE_CHECKING:
    from taxotext.training.recipes import Recipe


@dataclass(frozen=True)
class TrainingSet:
    """All the training documents, or those that one fold keeps."""

    recipe: Recipe
    task: Task
    batch: Batch  # a document for each row of `task.labels`
    names: Batch  # a document for each node of `task.tree`
    groups: np.ndarray  # a number for each example, shared by near-duplicates
    where: Callable[[int], str]  # where an example came from
    embeddings: Embeddings | None = None
    threads: int = 1
    progress: Callable[[float], None] = lambda share: None
    scorers: Mapping[str, Scorer] = field(default_factory=dict)  # those already fitted


class Shape(NamedTuple):
    """What a model knows before its scorers are read."""

    tree: Hierarchy
    counts: np.ndarray  # training documents, shape (n_nodes,)
    n_features: int


class Candidates(NamedTuple):
    """Pairs of a document and a leaf, in the documents' order, with each leaf's path."""

    indptr: np.ndarray  # each document's first candidate, shape (n_documents + 1,)
    documents: np.ndarray  # shape (n_candidates,)
    nodes: np.ndarray  # shape (n_candidates,)
    path_indptr: np.ndarray  # each candidate's first step, shape (n_candidates + 1,)
    path_nodes: np.ndarray  # from the leaf up, without the root, shape (n_steps,)

    @property
    def depths(self) -> np.ndarray:
        return self.path_indptr[1:] - self.path_indptr[:-1]


class Scorer(Protocol):
    """A document's results must not depend on the rest of its batch."""

    signals: ClassVar[tuple[str, ...]]  # the names of what `score` returns

    @classmethod
    def fit(cls, data: TrainingSet) -> Self: ...

    def propose(
        self, batch: Batch, count: int, part: Part | None = None, cutoff: float = 0.0
    ) -> CSR | None:
        """Return up to `count` leaves for each document, as CSR of shape (n_documents, n_nodes).

        With `part`, they are the best of its leaves. A `cutoff` allows it to hurry, and to leave
        out those with less than that share of the best one's value.
        """
        return None

    def score(self, batch: Batch, candidates: Candidates) -> dict[str, np.ndarray]:
        """Return each of `signals` by its name, shape (n_candidates,)."""
        ...

    def arrays(self) -> dict[str, np.ndarray]:
        """Return what the model file must hold, under names that no other scorer uses."""
        return {}

    @classmethod
    def read(cls, stored: Stored, shape: Shape) -> Self:
        """Return the scorer that `arrays` described, checked: kernels check no bounds."""
        ...


def log_cosine(cosines: np.ndarray) -> np.ndarray:
    """Return log(cosine + 0.02), which spreads out the many small cosines of sparse vectors."""
    return np.log(np.maximum(cosines, 0) + 0.02, dtype=np.float64)
