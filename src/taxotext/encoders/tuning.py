"""Fine-tuning an encoder's layers in PyTorch. Only the extra `transformers` can import this."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from scipy import sparse
from torch.nn.functional import cross_entropy, normalize

from taxotext.encoders.bert import bert_graph
from taxotext.encoders.encoder import Encoder
from taxotext.encoders.export import traced
from taxotext.encoders.folder import plain_pooling
from taxotext.encoders.settings import POOLINGS
from taxotext.errors import InputError, first_line

_BATCH, _SORTED_BATCHES = 32, 32  # so many batches are sorted by length together, to pad less
_RATE, _CLASS_RATE, _WARM_UP = 3e-4, 2e-3, 0.1
_FROZEN_SHARE = 1 / 3  # of the layers, from the bottom. They then cost a third as much
_DROPPED_TOKENS = 0.1
# Cosines are multiplied by this times the log of the number of classes. Under a larger factor the
# loss would soon vanish, and a class's texts would stop drawing together.
_SCALE, _LEAST_SCALE = 2.0, 5.0


class Examples(NamedTuple):
    tokens: Sequence[np.ndarray]  # each text's ids: at least one
    targets: sparse.csr_array  # each row's shares of its weight, shape (n_texts, n_classes)


class _Network(torch.nn.Module):
    """A transformer, from one text's ids to its tokens' vectors."""

    def __init__(self, transformer: Any) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(self, ids: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        mask = torch.ones_like(ids) if mask is None else mask
        return self.transformer(input_ids=ids, attention_mask=mask).last_hidden_state


class Tuner:
    """An encoder's network under a softmax of its cosines with a vector for each class.

    `folder` has the encoder's weights, and `centroids`, shape (n_classes, d), start the vectors.
    """

    def __init__(self, encoder: Encoder, folder: Path, centroids: np.ndarray) -> None:
        if not (pooling := plain_pooling(folder)):
            raise InputError(
                f"The encoder {encoder.name} is more than a transformer and a pooling, so it "
                "cannot be fine-tuned. Use another, such as english or multilingual."
            )
        self._untuned, self._pooling = encoder, pooling
        self._device = device()
        self._network = _Network(_load(encoder.name, folder)).eval().to(self._device)
        self._classes = torch.tensor(centroids, device=self._device, requires_grad=True)
        self._scale = max(_SCALE * np.log(len(centroids)), _LEAST_SCALE)

    def train(
        self,
        examples: Examples,
        rows: np.ndarray,
        random: np.random.Generator,
        progress: Callable[[int], None],
    ) -> None:
        """Train on the `rows` in about their order. `progress` is told how many each step took."""
        if not len(rows):
            return
        layers = [each for each in self._network.parameters() if each.requires_grad]
        groups = [{"params": layers, "lr": _RATE}, {"params": [self._classes], "lr": _CLASS_RATE}]
        optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        batches = _batches(rows, np.array([len(examples.tokens[row]) for row in rows]), random)

        def rate(step: int) -> float:
            done = (step + 0.5) / len(batches)
            return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))

        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, rate)
        for batch in batches:
            vectors = self._vectors([_thinned(examples.tokens[row], random) for row in batch])
            targets = torch.tensor(examples.targets[batch].toarray(), device=self._device)
            cross_entropy(self._scale * vectors @ normalize(self._classes).T, targets).backward()
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            progress(len(batch))

    def _vectors(self, texts: list[np.ndarray]) -> torch.Tensor:
        """Return the unit vectors of the texts' ids, shape (n_texts, d)."""
        lengths = list(map(len, texts))
        mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        ids = torch.zeros(mask.shape, dtype=torch.int64)
        ids[mask] = torch.from_numpy(np.concatenate(texts)).long()
        ids, mask = ids.to(self._device), mask.to(self._device)
        with torch.autocast(self._device.type, torch.bfloat16, _has_bfloat16(self._device)):
            states = self._network(ids, mask)
        pooled = [POOLINGS[self._pooling](each) for each in states[mask].float().split(lengths)]
        return normalize(torch.stack(pooled)[:, : self._untuned.dimensions])

    def encoder(self) -> Encoder:
        """Return the network as it now is, in int8, as an encoder that needs no PyTorch."""
        transformer, untuned = self._network.cpu().transformer, self._untuned
        config, weights = transformer.config, transformer.state_dict()
        if config.model_type == "bert" and config.hidden_act == "gelu":
            sizes = config.num_hidden_layers, config.num_attention_heads
            graph = bert_graph(lambda name: weights[name].numpy(), *sizes)
        else:
            with _reported(untuned.name):
                graph = _quantised(traced(self._network, untuned.settings.max_tokens))
        self._network.to(self._device)
        return untuned.with_graph(f"{untuned.name}, fine-tuned", graph, self._pooling)


def device() -> torch.device:
    """Return the GPU if there is one, and otherwise the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@contextmanager
def on_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _has_bfloat16(device: torch.device) -> bool:
    """Return whether the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def _reported(name: str) -> Iterator[None]:
    """Keep transformers from drawing over our progress, and make a failure one message."""
    had_bars = transformers.logging.is_progress_bar_enabled()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # a model can fail in as many ways as PyTorch can
        raise InputError(
            f"The encoder {name} cannot be fine-tuned: {first_line(error)}. Use another."
        ) from error
    finally:
        if had_bars:
            transformers.logging.enable_progress_bar()


def _load(name: str, folder: Path) -> Any:
    """Return the folder's transformer, with its embeddings and its lowest layers frozen."""
    with _reported(name):
        transformer = transformers.AutoModel.from_pretrained(
            folder,
            dtype=torch.float32,
            attn_implementation="eager",  # which is faster for texts this short
            trust_remote_code=False,
            local_files_only=True,
        )
        count = transformer.config.num_hidden_layers
        layers = next(
            each
            for each in transformer.modules()
            if isinstance(each, torch.nn.ModuleList) and len(each) == count
        )
    transformer.requires_grad_(False)
    layers[round(_FROZEN_SHARE * count) :].requires_grad_(True)
    return transformer


def _batches(rows: np.ndarray, lengths: np.ndarray, random: np.random.Generator) -> list[Any]:
    """Return `rows` in batches of like lengths, shuffled only among those sorted together."""
    batches: list[np.ndarray] = []
    for run in np.array_split(np.arange(len(rows)), -(-len(rows) // (_BATCH * _SORTED_BATCHES))):
        by_length = rows[run[np.argsort(lengths[run], kind="stable")]]
        cut = np.array_split(by_length, -(-len(run) // _BATCH))
        batches += [cut[at] for at in random.permutation(len(cut))]
    return batches


def _thinned(ids: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return `ids` less a few, so that no one word is learned by heart. The ends stay."""
    dropped = 1 + random.permutation(max(len(ids) - 2, 0))
    return np.delete(ids, dropped[: int(_DROPPED_TOKENS * len(dropped) + random.random())])


def _quantised(graph: bytes) -> bytes:
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        file = Path(folder, "model.onnx")
        quantize_dynamic(onnx.load_from_string(graph), file, per_channel=True, reduce_range=True)
        return file.read_bytes()
