"""A text's embedding, beside those of each leaf's examples and its own texts."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy import sparse

from taxotext._kernels.csr import CSR, check_finite, check_range
from taxotext._kernels.dense import Panels, paired_dots, unit
from taxotext.array_file import Stored
from taxotext.dataset import Documents
from taxotext.encoders.encoder import Encoder, Known
from taxotext.errors import InputError
from taxotext.features.batch import Batch
from taxotext.features.embeddings import NAME, embed
from taxotext.features.windows import MOST_WINDOWS, Windows
from taxotext.recipes import BY_VALIDATION, ENCODER, LEFT_OUT, Recipe
from taxotext.scorers.base import (
    Candidates,
    Prepare,
    Prepared,
    Progress,
    Proposal,
    Request,
    Scorer,
    Shape,
    TrainingSet,
    Unusable,
)
from taxotext.scorers.softmax import fit_softmax, whitening
from taxotext.task import Role, Task
from taxotext.taxonomy import Taxonomy
from taxotext.threads import spans, thread_map

# Each is a dot product with one vector of the leaf's. The first three are of whitened vectors.
_PRODUCTS = (
    "embedding softmax",  # less the normaliser: a log probability
    "embedding whitened centroid",
    "embedding whitened text",
    "embedding centroid",
    "embedding text",  # the mean of the name, the path and the description
    "embedding name",
)
_WHITENED = 3
_PROPOSED = 64  # at most
_NO_ENCODER = (
    "The encoder is not in the cache and could not be downloaded, so the model uses words alone. "
    "Run `python -m taxotext.encoders {}` once with a network."
)


class _Read(NamedTuple):
    """What both `propose` and `score` need of a batch."""

    whitened: np.ndarray  # shape (n_documents, d)
    best: np.ndarray  # places among the leaves, shape (n_documents, at most _PROPOSED)
    normaliser: np.ndarray  # shape (n_documents,)


@dataclass(frozen=True)
class EncoderScorer(Scorer):
    """Where the training texts are long it reads their first window, and otherwise all."""

    name: ClassVar = ENCODER
    prefix: ClassVar = "embeddings"  # of its arrays
    signals: ClassVar[tuple[str, ...]] = _PRODUCTS

    encoder: Encoder
    windows: Windows
    n_nodes: int
    leaves: np.ndarray  # those that have an example or a text
    mean: np.ndarray  # shape (d,)
    whitener: np.ndarray  # shape (d, d)
    rounded: np.ndarray  # the leaves' vectors in int8, shape (n_signals, n_leaves, d)
    scales: np.ndarray  # shape (n_signals, n_leaves)

    @classmethod
    def preparation(cls, documents: Documents, task: Task, recipe: Recipe) -> Prepare:
        wanted = recipe.values[ENCODER]
        if not isinstance(documents, list):
            if wanted.lower() == BY_VALIDATION:
                raise Unusable
            raise InputError(
                "An encoder reads text, and these are numbered features. Leave it out."
            )
        windows = Windows.fit(texts := _examples(documents, task))
        encoder = encoder_for(
            wanted, _with_to_come(texts, task), task.taxonomy, logging.getLogger("taxotext")
        )
        return partial(
            embedded, encoder, replace(windows, most=1) if windows.are_long(texts) else windows
        )

    @classmethod
    def fit(cls, data: TrainingSet) -> Self:
        task, shared = data.task, data.shared[cls.name]
        encoder, windows, categories, passages, *_ = shared
        rows = np.flatnonzero(task.roles != Role.CATEGORY_TEXT)
        leaves = np.flatnonzero(task.tree.is_leaf & (task.counts > 0))
        views = categories[task.category[leaves]]
        texts = unit(views.sum(axis=1))
        described = np.flatnonzero(texts.any(axis=1))
        # A leaf's own text is one more example of it, and so is each passage of its description.
        used, places = shared.passages_of(task.category[leaves])
        vectors = np.vstack([data.batch.prepared[cls.name][rows], texts[described], passages[used]])
        identity = sparse.eye_array(len(leaves), dtype=bool, format="csr")
        own = identity[np.append(described, places)]
        labels = sparse.vstack([task.labels[rows][:, leaves], own], format="csr")
        sample_weight = np.ones(len(vectors), np.float32)
        members, mean = labels.T.astype(np.float32).tocsr(), vectors.mean(axis=0)
        if task.sample_weight is not None:  # not in the mean, where a heavy row would cancel itself
            sample_weight[: len(rows)] = task.sample_weight[rows]
            members.data *= sample_weight[members.indices]
        plain_centroids, whitener = (
            unit(members @ vectors),
            whitening(vectors, labels, sample_weight),
        )
        panels = Panels.of(whitener)

        def whiten(cut: tuple[int, int]) -> None:  # in place: these are the largest array here
            vectors[slice(*cut)] = _whitened(vectors[slice(*cut)], mean, panels)

        list(thread_map(whiten, spans(len(vectors), data.threads, 256, 4096), data.threads))
        centroids = unit(members @ vectors)
        weights = fit_softmax(vectors, labels, centroids, sample_weight, data.threads)
        tables = [weights, centroids, _whitened(texts, mean, panels)]
        stacked = np.stack([*tables, plain_centroids, texts, views[:, NAME]])
        scales = np.abs(stacked).max(axis=2).clip(1e-12) / np.float32(127)
        rounded = np.rint(stacked / scales[..., None]).astype(np.int8)
        nodes = leaves.astype(np.int32)
        return cls(encoder, windows, task.tree.size, nodes, mean, whitener, rounded, scales)

    @cached_property
    def _unpacked(self) -> tuple[np.ndarray, np.ndarray, Panels, Panels]:
        """The vectors in float32 with a last row of zeros, each node's row, and both matrices."""
        tables = np.pad(self.rounded * self.scales[..., None], ((0, 0), (0, 1), (0, 0)))
        rows = np.full(self.n_nodes, len(self.leaves))
        rows[self.leaves] = np.arange(len(self.leaves))
        return tables, rows, Panels.of(self.whitener), Panels.of(tables[0, :-1])

    def embeddings(
        self, batch: Batch, threads: int = 1, progress: Progress = lambda share: None
    ) -> np.ndarray:
        """Return a vector for each text, which the batch then keeps."""
        given = batch.encoded, threads, progress
        return batch.rows(self.name, lambda texts: self.windows.encode(self.encoder, texts, *given))

    def _read(self, batch: Batch) -> _Read:
        if (found := batch.memo.get(id(self))) is None:
            *_, whitener, weights = self._unpacked
            whitened = _whitened(self.embeddings(batch), self.mean, whitener)
            found = batch.memo[id(self)] = _Read(whitened, *weights.largest(whitened, _PROPOSED))
        return found

    def propose(self, batch: Batch, request: Request) -> Proposal:
        """Return the softmax's best leaves."""
        count, part, _, wider, _ = request
        if part is None:
            best = self.leaves[self._read(batch).best]
        else:
            if id(self) not in part.memo:
                places = np.flatnonzero(part.allowed[self.leaves])
                part.memo[id(self)] = self.leaves[places], Panels.of(self._unpacked[0][0, places])
            leaves, weights = part.memo[id(self)]
            best = leaves[weights.largest(self._read(batch).whitened, _PROPOSED)[0]]

        def first(count: int) -> CSR:
            some = best[:, :count]
            return CSR.of(
                np.arange(len(some) + 1) * some.shape[1], some.ravel(), np.ones(some.size)
            )

        return Proposal(first(count), first(wider) if wider else None)

    def score(self, batch: Batch, candidates: Candidates) -> dict[str, np.ndarray]:
        (tables, rows, *_), (whitened, _, normaliser) = self._unpacked, self._read(batch)
        documents, rows = candidates.documents, rows[candidates.nodes]
        vectors = whitened, self.embeddings(batch)
        found = [
            paired_dots(vectors[at >= _WHITENED], documents, table, rows)
            for at, table in enumerate(tables)
        ]
        found[0] = (found[0] - normaliser[documents]).clip(-15, 0)
        return self.named(found)

    def arrays(self) -> dict[str, np.ndarray]:
        names = "leaves", "mean", "whitener", "rounded", "scales"
        own = {name: getattr(self, name) for name in names}
        own |= {"boilerplate": self.windows.boilerplate, "windows": np.array([self.windows.most])}
        return self.encoder.arrays() | {f"{self.prefix}.{name}": own[name] for name in own}

    @classmethod
    def read(cls, stored: Stored, shape: Shape) -> Self:
        encoder, leaves = Encoder.read(stored), stored.array(f"{cls.prefix}.leaves", np.int32)
        check_range(leaves, shape.tree.size, "leaves")
        if not len(leaves) or not shape.tree.is_leaf[leaves].all():
            raise InputError("Its encoder's leaves do not fit its tree.")
        if not shape.reads_text:
            raise InputError("It has an encoder, and reads no text.")

        def array(name: str, kind: type, *sizes: int) -> np.ndarray:
            found = stored.array(f"{cls.prefix}.{name}", kind, length=int(np.prod(sizes)))
            check_finite(found, name)
            return found.reshape(sizes)

        depth, tables = encoder.dimensions, (len(_PRODUCTS), len(leaves))
        most = int(array("windows", np.int64, 1).clip(1, MOST_WINDOWS)[0])
        return cls(
            encoder,
            Windows(stored.array(f"{cls.prefix}.boilerplate", np.uint64), most),
            shape.tree.size,
            leaves,
            array("mean", np.float32, depth),
            array("whitener", np.float32, depth, depth),
            array("rounded", np.int8, *tables, depth),
            array("scales", np.float32, *tables),
        )


