"""An encoder that stands alone: an ONNX graph, its tokenizer and its settings."""

import hashlib
import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import xxhash

from taxotext.array_file import Stored
from taxotext.encoders.runtime import Runtime
from taxotext.encoders.settings import Settings
from taxotext.encoders.vocabulary import Vocabulary
from taxotext.errors import InputError
from taxotext.threads import spans, thread_map

Bytes = bytes | np.ndarray
type Known = dict[str, np.ndarray]  # one encoder's vectors, by text

_TEXTS_PER_TASK = 32
# By their content, so that two stages or two models with one encoder load it once.
_RUNTIMES: WeakValueDictionary[object, Runtime] = WeakValueDictionary()


class Encoder:
    """Turns texts into unit vectors. Nothing is loaded until the first text is encoded."""

    def __init__(
        self, name: str, dimensions: int, graph: Bytes, tokenizer: Bytes, settings: Settings
    ) -> None:
        self.name, self.dimensions, self.settings = name, dimensions, settings
        self._graph = np.frombuffer(graph, np.uint8)
        self._tokenizer = np.frombuffer(tokenizer, np.uint8)
        self._runtime: Runtime | None = None
        self._lock = threading.Lock()

    @classmethod
    def tried(cls, name: str, graph: bytes, tokenizer: bytes, settings: Settings) -> Encoder:
        """Return an encoder that has encoded a text, which tells its dimensions."""
        encoder = cls(name, 0, graph, tokenizer, settings)
        encoder.dimensions = len(encoder._loaded().vector("a text"))
        return encoder

    def encode(
        self,
        texts: Sequence[str],
        threads: int = 1,
        progress: Callable[[int], None] = lambda count: None,
    ) -> np.ndarray:
        """Return float32 unit vectors, (texts, dimensions), with zeros for a blank text.

        `progress` is called in this thread with the number of texts done since its last call.
        """
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        if not len(texts):
            return vectors
        runtime = self._loaded()

        def fill(span: tuple[int, int]) -> int:
            # One text a call: an int8 graph scales its activations by the whole batch.
            for row in range(*span):
                vector = runtime.vector(texts[row])
                if len(vector) not in (0, self.dimensions):
                    raise InputError(
                        f"The encoder {self.name} is damaged: its vectors have {len(vector)} "
                        f"dimensions, not {self.dimensions}. Train the model again."
                    )
                vectors[row, : len(vector)] = vector
            return span[1] - span[0]

        for count in thread_map(fill, spans(len(texts), threads, 2, _TEXTS_PER_TASK), threads):
            progress(count)
        return vectors

    def tokens(self, text: str) -> list[int]:
        """Return the ids that the graph is given for `text`: none if it is blank."""
        return self._loaded().tokens(text)

    def with_graph(self, name: str, graph: bytes, pooling: str) -> Encoder:
        """Return an encoder that reads a text as this one does, and runs another graph."""
        settings = replace(self.settings, pooling=pooling)
        return Encoder(name, self.dimensions, graph, self._tokenizer, settings)

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.of(self._tokenizer.tobytes())

    def checksum(self) -> str:
        """Return the SHA-256 of the graph."""
        return hashlib.sha256(self._graph.data).hexdigest()

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the flat uint8 arrays that `read` needs, by names that start with "encoder."."""
        facts = {"name": self.name, "dimensions": self.dimensions, **asdict(self.settings)}
        return {
            "encoder.graph": self._graph,
            "encoder.tokenizer": self._tokenizer,
            "encoder.settings": np.frombuffer(json.dumps(facts, sort_keys=True).encode(), np.uint8),
        }

    @staticmethod
    def read(stored: Stored) -> Encoder:
        """Return the encoder in a file. Its graph is checked when it is first used."""
        try:
            facts = json.loads(stored.array("encoder.settings", np.uint8).tobytes())
            name, dimensions = facts.pop("name"), facts.pop("dimensions")
            if type(name) is not str or type(dimensions) is not int or not 0 < dimensions < 2**16:
                raise ValueError
            graph = stored.array("encoder.graph", np.uint8)
            tokenizer = stored.array("encoder.tokenizer", np.uint8)
            return Encoder(name, dimensions, graph, tokenizer, Settings(**facts))
        except ValueError, LookupError, TypeError, AttributeError:
            raise InputError("Its encoder is incomplete or has impossible settings.") from None

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder, (self.name, self.dimensions, self._graph, self._tokenizer, self.settings)

    def __repr__(self) -> str:
        return f"<Encoder {self.name}, {self.dimensions} dimensions>"

    def _loaded(self) -> Runtime:
        with self._lock:
            if self._runtime is None:
                parts = self._graph, self._tokenizer
                key = self.name, self.settings, *(xxhash.xxh3_128_digest(x.data) for x in parts)
                self._runtime = _RUNTIMES[key] = _RUNTIMES.get(key) or Runtime(
                    self.name, self._graph.tobytes(), self._tokenizer.tobytes(), self.settings
                )
            return self._runtime


class Remembering(Encoder):
    """Encodes only the texts that `known` lacks, and adds them to it."""

    def __init__(self, encoder: Encoder, known: Known | None = None) -> None:
        super().__init__(*encoder.__reduce__()[1])
        self._encoder, self._known = encoder, {} if known is None else known

    def encode(
        self,
        texts: Sequence[str],
        threads: int = 1,
        progress: Callable[[int], None] = lambda count: None,
    ) -> np.ndarray:
        known = self._known
        new = [text for text in dict.fromkeys(texts) if text not in known]
        if len(new) < len(texts):
            progress(len(texts) - len(new))
        known.update(zip(new, self._encoder.encode(new, threads, progress), strict=True))
        return np.array([known[text] for text in texts], np.float32).reshape(-1, self.dimensions)


class Carried(str):
    """The name of an encoder, which stands for that very one when training again."""

    encoder: Encoder

    @classmethod
    def of(cls, encoder: Encoder) -> Carried:
        name = cls(encoder.name)
        name.encoder = encoder
        return name
