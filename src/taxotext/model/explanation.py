"""Why a document got its labels. Every score is linear, so each word's part in it is exact."""

from dataclasses import dataclass, replace

import numpy as np

from taxotext._kernels.csr import CSR
from taxotext.dataset import Documents, count
from taxotext.errors import InputError
from taxotext.features.batch import Batch
from taxotext.features.lexicon import CEILING
from taxotext.features.vectors import Vectors
from taxotext.linear.pairs import score_pairs
from taxotext.model.model import Model
from taxotext.model.predictor import Predictor
from taxotext.model.ranking import gather
from taxotext.model.search import Search
from taxotext.recipes import ENCODER
from taxotext.scorers.centroids import CentroidScorer
from taxotext.scorers.examples import ExampleScorer
from taxotext.taxonomy import ROOT
from taxotext.taxonomy.labels import NONE

# As written, with their contributions, from most for to most against.
Words = list[tuple[str, float]]


@dataclass(frozen=True)
class Step:
    """One level of a path. `score` is `bias` plus the contributions of all the `words`."""

    category: str
    confidence: float
    score: float
    bias: float
    words: Words
    runner_up: str | None
    runner_up_confidence: float | None


@dataclass(frozen=True)
class EncoderPart:
    """What the encoder added, for a document that words alone were unsure of."""

    words_label: str  # the best answer from words alone
    words_confidence: float  # their confidence in the label that was given
    cosine: float  # with the centroid of the category's examples and its own text
    name_cosine: float


@dataclass(frozen=True)
class Decision:
    label: str
    confidence: float
    accepted: bool  # false for the best guess at a document that gets no label
    steps: list[Step]
    # For `auto`: the words whose contributions add up to the cosine with the leaf's centroid.
    resemblance: Words | None
    # With stored examples: where the leaf's most similar ones came from, and their cosines.
    examples: list[tuple[str, float]]
    meaning: EncoderPart | None


@dataclass(frozen=True)
class Explanation:
    decisions: list[Decision]
    repairs: list[tuple[str, str]]  # each misspelt word, and what it was read as
    unreadable: bool  # so many of its words are unknown that its confidence is held down
    nowhere: float  # the confidence that it belongs to no category, as rows marked `none` did

    def __str__(self) -> str:
        return self.describe()

    def describe(self, most: int = 6) -> str:
        """As text, with at most `most` words on each side."""
        lines = []
        if self.repairs:
            read = ", ".join(f"{typed!r} as {meant!r}" for typed, meant in self.repairs)
            lines += ["", f"Read {read}."]
        if self.unreadable:
            lines += [
                "",
                "The model does not know many of these words, which limits its confidence.",
            ]
        if self.nowhere >= 0.5:
            lines += ["", f"It is like the texts that belong to no category ({self.nowhere:.3f})."]
        for decision in self.decisions:
            lead = "" if decision.accepted else "No label. The best guess is "
            lines += ["", f"{lead}{decision.label}  (confidence {decision.confidence:.3f})"]
            for level, step in enumerate(decision.steps, 1):
                lines += [
                    "",
                    f"  Level {level}: {step.category}  (confidence {step.confidence:.3f})",
                ]
                if step.runner_up is not None:
                    lines.append(
                        f"    runner-up  {step.runner_up}  ({step.runner_up_confidence:.3f})"
                    )
                lines += _table(step.words, most)
                words = step.score - step.bias
                lines.append(
                    f"    score      {step.score:+.2f} = words {words:+.2f}, bias {step.bias:+.2f}"
                )
            if decision.resemblance is not None:
                cosine = sum(part for _, part in decision.resemblance)
                lines += ["", f"  Cosine with the category's training documents: {cosine:.2f}"]
                lines += _table(decision.resemblance, most)
            if meaning := decision.meaning:
                other = f", and chose {meaning.words_label}" * (
                    meaning.words_label != decision.label
                )
                lines += [
                    "",
                    f"  The encoder took the confidence to {decision.confidence:.3f}",
                    f"    words      alone gave {meaning.words_confidence:.3f}{other}",
                    f"    cosine     {meaning.cosine:.2f} with the category, "
                    f"{meaning.name_cosine:.2f} with its name",
                ]
            if decision.examples:
                lines += ["", "  The most similar training rows, with their cosines:"]
                lines += [f"    {place}  {cosine:.2f}" for place, cosine in decision.examples]
        return "\n".join(lines[1:])


