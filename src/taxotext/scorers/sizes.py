"""A leaf's depth and size, with which the ranker corrects the other signals' bias."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from taxotext.array_file import Stored
from taxotext.features.batch import Batch
from taxotext.scorers.base import Candidates, Scorer, Shape, TrainingSet
from taxotext.taxonomy import Hierarchy


@dataclass(frozen=True)
class SizeScorer(Scorer):
    signals: ClassVar = (
        "depth",
        "log documents",
        "1 / documents",
        "log parent's documents",
        "no documents",
    )

    tree: Hierarchy
    counts: np.ndarray

    @classmethod
    def fit(cls, data: TrainingSet) -> Self:
        return cls(data.task.tree, data.task.example_counts)

    @cached_property
    def _by_node(self) -> np.ndarray:
        own, depths = self.counts.clip(1), np.diff(self.tree.paths_up(np.arange(self.tree.size))[0])
        parents = own[self.tree.primary_parent]
        return np.array([depths, np.log(own), 1 / own, np.log(parents), self.counts == 0])

    def score(self, batch: Batch, candidates: Candidates) -> dict[str, np.ndarray]:
        return self.named(self._by_node.take(candidates.nodes, axis=1))

    @classmethod
    def read(cls, stored: Stored, shape: Shape) -> Self:
        return cls(shape.tree, shape.counts)
