"""Finding an encoder: a pinned one, one on the hub, or one in a folder."""

import re
from pathlib import Path

from taxotext.encoders import hub
from taxotext.encoders.encoder import Carried, Encoder
from taxotext.encoders.export import can_export, require_export
from taxotext.encoders.folder import GRAPHS, find_graph, has_weights, read_folder
from taxotext.encoders.pinned import ENGLISH, PINNED, TUNABLE, Pinned
from taxotext.errors import InputError
from taxotext.files import PathLike

# Seconds to wait for a silent hub: few where training can do without the encoder.
BRIEFLY, PATIENTLY = 4, 30

_HUB_NAME = re.compile(r"\w([\w.-]*\w)?/\w([\w.-]*\w)?", re.ASCII)
_CONFIGS = ("*.json", "vocab.txt", "merges.txt", "*.model")
_WEIGHTS = ("*.safetensors", "*pytorch_model.bin")


def if_available(pinned: Pinned) -> Encoder | None:
    """Return a pinned encoder, downloaded if it is not cached, or None if it cannot be had."""
    try:
        return pinned.open(BRIEFLY)
    except hub.Unavailable:
        return None


def open_encoder(name_or_folder: PathLike) -> Encoder:
    """Return `english` or `multilingual`, the encoder in a folder, or one by its hub name."""
    if isinstance(name_or_folder, Carried):
        return name_or_folder.encoder
    name, folder = str(name_or_folder), Path(name_or_folder).expanduser()
    pinned = PINNED.get(name.lower()) or {each.name: each for each in PINNED.values()}.get(name)
    if name and not pinned and folder.is_dir():
        # Its path would tell whoever gets the model file about this machine.
        return read_folder(folder.resolve().name, folder)
    if not pinned and (not _HUB_NAME.fullmatch(name) or "--" in name or ".." in name):
        raise InputError(
            f"The encoder {name!r} is neither a folder nor a name on the Hugging Face hub. Give "
            f"english, multilingual, a folder, or a name with its owner, such as {ENGLISH.name}. "
            "When training again like a fine-tuned model, give its folder again."
        )
    try:
        return pinned.open(PATIENTLY) if pinned else read_folder(name, _hub_folder(name))
    except hub.Unavailable as error:
        raise InputError(
            f"The encoder {name} is not on this machine, and could not be downloaded: {error}. "
            "Check the name and try again online, give a folder that holds it, "
            "or use --encoder none."
        ) from None


def weights_folder(wanted: str, encoder: Encoder) -> Path:
    """Return the folder with the weights in full precision of `encoder`, opened as `wanted`."""
    name, folder = encoder.name, Path(wanted).expanduser()
    try:
        if pinned := TUNABLE.get(name):
            return pinned.fetch(list(pinned.checksums), PATIENTLY)[0].parent
        if isinstance(wanted, Carried) and not _HUB_NAME.fullmatch(name):
            raise InputError(f"Fine-tuning needs the encoder's folder, {name}. Name it again.")
        if not folder.is_dir():
            config = hub.cached(name, "config.json")
            has_all = config and has_weights(config.parent)
            folder = (
                config.parent
                if config and has_all
                else hub.download(name, _CONFIGS, PATIENTLY, first_of=_WEIGHTS)
            )
    except hub.Unavailable as error:
        raise InputError(
            f"Fine-tuning needs the full weights of {name}, which could not be downloaded: "
            f"{error}. Try again online, or give a folder that holds them."
        ) from None
    if not has_weights(folder):
        raise InputError(
            f"The encoder {name} has only an ONNX file, which cannot be fine-tuned. "
            "Give the model that it was made from."
        )
    return folder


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
            require_export(name)
        raise
    if find_graph(folder):
        return folder
    require_export(name)
    return hub.download(name, _CONFIGS, PATIENTLY, first_of=_WEIGHTS)


def stamp(name_or_folder: str | None) -> object:
    """Return what changes when the encoder does: for None, which pinned ones are cached."""
    if name_or_folder is None:
        return [each.is_cached for each in PINNED.values()]
    files = sorted(Path(name_or_folder).expanduser().rglob("*"))
    return [(file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]
