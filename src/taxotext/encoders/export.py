"""Exporting a sentence-transformers model to ONNX, with the extra `taxotext[transformers]`."""

import io
import json
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from taxotext.encoders.encoder import Encoder
from taxotext.encoders.settings import Settings
from taxotext.errors import InputError, first_line

_PROBES = ("Short", "A longer text, to show that the export did not fix the number of tokens.")
_LEAST_COSINE = 0.9999
_GPU_BATCH = 128


def can_export() -> bool:
    return find_spec("sentence_transformers") is not None


def require_extra(who: str) -> None:
    """Raise an InputError unless the extra is installed. `who` needs it, and begins the message."""
    if not can_export():
        raise InputError(
            f"{who} needs PyTorch. In taxotext's folder, run: pip install '.[transformers]'"
        )


def require_export(name: str) -> None:
    require_extra(f"The encoder {name} has no ONNX file that taxotext can run, so it")


def traced(network: Any, longest: int) -> bytes:
    """Return the graph of a PyTorch module that takes one text's ids, `longest` at most."""
    import torch

    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (torch.ones((1, min(longest, 24)), dtype=torch.int64),),
            graph,
            input_names=["input_ids"],
            dynamic_axes={"input_ids": {1: "tokens"}},
            opset_version=17,
            dynamo=False,  # the newer exporter records this machine's paths in the graph
        )
    return graph.getvalue()


def export(name: str, folder: Path, settings: Settings) -> Encoder:
    """Return the whole model as one graph, which was seen to give the model's own vectors."""
    _refuse_foreign_code(name, folder)
    require_export(name)
    import torch
    from sentence_transformers import SentenceTransformer

    try:
        with warnings.catch_warnings(action="ignore"):  # the tracer's doubts: the probes decide
            model = SentenceTransformer(
                str(folder), device="cpu", trust_remote_code=False, local_files_only=True
            )
            model.float().eval()
            longest = int(min(model.max_seq_length or settings.max_tokens, settings.max_tokens))
            settings = replace(settings, max_tokens=longest)
            expected = model.encode(_PROBES, prompt=settings.prefix, normalize_embeddings=True)
            tokenizer, network = _parts(model, settings.prefix)
            graph = traced(network, longest)
    except Exception as error:  # a model can fail in as many ways as PyTorch can
        raise InputError(
            f"The encoder {name} could not be exported to ONNX: {first_line(error)}. "
            "Use another: it must be under 2 GB, and need no code of its own."
        ) from error
    gpu = torch.accelerator.current_accelerator(check_available=True)
    encoder = (TorchEncoder if gpu else Encoder).tried(name, graph, tokenizer, settings)
    if (encoder.encode(_PROBES) * expected).sum(axis=1).min() < _LEAST_COSINE:
        raise InputError(f"The encoder {name} gives other vectors in ONNX. Use another.")
    if isinstance(encoder, TorchEncoder):
        encoder.network = network.to(gpu)
    return encoder


class TorchEncoder(Encoder):
    """Encodes with `network` on its device. A saved or pickled copy is a plain `Encoder`."""

    network: Any = None

    def encode(
        self,
        texts: Sequence[str],
        threads: int = 1,
        progress: Callable[[int], None] = lambda count: None,
    ) -> np.ndarray:
        if self.network is None or len(texts) < _GPU_BATCH:
            return super().encode(texts, threads, progress)
        import torch

        device = next(self.network.parameters()).device
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        by_length = defaultdict(list)  # so that no text is padded
        for row, text in enumerate(texts):
            ids = np.array(self.tokens(text), np.int32)
            by_length[len(ids)].append((row, ids))
        progress(len(by_length.pop(0, ())))
        for group in by_length.values():
            for first in range(0, len(group), _GPU_BATCH):
                rows, batch = zip(*group[first : first + _GPU_BATCH], strict=True)
                with torch.inference_mode():
                    pooled = self.network(torch.from_numpy(np.stack(batch)).long().to(device))
                    vectors[list(rows)] = torch.nn.functional.normalize(pooled).cpu().numpy()
                progress(len(rows))
        return vectors


def _parts(model: Any, prefix: str) -> tuple[bytes, Any]:
    """Return the tokenizer's JSON, and a module from ids (texts, tokens) to (texts, dimensions)."""
    import torch

    static = type(model[0]).__name__ == "StaticEmbedding"
    tokenizer = model.tokenizer if static else model.tokenizer.backend_tokenizer
    definition = json.loads(tokenizer.to_str())
    if static:
        definition["post_processor"] = None  # such models take no special tokens
    # For poolings that leave the prefix out. Its last token only marks the end of the text.
    prompt = (
        {"prompt_length": len(model.tokenizer(prefix).input_ids) - 1}
        if (prefix and not static)
        else {}
    )

    class Network(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.steps = torch.nn.ModuleList(model)

        def forward(self, ids: Any) -> Any:
            features = {"input_ids": ids, "attention_mask": torch.ones_like(ids), **prompt}
            if static:
                features["sentence_embedding"] = self.steps[0].embedding.weight[ids].mean(dim=1)
            for step in self.steps[static:]:
                features = step(features)
            return features["sentence_embedding"]

    return json.dumps(definition).encode(), Network().eval()


def _refuse_foreign_code(name: str, folder: Path) -> None:
    """sentence-transformers may trust a local folder, and import any class that it names."""

    def check(entry: dict[str, Any]) -> dict[str, Any]:
        routes = entry["types"].values() if isinstance(entry.get("types"), dict) else ()
        for path in (entry.get("type"), entry.get("activation_function"), *routes):
            known = ("sentence_transformers.", "torch.nn.")
            if isinstance(path, str) and "." in path and not path.startswith(known):
                raise InputError(
                    f"The encoder {name} needs code of its own ({path!r}), "
                    "which taxotext never runs. Use another."
                )
        return entry

    for file in [*folder.glob("**/modules.json"), *folder.glob("**/*config.json")]:
        try:
            json.loads(file.read_bytes().decode(errors="replace"), object_hook=check)
        except json.JSONDecodeError:
            raise InputError(f"{file} is not valid JSON. Get a new copy of {name}.") from None