def _table(words: Words, most: int) -> list[str]:
    lines = []
    for title, side in (
        ("for", [word for word in words if word[1] > 0]),
        ("against", [word for word in reversed(words) if word[1] < 0]),
    ):
        cells = [f"{word} {part:+.2f}" for word, part in side[:most]]
        if side[most:]:
            cells.append(f"{len(side) - most} more {sum(part for _, part in side[most:]):+.2f}")
        if cells:
            lines.append(f"    {title:<10} {', '.join(cells)}")
    return lines


def explain(predictor: Predictor, document: Documents) -> Explanation:
    if count(document) != 1:
        raise InputError("Explain one document at a time.")
    model = predictor.model
    search = predictor.search(Batch(model.featurizer, document), 1)
    batch, vectors, tree = search.batch, search.batch.vectors, model.tree
    written = _as_written(model, batch.texts or document, vectors)

    def words(parts: np.ndarray) -> Words:
        totals: dict[str, float] = {}
        for word, part in zip(written, parts.tolist(), strict=True):
            totals[word] = totals.get(word, 0.0) + part  # a first word also pairs with the start
        return sorted((item for item in totals.items() if item[1]), key=lambda item: -item[1])

    def name(node: int) -> str:
        category, above = model.category[node], model.category[tree.primary_parent[node]]
        title = model.taxonomy.title(category)
        return NONE[0] if category == ROOT else title + " (itself)" * int(category == above)

    def step(node: int) -> Step:
        family = tree.children(tree.primary_parent[node])
        family = family[model.weights.trained[family]]
        first = np.zeros(len(family), np.int32)
        confidences = search.confidence_in(first, family)
        scores = score_pairs(model.linear.tree, model.weights, vectors, first, family)[0]
        others = [at for at in np.lexsort((-scores, -confidences)) if family[at] != node]
        own = int(np.argmax(family == node))
        return Step(
            name(node),
            float(confidences[own]),
            float(scores[own]),
            float(model.weights.terms[node, 1]),
            words(model.weights.contributions(model.linear.tree, node, vectors)),
            name(family[others[0]]) if others else None,
            float(confidences[others[0]]) if others else None,
        )

    def centroid_words(leaf: int) -> Words | None:
        if not isinstance(centroids := model.scorers.get("centroids"), CentroidScorer):
            return None
        return words(centroids.leaves.weights(vectors.features, leaf) * batch.unit.data)

    def examples(leaf: int) -> list[tuple[str, float]]:
        stored = model.scorers.get("examples")
        return stored.most_similar(batch, leaf, 3) if isinstance(stored, ExampleScorer) else []

    def encoder_part(leaf: int) -> EncoderPart | None:
        if ENCODER not in batch.prepared:
            return None
        first_stage = replace(model, rankers=model.rankers[:1])
        alone = Search(first_stage, predictor.scope, batch, model.beam).best(model.beam)
        pair = gather(tree, [CSR.of([0, 0], [], [])], leaf)
        signals = model.scorers[ENCODER].score(batch, pair)
        return EncoderPart(
            model.style.write(model.taxonomy, model.category[alone.indices[0]]),
            float(alone.data[alone.indices == leaf].sum()),
            *(float(signals[f"embedding {name}"][0]) for name in ("centroid", "name")),
        )

    given, whole = search.answers(), predictor.scope._replace(part=None)
    rivals = (Search(model, whole, batch, 1) if predictor.scope.part else search).found.leaves
    found = given if len(given.indices) else search.best(1)
    return Explanation(
        [
            Decision(
                model.style.write(model.taxonomy, model.category[leaf]),
                confidence,
                found is given,
                [step(node) for node in tree.lineage(leaf)],
                centroid_words(leaf),
                examples(leaf),
                encoder_part(leaf),
            )
            for leaf, confidence in zip(found.indices.tolist(), found.data.tolist(), strict=True)
        ],
        model.lexicon.repairs(document[0]) if model.lexicon and isinstance(document, list) else [],
        CEILING in batch.prepared,
        float(rivals.data[model.category[rivals.indices] == ROOT].sum()),
    )


def _as_written(model: Model, document: Documents, vectors: Vectors) -> list[str]:
    """What each entry of the vector was in the document."""
    featurizer = model.featurizer
    if isinstance(document, CSR):
        spellings = {column: f"feature {column}" for column in document.indices.tolist()}
    else:
        assert featurizer.analyzer
        spellings = featurizer.analyzer.spellings(document[0])
    features = featurizer.by_key(np.fromiter(spellings, np.uint64, len(spellings))) - 1
    of_feature = dict(zip(features.tolist(), spellings.values(), strict=True))
    return [of_feature[feature] for feature in vectors.features.tolist()]
