"""The state of `taxotext label`: the labels so far, and the texts that come next."""

import multiprocessing
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, compress, islice
from pathlib import Path

from taxotext.dataset import Dataset
from taxotext.errors import InputError
from taxotext.features.duplicates import text_keys
from taxotext.io.source import Layout, concatenate
from taxotext.review.label_file import LabelFile
from taxotext.server.cards import CategoryIndex, card
from taxotext.server.learner import Lesson, Request, work
from taxotext.taxonomy import Labels, Taxonomy
from taxotext.taxonomy.labels import NONE, SKIP
from taxotext.training.data import TrainingData

_SAMPLE = 5000  # texts that the model learns and chooses from, so that a round is quick
_ROUND = 10  # decisions, after which it is trained again
_SHOWN_CHARACTERS = 20_000


class Labelling:
    """A text is known by the first of its `text_keys`. Each public method holds the lock."""

    def __init__(
        self,
        pool: list[str],
        output: Path,
        layout: Layout,
        taxonomy: Taxonomy | None,
        known: Dataset,
        several: bool,
        encoder: str,
    ) -> None:
        if not isinstance(known.documents, list):
            raise InputError("The data have numbered features, and no texts. Give texts.")
        self.file, self._known, self._encoder = LabelFile(output, layout), known, encoder
        data = TrainingData.of(self._labelled(), taxonomy)  # which refuses any unknown label now
        self.taxonomy, self._style = data.taxonomy, data.style
        self.several = several or any(len(row) > 1 for row in self._labelled().labels)
        self.index = CategoryIndex(self.taxonomy)
        given = {0, *text_keys(list(compress(known.documents, known.labels)))[:, 0].tolist()}
        # In the order of their keys, which is random.
        keyed = zip(text_keys(pool)[:, 0].tolist(), pool, strict=True)
        self._pool = {key: text for key, text in sorted(keyed) if key not in given}
        if not self._pool:
            raise InputError("The pool has no text that is not labelled. Check its text column.")
        self._guesses: dict[str, list[tuple[int, float]]] = {}
        self._queue: list[int] = []
        self._quality, self._problem = "The first model is being trained.", ""
        self._changes, self._is_training = _ROUND, False
        self._lock = threading.Condition()

    def _labelled(self) -> Dataset:
        return concatenate([self._known, self.file.dataset()]).labelled()

    def _waiting(self) -> Iterator[int]:
        done = set(self.file.keys)
        return (key for key in chain(self._queue, self._pool) if key not in done)

    def state(self, showing: int | None = None, said: str = "") -> dict[str, object]:
        """Return what the page shows. It keeps the text `showing`, unless that has been decided."""
        with self._lock:
            file, text = self.file, None
            is_open = showing in self._pool and showing not in file.keys
            if (key := showing if is_open else next(self._waiting(), None)) is not None:
                cards = [
                    card(self.taxonomy, *guess) for guess in self._guesses.get(self._pool[key], ())
                ]
                text = {
                    "id": str(key),
                    "text": self._pool[key][:_SHOWN_CHARACTERS],
                    "suggestions": cards,
                }
            skipped = file.labels.count((SKIP,))
            return {
                "next": text,
                "last": str(file.keys[-1]) if file.keys else None,
                "labelled": sum(map(bool, file.labels)) - skipped,
                "skipped": skipped,
                "left": len(self._pool) - len(self._pool.keys() & file.keys),
                "several": self.several,
                "quality": self._quality,
                "training": self._is_training,
                "problem": self._problem,
                "said": said,
            }

    def decide(self, key: int, answer: list[int] | str) -> dict[str, object]:
        """Save the categories of a text, or `none` or `skip`, and return the next state."""
        labels = self._as_labels(answer)
        with self._saving():
            if key in self.file.keys:
                earlier = self._written(self.file.labels[self.file.keys.index(key)])
                return self.state(
                    said=f"Another tab had labelled that text {earlier}, which stays."
                )
            if key not in self._pool:
                raise InputError("That text is not in this pool. Load the page again.")
            self.file.add(self._pool[key], labels)
        return self.state(said=f"Saved {self._written(labels)}.")

    def undo(self, key: int) -> dict[str, object]:
        """Take a text's label back, and return the state with that text."""
        with self._saving():
            if key not in self.file.keys:
                return self.state(said="Another tab had taken that label back.")
            row = len(self.file.keys) - 1 - self.file.keys[::-1].index(key)
            text, labels = self.file.texts[row], self.file.labels[row]
            self.file.remove(row)
            self._pool.setdefault(key, text)
        return self.state(key, f"Took back {self._written(labels)}.")

    def _as_labels(self, answer: list[int] | str) -> Labels:
        if isinstance(answer, str):
            return (NONE if answer == "none" else SKIP,)
        if not all(0 < node < self.taxonomy.size for node in answer) or (
            answer[1:] and not self.several
        ):
            raise InputError("Those are not categories for one text. Load the page again.")
        paths = (self._style.path(self.taxonomy, node) for node in dict.fromkeys(answer))
        return tuple(path[-1:] if self._style.bare_names else path for path in paths)

    def _written(self, labels: Labels) -> str:
        nodes = map(self.taxonomy.find, labels)
        names = (self.taxonomy.title(n) if n else p[-1] for n, p in zip(nodes, labels, strict=True))
        return " and ".join(map(repr, names))

    @contextmanager
    def _saving(self) -> Iterator[None]:
        with self._lock:
            try:
                with self.file.locked():
                    yield
            except OSError as error:
                raise InputError(
                    f"Not saved: {self.file.path} could not be written. {error.strerror or error}. "
                    "The earlier labels are safe. Put that right, and try again."
                ) from None
            self._changes += 1
            self._lock.notify()

    def keep_learning(self) -> None:
        """Train again whenever enough has changed. This runs for ever, in a thread of its own."""
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        context.Process(
            target=work, args=(theirs, self.taxonomy, self._encoder), daemon=True
        ).start()
        theirs.close()
        while True:
            with self._lock:
                self._lock.wait_for(lambda: self._changes >= _ROUND)
                keys = dict.fromkeys(islice(self._waiting(), _SAMPLE))
                labelled, self._changes = self._labelled(), 0
                self._is_training = bool(keys)
            if not keys:
                continue
            try:
                rows = Dataset(labelled.documents, labelled.labels)
                ours.send(Request(rows, [self._pool[key] for key in keys], self.several))
                lesson = ours.recv()
            except EOFError, OSError:
                lesson = "its process has ended. Start taxotext label again"
            self._take(lesson)

    def _take(self, lesson: Lesson | str) -> None:
        with self._lock:
            self._is_training = False
            if isinstance(lesson, str):
                self._problem = f"Labels are still saved, but no model could be trained: {lesson}"
                return
            self._queue = text_keys(lesson.chosen)[:, 0].tolist()
            self._guesses |= lesson.guesses
            self._quality, self._problem = lesson.quality, ""
