"""What a scorer is given, and what it must do."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from taxotext._kernels.csr import CSR
from taxotext.array_file import Stored
from taxotext.dataset import Documents
from taxotext.features.batch import Batch
from taxotext.policies.negatives import Negatives
from taxotext.recipes import Recipe
from taxotext.task import Task
from taxotext.taxonomy import Hierarchy
from taxotext.taxonomy.part import Part

type Progress = Callable[[float], None]  # told the share of the work that has just been finished


class Prepared(NamedTuple):
    """What a scorer works out once for the whole training set, so that the folds can share it."""

    name: str  # of what was used, such as an encoder's
    rows: np.ndarray  # one for each document, which `Batch.rows` then gives
    shared: Any  # what belongs to no one document
    folds: Folds = ()  # if it learned from the labels

    def take(self, rows: np.ndarray) -> Prepared:
        folds = tuple((held, own.take(rows)) for held, own in self.folds)
        return self._replace(rows=self.rows[rows], folds=folds)


# Each fold's held-out rows, and the stage as it was prepared without them.
type Folds = tuple[tuple[np.ndarray, Prepared], ...]
# The stages and their trial share the dictionary of embeddings, so that no text is encoded twice.
type Prepare = Callable[[Documents, Task, dict[str, np.ndarray], int, Progress], Prepared]


class Unusable(Exception):
    """An optional stage cannot read these documents, or lacks something on this machine."""


@dataclass(frozen=True)
class TrainingSet:
    """All the training documents, or those that one fold keeps."""

    recipe: Recipe  # with only the stages that are in use
    task: Task
    batch: Batch  # a document for each row of `task.labels`
    names: Batch  # a document for each node of `task.tree`
    groups: np.ndarray  # a number for each example of the whole set, shared by near-duplicates
    where: Callable[[int], str] = "Document {}".format  # where an example came from
    shared: Mapping[str, Any] = field(default_factory=dict)  # `Prepared.shared`, by scorer
    negatives: Negatives | None = None  # the policy's, if they are known
    pseudo_labels: np.ndarray | None = None  # each fold's own for the pool, (n_folds, n_texts)
    folds: Mapping[str, Folds] = field(default_factory=dict)  # any `Prepared.folds`, by scorer
    threads: int = 1
    progress: Progress = lambda share: None
    scorers: Mapping[str, Scorer] = field(default_factory=dict)  # those already fitted


class Shape(NamedTuple):
    """What a model knows before its scorers are read."""

    tree: Hierarchy
    counts: np.ndarray  # training documents, shape (n_nodes,)
    n_features: int
    reads_text: bool


class Request(NamedTuple):
    """Which leaves a scorer is asked to propose for each document."""

    beam: int  # how many, at most
    part: Part | None = None  # to which they must belong
    cutoff: float = 0.0  # one with less than this share of the best one's value may be left out
    wider: int = 0  # also so many with no cutoff, for a user who wants more guesses
    will_score: bool = False  # whether `score` is called next, for the same batch


class Proposal(NamedTuple):
    """Each is CSR of shape (n_documents, n_nodes), best first."""

    likely: CSR  # the same whatever `Request.wider` is
    wider: CSR | None = None  # if asked for


class Candidates(NamedTuple):
    """Pairs of a document and a leaf, in the documents' order, with each leaf's path."""

    indptr: np.ndarray  # each document's first candidate, shape (n_documents + 1,)
    documents: np.ndarray  # shape (n_candidates,)
    nodes: np.ndarray  # shape (n_candidates,)
    path_indptr: np.ndarray  # each candidate's first step, shape (n_candidates + 1,)
    path_nodes: np.ndarray  # from the leaf up, without the root, shape (n_steps,)


class Scorer(Protocol):
    """A document's results must not depend on the rest of its batch."""

    signals: ClassVar[tuple[str, ...]]  # the names of what `score` returns

    @classmethod
    def preparation(cls, documents: Documents, task: Task, recipe: Recipe) -> Prepare | None:
        """Return the function that does any costly work on documents, or raise `Unusable`.

        Only a stage's first scorer is asked. Training may try the function on a sample first.
        """
        return None

    @classmethod
    def fit(cls, data: TrainingSet) -> Self: ...

    def propose(self, batch: Batch, request: Request) -> Proposal:
        """Return each document's best leaves. Only a stage's `proposers` are asked."""
        raise TypeError(f"{type(self).__name__} proposes no leaves")

    def score(self, batch: Batch, candidates: Candidates) -> dict[str, np.ndarray]:
        """Return each of `signals` by its name, shape (n_candidates,)."""
        ...

    def named(self, rows: Iterable[np.ndarray]) -> dict[str, np.ndarray]:
        """Return a row for each of `signals`, in their order, as `score` must give them."""
        return dict(zip(self.signals, rows, strict=False))

    def arrays(self) -> dict[str, np.ndarray]:
        """Return what the model file must hold, under names that no other scorer uses."""
        return {}

    @classmethod
    def read(cls, stored: Stored, shape: Shape) -> Self:
        """Return the scorer that `arrays` described, checked: kernels check no bounds."""
        ...
