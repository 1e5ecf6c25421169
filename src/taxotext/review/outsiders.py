"""Groups among the texts that belong nowhere. A large one is a missing category."""

import numpy as np

from taxotext.dataset import Dataset
from taxotext.features.analyzer import Analyzer
from taxotext.features.batch import Batch
from taxotext.features.featurizer import Featurizer
from taxotext.model.model import Model
from taxotext.recipes import ENCODER
from taxotext.scorers.encoder import EncoderScorer
from taxotext.taxonomy.labels import NONE

_MOST_TEXTS, _LEAST_GROUP, _SHOWN = 2000, 3, 5
_LEAST_COSINE = {"embeddings": 0.35, "words": 0.1}  # on average, within a group


def describe_outsiders(dataset: Dataset, model: Model) -> list[str]:
    """Return notes on the rows labelled `NONE`, with a typical text for each large group."""
    rows = [row for row, labels in enumerate(dataset.labels) if labels == (NONE,)]
    if not rows or not isinstance(dataset.documents, list):
        return []
    notes, rows = [f"Rows that belong to no category: {len(rows):,}."], rows[-_MOST_TEXTS:]
    texts = [dataset.documents[row] for row in rows]
    if len(rows) < _LEAST_GROUP or not any(map(str.isalpha, "".join(texts))):
        return notes
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if isinstance(scorer := model.scorers.get(ENCODER), EncoderScorer):
        vectors = scorer.embeddings(Batch(model.featurizer, texts))
        cosines, least = vectors @ vectors.T, _LEAST_COSINE["embeddings"]
    else:  # with the idf of all the rows, as a group's own words may be in most of these
        featurizer = Featurizer.fit(dataset.documents[-20_000:], Analyzer(), "ltc")[0]
        words = Batch(featurizer, texts).unit.to_scipy(len(featurizer.idf))
        cosines, least = (words @ words.T).toarray(), _LEAST_COSINE["words"]
    tree = linkage(squareform(1 - cosines, checks=False).clip(0), "average")
    sizes = np.bincount(groups := fcluster(tree, 1 - least, "distance"))
    for group in np.argsort(-sizes, kind="stable")[: min(_SHOWN, np.sum(sizes >= _LEAST_GROUP))]:
        members = np.flatnonzero(groups == group)
        typical = members[cosines[np.ix_(members, members)].sum(axis=1).argmax()]
        text = " ".join(texts[typical].split())[:80]
        notes.append(f"  {len(members):,} are like {text!r} ({dataset.where(rows[typical])}).")
    return notes + ["  A large group may be a missing category."] * (len(notes) > 1)
