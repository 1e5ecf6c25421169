"""The two encoders that taxotext chooses between, each pinned to a revision and its checksums."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from safetensors import safe_open

from taxotext.array_file import read_arrays, write_arrays
from taxotext.encoders import hub
from taxotext.encoders.bert import bert_graph
from taxotext.encoders.encoder import Encoder
from taxotext.encoders.safety import DEFAULT_GRAPH
from taxotext.encoders.settings import Settings
from taxotext.errors import InputError

TOKENIZER, _WEIGHTS = "tokenizer.json", "model.safetensors"
_DIMENSIONS, _LAYERS, _HEADS = 384, 12, 12
_PREPARED = "taxotext-int8-1.safetensors"  # its number rises with any change to `bert.py`


class Pinned(NamedTuple):
    name: str
    revision: str
    checksums: dict[str, str]  # SHA-256, of the weights and then of the tokenizer
    settings: Settings = Settings()

    def open(self, patience: float) -> Encoder:
        """Return the encoder, downloaded and converted if the cache lacks it.

        Raises `hub.Unavailable` if the hub does not answer within `patience` seconds.
        """
        if kept := hub.cached(self.name, _PREPARED, self.revision):
            with suppress(InputError, OSError), read_arrays(kept, "encoder", 1) as stored:
                return Encoder.read(stored)
        weights, tokenizer = self.fetch(list(self.checksums), patience)
        if weights.suffix == ".onnx":
            return self._encoder(weights.read_bytes(), tokenizer)
        with safe_open(weights, "numpy") as opened:
            encoder = self._encoder(bert_graph(opened.get_tensor, _LAYERS, _HEADS), tokenizer)
        with suppress(OSError):  # a cache that cannot be written only costs the time again
            write_arrays(weights.with_name(_PREPARED), "encoder", 1, encoder.arrays())
        return encoder

    def fetch(self, files: list[str], patience: float) -> list[Path]:
        """Return the paths of `files`, after downloading any that are missing or damaged."""
        paths = {file: self._verified(file) for file in files}
        if missing := [file for file, path in paths.items() if not path]:
            damaged = any(hub.cached(self.name, file, self.revision) for file in missing)
            hub.download(self.name, missing, patience, self.revision, again=damaged)
            paths |= {file: self._verified(file) for file in missing}
        if not all(paths.values()):
            raise hub.Unavailable("what the hub sent does not match the checksum")
        return list(filter(None, paths.values()))

    @property
    def is_cached(self) -> bool:
        return all(hub.cached(self.name, file, self.revision) for file in self.checksums)

    def _encoder(self, graph: bytes, tokenizer: Path) -> Encoder:
        return Encoder(self.name, _DIMENSIONS, graph, tokenizer.read_bytes(), self.settings)

    def _verified(self, file: str) -> Path | None:
        with suppress(OSError):  # such as another user's cache
            if path := hub.cached(self.name, file, self.revision):
                with path.open("rb") as content:
                    if hashlib.file_digest(content, "sha256").hexdigest() == self.checksums[file]:
                        return path
        return None


ENGLISH = Pinned(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        "onnx/model_quantized.onnx": DEFAULT_GRAPH,
        TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
)
MULTILINGUAL = Pinned(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    {
        _WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
    Settings(lowers_capitals=True),
)
PINNED = {"english": ENGLISH, "multilingual": MULTILINGUAL}
# By each one's name, the files that fine-tuning starts from.
TUNABLE = {
    ENGLISH.name: Pinned(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        {
            _WEIGHTS: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
            "config.json": "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
        },
    ),
    MULTILINGUAL.name: MULTILINGUAL._replace(
        checksums=MULTILINGUAL.checksums
        | {"config.json": "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"}
    ),
}
