"""Intermediate results of training, which the workflow's jobs work out ahead of `fit`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from taxotext.features.featurizer import Featurizer
from taxotext.features.vectors import Vectors
from taxotext.policies.negatives import Negatives
from taxotext.scorers.base import Prepared
from taxotext.training.shards import Shard


@dataclass(frozen=True)
class Cache:
    """`fit` works out whatever is missing here, so a cache never changes the model."""

    features: tuple[Featurizer, Vectors] | None = None
    groups: np.ndarray | None = None
    stages: Mapping[str, Prepared | None] | None = None  # the later stages that are worth trying
    negatives: Negatives | None = None
    shards: tuple[Shard, ...] = ()
    seconds: Mapping[str, float] = field(default_factory=dict)  # what the entries took, by name

    @classmethod
    def merged(cls, parts: Iterable[Cache]) -> Cache:
        """Return the entries of all the `parts`. Shards and seconds add up."""
        entries: dict = {}
        shards: tuple[Shard, ...] = ()
        seconds: dict[str, float] = {}
        for part in parts:
            entries |= {name: entry for name, entry in vars(part).items() if entry is not None}
            shards += part.shards
            seconds |= {name: seconds.get(name, 0) + spent for name, spent in part.seconds.items()}
        return replace(cls(**entries), shards=shards, seconds=seconds)


NO_CACHE = Cache()
