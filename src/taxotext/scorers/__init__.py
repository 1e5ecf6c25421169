"""Scorers: each proposes leaves for a document, or measures the leaves that were proposed.

To add one, write a class that follows `base.Scorer`, list it here, and name it in a recipe's stage.
The names are in model files, so they stay. This table imports nothing heavy.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from taxotext.recipes import ENCODER, LINEAR

if TYPE_CHECKING:
    from taxotext.scorers.base import Scorer

SCORERS = {
    LINEAR: "taxotext.scorers.linear:LinearScorer",
    "centroids": "taxotext.scorers.centroids:CentroidScorer",
    "names": "taxotext.scorers.names:NameScorer",
    "examples": "taxotext.scorers.examples:ExampleScorer",
    "sizes": "taxotext.scorers.sizes:SizeScorer",
    "vocabulary": "taxotext.scorers.vocabulary:VocabularyScorer",
    "parts": "taxotext.scorers.parts:PartsScorer",
    ENCODER: "taxotext.scorers.encoder:EncoderScorer",
    "windows": "taxotext.scorers.encoder:WindowsScorer",
}


def scorer_class(name: str) -> type[Scorer]:
    return resolve_name(SCORERS[name])
