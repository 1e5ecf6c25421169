"""The model that answers requests, and its replacement when the file changes."""

import logging
import threading
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from taxotext.errors import InputError
from taxotext.files import signature
from taxotext.model.conventions import Spellings
from taxotext.model.explanation import explain
from taxotext.model.file import load_model
from taxotext.model.predictor import Predictor
from taxotext.review.answers import Answers

POLL_SECONDS = 0.5

log = logging.getLogger("taxotext.server")


class ServedModel:
    """A model that has answered once, so that its kernels and its encoder are loaded."""

    def __init__(self, path: Path) -> None:
        self.model = model = load_model(path)
        if model.featurizer.analyzer is None:
            raise InputError(
                f"{path} was trained on numbered features, and the server takes texts. "
                "Use taxotext predict."
            )
        self.predictor, self.spellings = Predictor(model), Spellings(model.taxonomy, model.style)

        @lru_cache(maxsize=8)
        def answers(
            top_k: int | None,
            least: float | None,
            precision: float | None,
            only: tuple[str, ...],
            exclude: tuple[str, ...],
        ) -> Answers:
            return Answers(Predictor(model, only, exclude), "jsonl", top_k, least, precision)

        self.answers = answers
        # A category's name is likely to have known words, which take other kernels than none.
        texts = [model.taxonomy.title(int(model.answerable[0])), ""]
        if model.encoder:
            model.encoder.encode(texts)
        self.predictor.predict(texts)
        self.predictor.predict(texts, model.beam + 1, 0.5 if model.rankers else None)
        explain(self.predictor, texts[:1])
        self.loaded = datetime.now(UTC)


class WatchedModel:
    """Holds the last good model at a path. A request reads `current` once, and keeps to it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._seen = signature(path)
        self.current = ServedModel(path)
        self.stale = False  # the file is no longer the model that answers

    def refresh(self) -> None:
        """Load the file if it has changed. If that fails, keep the current model."""
        # Taken before reading, so that a file that is still being copied is read again.
        if (current := signature(self.path)) == self._seen:
            return
        self._seen = current
        try:
            self.current, self.stale = ServedModel(self.path), False
        except Exception as error:
            self.stale = True
            log.warning("Kept the old model. %s", str(error) or type(error).__name__)
        else:
            log.info("Loaded the new %s.", self.path)

    def watch(self, stop: threading.Event) -> None:
        while not stop.wait(POLL_SECONDS):
            self.refresh()
