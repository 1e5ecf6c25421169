"""What the server's page shows for one text."""

from dataclasses import asdict

from taxotext.features.batch import Batch
from taxotext.model.explanation import explain
from taxotext.model.model import Model
from taxotext.model.predictor import Predictor
from taxotext.server.cards import card
from taxotext.taxonomy import ROOT

_GUESSES = 5
_TRUST = {  # from each confidence up
    0.95: "Very likely right.",
    0.8: "Probably right.",
    0.5: "More likely right than wrong. Check it.",
    0.0: "Only a guess. Have a person decide.",
}


def tried(predictor: Predictor, text: str) -> dict[str, object]:
    """Return the answers and the next guesses as cards, with the explanation."""
    model, explanation = predictor.model, explain(predictor, [text])
    batch = predictor.search(Batch(model.featurizer, [text])).batch
    reads_more = len(model.rankers) > 1 and not (batch.blank[0] or explanation.unreadable)
    if not (len(batch.vectors.features) or reads_more):
        return {"answers": None}
    answers, guesses = (
        {
            node: card(model.taxonomy, node, share)
            for node, share in zip(found.indices.tolist(), found.data.tolist(), strict=True)
        }
        for found in predictor.with_guesses([text], _GUESSES)
    )
    least = min(decision.confidence for decision in explanation.decisions)
    return {
        "answers": list(answers.values()),
        "others": [each for node, each in guesses.items() if node not in answers],
        "trust": _trust(model, least) if answers else "No category fits well enough.",
        "explanation": asdict(explanation),
    }


def _trust(model: Model, confidence: float) -> str:
    if not model.rankers:
        return "This model's scores rank the answers, but do not say how often it is right."
    words = next(words for least, words in _TRUST.items() if confidence >= least)
    return words + " That is an estimate, since the model has seen no examples." * (
        not model.counts[ROOT]
    )
