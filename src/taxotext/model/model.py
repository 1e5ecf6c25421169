"""A trained model: what its file stores. `predictor.py` answers with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from taxotext.features.featurizer import Featurizer
from taxotext.features.lexicon import Lexicon
from taxotext.linear.weights import Weights
from taxotext.model.conventions import Columns, LabelStyle, PythonTypes
from taxotext.model.ranking import Ranker
from taxotext.model.repeats import Repeats
from taxotext.model.reviewed import ReviewedTexts
from taxotext.model.validation import PrecisionCurve
from taxotext.recipes import LINEAR
from taxotext.scorers.base import Scorer
from taxotext.scorers.linear import LinearScorer
from taxotext.taxonomy import ROOT, Hierarchy, Taxonomy

if TYPE_CHECKING:
    from taxotext.encoders.encoder import Encoder


@dataclass(frozen=True)
class Model:
    taxonomy: Taxonomy
    tree: Hierarchy  # what the scorers sit on: see `Task`
    category: np.ndarray  # by node of the tree
    counts: np.ndarray  # training documents, by node of the tree
    multilabel: bool
    featurizer: Featurizer
    scorers: Mapping[str, Scorer]
    # One for each stage. With none, `linear` decides alone.
    rankers: tuple[Ranker, ...]
    beam: int
    settings: dict[str, Any]  # a record of how it was trained
    style: LabelStyle
    columns: Columns = field(default_factory=Columns)
    types: PythonTypes = field(default_factory=PythonTypes)
    at_least_one: bool = False  # with several labels: every document gets its best one
    validation: PrecisionCurve | None = None
    lexicon: Lexicon | None = None
    repeats: Repeats | None = None
    reviewed: ReviewedTexts | None = None

    @property
    def linear(self) -> LinearScorer:
        return cast(LinearScorer, self.scorers[LINEAR])

    @property
    def settings_again(self) -> dict[str, Any]:
        """The settings for training another model. A named encoder is the one that this carries."""
        if not self.encoder or self.settings.get("encoder") != self.encoder.name:
            return dict(self.settings)
        from taxotext.encoders.encoder import Carried

        return {**self.settings, "encoder": Carried.of(self.encoder)}

    @property
    def encoder(self) -> Encoder | None:
        return next(
            filter(None, (getattr(x, "encoder", None) for x in self.scorers.values())), None
        )

    @property
    def weights(self) -> Weights:
        return self.linear.weights

    @cached_property
    def answerable(self) -> np.ndarray:
        """The categories that can be predicted."""
        return np.setdiff1d(self.category[self.tree.is_leaf & self.linear.trained], [ROOT])

    @cached_property
    def documents_under(self) -> np.ndarray:
        """Training documents, by category. Over a flat model's leaves they are summed."""
        size = self.taxonomy.size
        if np.array_equal(self.category[:size], np.arange(size)):
            return self.counts[:size]
        summed = self.counts[1:] @ self.taxonomy.ancestors[self.category[1:]]
        return np.minimum(summed, self.counts[ROOT])
