"""The model behind `taxotext label`, in a process of its own so that the page never waits."""

import logging
import multiprocessing
import os
import signal
import threading
from contextlib import suppress
from itertools import pairwise
from multiprocessing.connection import Connection
from typing import NamedTuple

from taxotext.dataset import Dataset
from taxotext.encoders.encoder import Carried, Remembering
from taxotext.errors import InputError
from taxotext.model.predictor import Predictor
from taxotext.model.validation import LEAST_DOCUMENTS
from taxotext.recipes import LEFT_OUT, Recipe
from taxotext.review.choosing import choose
from taxotext.scorers.base import Unusable
from taxotext.scorers.encoder import encoder_for
from taxotext.taxonomy import Taxonomy
from taxotext.threads import available_cores
from taxotext.training.data import TrainingData
from taxotext.training.fitting import fit
from taxotext.training.pool import with_pool

_CHOSEN, _SUGGESTIONS = 60, 5


class Request(NamedTuple):
    """What the process is sent."""

    labelled: Dataset
    pool: list[str]  # a sample of the texts that nobody has decided
    multilabel: bool


class Lesson(NamedTuple):
    """What it sends back."""

    chosen: list[str]
    guesses: dict[str, list[tuple[int, float]]]  # the best categories of those, and of the next
    quality: str


def work(connection: Connection, taxonomy: Taxonomy, encoder: str) -> None:
    """Answer each `Request` with a `Lesson` or an error's message, until the other end closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            request = connection.recv()
            try:
                encoder = _kept(encoder, request, taxonomy)
                answer: Lesson | str = learn(request, taxonomy, encoder)
            except Exception as error:
                answer = str(error) if isinstance(error, InputError) else type(error).__name__
            connection.send(answer)


def _end_with_parent() -> None:
    """Stop at once when the server does, however it ends, and not after this training."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _kept(name: str, request: Request, taxonomy: Taxonomy) -> str:
    """Return the encoder that `name` stands for, as one that encodes each text only once."""
    if isinstance(name, Carried) or name.lower() == LEFT_OUT:
        return name
    try:
        encoder = encoder_for(name, request.pool, taxonomy, logging.getLogger("taxotext"))
    except Unusable:
        return LEFT_OUT
    return Carried.of(Remembering(encoder))


def learn(request: Request, taxonomy: Taxonomy, encoder: str) -> Lesson:
    threads, search = max(available_cores() - 1, 1), "threshold" if request.multilabel else "best"
    data = with_pool(TrainingData.of(request.labelled, taxonomy), request.pool)
    model = fit(data, Recipe.resolve(given={"encoder": encoder, "search": search}), threads=threads)
    chosen = [text for text, _ in choose(model, [(request.pool, request.pool)], _CHOSEN, threads)]
    texts = chosen + request.pool[:_CHOSEN]  # one of which is on the page now
    best = Predictor(model).predict(texts, _SUGGESTIONS, threads=threads)
    pairs = list(zip(best.indices.tolist(), best.data.tolist(), strict=True))
    guesses = {text: pairs[a:b] for text, (a, b) in zip(texts, pairwise(best.indptr), strict=True)}
    curve = model.validation
    if not curve or curve.size < LEAST_DOCUMENTS:
        return Lesson(chosen, guesses, "There are too few labels to say how good the model is.")
    quality = f"The model is right on about {curve.accuracy:.0%} of the pool"
    if curve.supports(0.9):
        quality += f", and could accept {curve.coverage(0.9):.0%} of it at a precision of 0.9"
    return Lesson(chosen, guesses, f"{quality}.")
