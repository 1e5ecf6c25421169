"""A corpus as the rule `hierarchy` leaves it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from taxotext.dataset import Documents
from taxotext.evaluation.result import Truth
from taxotext.files import PathLike
from taxotext.reproduction import store
from taxotext.training.data import TrainingData


@dataclass(frozen=True)
class Places:
    """A `where` that can be stored."""

    places: list[str]

    def __call__(self, row: int) -> str:
        return self.places[row]


class Key(NamedTuple):
    """What a system's answers for the test set are scored against."""

    truth: Truth  # with the documents that have no label, if the corpus keeps those
    multilabel: bool  # whether the training data are
    numbers: np.ndarray  # each test document's, which is the same in every run that tests it
    trained_on: np.ndarray  # training documents in or below each category
    leaves: np.ndarray  # the taxonomy's that have a training document

    def truth_for(self, multilabel: bool) -> Truth:
        """A system that always gives one label is not scored on documents that have none."""
        rows = np.flatnonzero(multilabel | (np.diff(self.truth.labels.indptr) > 0))
        return Truth(self.truth.taxonomy, self.truth.labels[rows], self.truth.rows[rows])


def training_data(folder: PathLike) -> TrainingData:
    return store.read(Path(folder, "train"))


def key(folder: PathLike) -> Key:
    return store.read(Path(folder, "key"))


def test_ids(folder: PathLike) -> list[str]:
    return store.read(Path(folder, "ids"))


def test_blocks(folder: PathLike) -> Iterator[Documents]:
    return map(store.read, sorted(Path(folder).glob("test-*")))
