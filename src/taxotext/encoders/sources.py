"""Finding an encoder: the default one, one on the hub, or one in a folder."""

import hashlib
import re
from pathlib import Path

from taxotext.encoders import hub
from taxotext.encoders.encoder import Carried, Encoder
from taxotext.encoders.export import can_export, missing_extra
from taxotext.encoders.folder import GRAPHS, find_graph, has_weights, read_folder
from taxotext.encoders.safety import DEFAULT_GRAPH
from taxotext.encoders.settings import Settings
from taxotext.errors import InputError
from taxotext.files import PathLike

DEFAULT = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
CHECKSUMS = {  # SHA-256
    "onnx/model_quantized.onnx": DEFAULT_GRAPH,
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_DIMENSIONS = 384

# Seconds to wait for a silent hub: few where training can do without the encoder.
BRIEFLY, PATIENTLY = 4, 30

_HUB_NAME = re.compile(r"\w([\w.-]*\w)?/\w([\w.-]*\w)?", re.ASCII)
_CONFIGS = ("*.json", "vocab.txt", "merges.txt", "*.model")
_WEIGHTS = ("*.safetensors", "*pytorch_model.bin")


def default_encoder() -> Encoder | None:
    """Return the pinned encoder, downloaded if it is not cached, or None if it cannot be had."""
    try:
        return _pinned(BRIEFLY)
    except hub.Unavailable:
        return None


def open_encoder(name_or_folder: PathLike) -> Encoder:
    """Return the encoder in a folder, or the one with this name on the hub."""
    if isinstance(name_or_folder, Carried):
        return name_or_folder.encoder
    name, folder = str(name_or_folder), Path(name_or_folder).expanduser()
    if name and name != DEFAULT and folder.is_dir():
        # Its path would tell whoever gets the model file about this machine.
        return read_folder(folder.resolve().name, folder)
    if not _HUB_NAME.fullmatch(name) or "--" in name or ".." in name:
        raise InputError(
            f"The encoder {name!r} is neither a folder nor a name on the Hugging Face hub. "
            f"Give a folder, or a name with its owner, such as {DEFAULT}."
        )
    try:
        return _pinned(PATIENTLY) if name == DEFAULT else read_folder(name, _hub_folder(name))
    except hub.Unavailable as error:
        raise InputError(
            f"The encoder {name} is not on this machine, and could not be downloaded: {error}. "
            "Check the name and try again online, give a folder that holds it, "
            "or use --encoder none."
        ) from None


def _pinned(patience: float) -> Encoder:
    files = {file: _verified(file) for file in CHECKSUMS}
    missing = [file for file, content in files.items() if not content]
    if missing:
        damaged = any(hub.cached(DEFAULT, file, REVISION) for file in missing)
        hub.download(DEFAULT, missing, patience, REVISION, again=damaged)
        files |= {file: _verified(file) for file in missing}
    graph, tokenizer = files.values()
    if not graph or not tokenizer:
        raise hub.Unavailable("what the hub sent does not match the checksum")
    return Encoder(DEFAULT, _DIMENSIONS, graph, tokenizer, Settings())


def _verified(file: str) -> bytes | None:
    """Return a file of the default encoder, if the cache has it unchanged."""
    try:
        path = hub.cached(DEFAULT, file, REVISION)
        content = path.read_bytes() if path else b""
    except OSError:  # such as another user's cache
        return None
    return content if hashlib.sha256(content).hexdigest() == CHECKSUMS[file] else None


def _hub_folder(name: str) -> Path:
    """Return a folder of the cache with the model's settings and one copy of its weights."""
    config = hub.cached(name, "config.json") or hub.cached(name, "modules.json")
    exportable = config is not None and has_weights(config.parent)
    # The weights are downloaded last, so a folder that has them has everything.
    if config and (find_graph(config.parent) or (exportable and can_export())):
        return config.parent
    try:
        folder = hub.download(name, _CONFIGS, PATIENTLY, first_of=GRAPHS)
    except hub.Unavailable:
        if exportable:
            raise missing_extra(name) from None
        raise
    if find_graph(folder):
        return folder
    if not can_export():
        raise missing_extra(name)
    return hub.download(name, _CONFIGS, PATIENTLY, first_of=_WEIGHTS)


def stamp(name_or_folder: str | None) -> object:
    """Return what changes when the encoder does: for the default, whether it is in the cache."""
    if name_or_folder is None:
        return all(hub.cached(DEFAULT, file, REVISION) for file in CHECKSUMS)
    files = sorted(Path(name_or_folder).expanduser().rglob("*"))
    return [(file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