@dataclass(frozen=True)
class WindowsScorer(EncoderScorer):
    """The same for the mean of a text's windows, where the training texts are long."""

    name: ClassVar = "windows"
    prefix: ClassVar = "windows"
    signals: ClassVar = tuple(name.replace("embedding", "windows") for name in _PRODUCTS)

    @classmethod
    def preparation(cls, documents: Documents, task: Task, recipe: Recipe) -> Prepare:
        if not isinstance(documents, list) or recipe.values[ENCODER].lower() == LEFT_OUT:
            raise Unusable
        windows = Windows.fit(texts := _examples(documents, task))
        if not windows.are_long(texts):
            raise Unusable
        encoder = encoder_for(recipe.values[ENCODER], _with_to_come(texts, task), task.taxonomy)
        return partial(embedded, encoder, windows)


def _examples(documents: Documents, task: Task) -> list[str]:
    assert isinstance(documents, list)
    return list(compress(documents, (task.roles != Role.CATEGORY_TEXT).tolist()))


def _with_to_come(texts: list[str], task: Task) -> list[str]:
    """Return a pool's texts, if any, with at most as many of the training set's."""
    return (
        [*task.to_come, *texts[:: len(texts) // len(task.to_come) + 1]] if task.to_come else texts
    )


def encoder_for(
    wanted: str, texts: list[str], taxonomy: Taxonomy, log: logging.Logger | None = None
) -> Encoder:
    """Return the `wanted` encoder or, for `auto`, the one that suits. May raise `Unusable`."""
    from taxotext.encoders import hub, sources
    from taxotext.encoders.choice import choose_encoder
    from taxotext.encoders.pinned import PINNED

    if wanted.lower() != BY_VALIDATION:
        return sources.open_encoder(wanted)
    name: str | None = "english"
    try:
        name, reason = choose_encoder(texts, list(map(taxonomy.title, range(1, taxonomy.size))))
        if log:
            log.info(f"Chose {f'the {name}' if name else 'no'} encoder, since {reason}.")
        if name:
            return PINNED[name].open(sources.BRIEFLY)
    except hub.Unavailable:
        if log:
            log.warning(_NO_ENCODER.format(name))
    raise Unusable


def embedded(
    encoder: Encoder,
    windows: Windows,
    documents: Documents,
    task: Task,
    known: Known,
    threads: int,
    progress: Progress,
) -> Prepared:
    """Return the documents' embeddings, and those of the categories that can be answers."""
    # A category's own text is encoded in pieces, so its row stays empty.
    assert isinstance(documents, list)
    roles = task.roles.tolist()
    texts = ["" if r == Role.CATEGORY_TEXT else t for t, r in zip(documents, roles, strict=True)]
    answers = np.union1d(np.flatnonzero(task.taxonomy.is_leaf), task.category[task.labels.indices])
    found = embed(encoder, windows, texts, task.taxonomy, answers, known, threads, progress)
    return Prepared(encoder.name, *found)


def _whitened(vectors: np.ndarray, mean: np.ndarray, whitener: Panels) -> np.ndarray:
    """Return `vectors` centred, whitened and of length 1. A blank text's zeros stay zeros."""
    return unit(whitener.multiply(vectors - mean * vectors.any(axis=1, keepdims=True)))
