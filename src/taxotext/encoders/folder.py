"""Reading an encoder from a folder in the layout of sentence-transformers."""

import json
from pathlib import Path
from typing import Any

from taxotext.encoders.encoder import Encoder
from taxotext.encoders.export import export
from taxotext.encoders.settings import MAX_TOKENS, POOLINGS, Settings
from taxotext.errors import InputError

GRAPHS = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")

_PLAIN_MODULES = {"Transformer", "Pooling", "Normalize"}


def read_folder(name: str, folder: Path) -> Encoder:
    """Return the folder's encoder, exported from PyTorch if no ONNX file covers all of it."""
    try:
        graph, pooling = find_graph(folder), plain_pooling(folder)
        config = _json(folder / "sentence_bert_config.json")
        settings = Settings(
            pooling if graph and pooling else "graph",
            _prefix(folder),
            bool(config.get("do_lower_case")),
            max_tokens=min(config.get("max_seq_length") or _own_length(folder), MAX_TOKENS),
            truncate_dim=_json(folder / "config_sentence_transformers.json").get("truncate_dim")
            or 0,
        )
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"The settings of the encoder {name} are damaged: {error}. Get a new copy of it."
        ) from None
    if graph:
        tokenizer = (folder / "tokenizer.json").read_bytes()
        return Encoder.tried(name, graph.read_bytes(), tokenizer, settings)
    if not has_weights(folder):
        raise InputError(
            f"{name} is not an encoder that taxotext can run. It needs tokenizer.json and "
            "onnx/model.onnx, or the weights of a sentence-transformers model."
        )
    return export(name, folder, settings)


def find_graph(folder: Path) -> Path | None:
    """Return the ONNX file, if it and a pooling of ours make the whole model."""
    if not (folder / "tokenizer.json").is_file() or not plain_pooling(folder):
        return None
    return next((folder / file for file in GRAPHS if (folder / file).is_file()), None)


def has_weights(folder: Path) -> bool:
    """Return whether the folder has weights for PyTorch."""
    files = ("*.safetensors", "pytorch_model.bin")
    return any(any(folder.glob(place + file)) for place in ("", "0_*/") for file in files)


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError:
        raise InputError(f"{path} is not valid JSON") from None


def _own_length(folder: Path) -> int:
    """Return the most tokens that the tokenizer and the model both take."""
    files = {"tokenizer_config.json": "model_max_length", "config.json": "max_position_embeddings"}
    lengths = (_json(folder / file).get(key) or 0 for file, key in files.items())
    return int(min([MAX_TOKENS, *(length for length in lengths if length > 0)]))


def plain_pooling(folder: Path) -> str | None:
    """Return the name of the pooling, or None if the model does more than one of ours."""
    listed = _json(folder / "modules.json")
    try:
        modules = {module["type"].rpartition(".")[2]: module["path"] for module in listed}
    except LookupError, TypeError, AttributeError:
        raise InputError(f"{folder / 'modules.json'} is not a list of modules") from None
    if not set(modules) <= _PLAIN_MODULES:
        return None
    file = folder / modules.get("Pooling", "1_Pooling") / "config.json"
    if "Pooling" in modules and not file.is_file():
        raise InputError(f"{file}, which says how to pool, is missing")
    config = _json(file)
    modes = config.get("pooling_mode") or [
        key.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for key, chosen in config.items()
        if key.startswith("pooling_mode_") and chosen
    ]
    mode, *others = [modes] if isinstance(modes, str) else modes or ["mean"]
    skips_prefix = not config.get("include_prompt", True) and _prefix(folder)
    return mode if mode in POOLINGS and not others and not skips_prefix else None


def _prefix(folder: Path) -> str:
    """Return the model's prompt for classification, else its default one, else its query's."""
    config = _json(folder / "config_sentence_transformers.json")
    prompts = config.get("prompts") or {}
    names = ("classification", "Classification", config.get("default_prompt_name"), "query")
    return next((prompts[name] for name in names if prompts.get(name)), "")
