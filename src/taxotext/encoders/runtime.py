"""Running one text through the tokenizer and ONNX Runtime."""

import os
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from taxotext.encoders.safety import check_graph
from taxotext.encoders.settings import POOLINGS, Settings
from taxotext.errors import InputError

_CHARACTERS_PER_TOKEN = 16  # prose has about 5, so cutting the text first loses no token
_VISIBLE = re.compile(r"\S")
_INTEGERS = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}
_INPUTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "input_ids": lambda ids: ids,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.arange(ids.shape[1])[None],
}


class Runtime:
    """A loaded encoder, which several threads may use at once."""

    # Both libraries raise plain `Exception`s, hence the wide nets.
    def __init__(self, name: str, graph: bytes, tokenizer: bytes, settings: Settings) -> None:
        self._name, self._settings = name, settings
        try:
            check_graph(graph)
            self._ids = _tokenizer(tokenizer.decode(), settings.max_tokens)
            self._session = _session(graph)
            self._inputs = [
                (given.name, _INPUTS[given.name], _INTEGERS[given.type])
                for given in self._session.get_inputs()
            ]
            self._outputs = [self._session.get_outputs()[0].name]
        except ImportError, MemoryError:
            raise
        except Exception as error:
            raise self._unusable(error) from None

    def tokens(self, text: str) -> list[int]:
        """Return the ids of the first tokens of the prefix and the text: none if it is blank."""
        visible = _VISIBLE.search(text)
        if not visible:
            return []
        start, settings = visible.start(), self._settings
        text = text[start : start + settings.max_tokens * _CHARACTERS_PER_TOKEN].rstrip()
        text = text.lower() if settings.lowers_capitals and text.isupper() else text
        # The tokenizer refuses lone surrogates.
        text = (settings.prefix + text).encode(errors="ignore").decode()
        return self._ids(text.lower() if settings.lowercase else text)

    def vector(self, text: str) -> np.ndarray:
        """Return the text's unit vector, (dimensions,), or an empty one if it has no tokens."""
        try:
            ids = np.array([self.tokens(text)], np.int64)
            if not ids.size:
                return np.empty(0, np.float32)
            feed = {name: make(ids).astype(dtype) for name, make, dtype in self._inputs}
            output = self._session.run(self._outputs, feed)[0][0].astype(np.float32, copy=False)
            vector = POOLINGS[self._settings.pooling](output)[: self._settings.truncate_dim or None]
            length = np.sqrt(np.square(vector).sum())
            if vector.ndim != 1 or not np.isfinite(length):
                raise ValueError("it does not give one finite vector for a text")
            return vector / length if length else vector
        except MemoryError:
            raise
        except Exception as error:
            if not isinstance(text, str):
                raise
            raise self._unusable(error) from None

    def _unusable(self, error: Exception) -> InputError:
        cause = " ".join(str(error).split())[:300].rstrip(".")
        return InputError(
            f"The encoder {self._name} is damaged or cannot be used: {cause}. "
            "Get a new copy of it, or train with another encoder."
        )


def _tokenizer(definition: str, max_tokens: int) -> Callable[[str], list[int]]:
    import tokenizers

    tokenizer: Any = tokenizers.Tokenizer.from_str(definition)
    if tokenizers.__version__.startswith("0."):  # sentence-transformers may hold it back
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens)
    else:
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_tokens)
        tokenizer = tokenizer.compile()
    return lambda text: tokenizer.encode(text).ids


def _session(graph: bytes) -> Any:
    # ONNX Runtime reports its use to its makers unless this is set when it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Threads take a text each instead, which is faster and leaves the sums in one order.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # errors are raised, so need not be printed too
    # The same bytes could also be read in ONNX Runtime's own format, which was not checked.
    options.add_session_config_entry("session.load_model_format", "ONNX")
    return onnxruntime.InferenceSession(
        graph, options, ["CPUExecutionProvider"], read_config_from_model=False, enable_fallback=0
    )
