"""Bringing what earlier releases stored up to the current format, as it is read."""

from typing import Any

import numpy as np

from taxotext.array_file import Stored
from taxotext.linear.weights import HINGE

# Format 1 kept these by position.
_FORMAT_1_SIGNALS = [
    *("path", "margin", "squared margin", "least margin", "log centroid", "log path centroids"),
    *("name", "log nearest document", "nearest document"),
    *("depth", "log documents", "1 / documents", "log parent's documents"),
]


def migrate(stored: Stored) -> None:
    """Change the metadata and the arrays to those of the current format, in place."""
    for version, step in enumerate((_from_format_1, _from_format_2), 1):
        if stored.version <= version:
            step(stored.metadata, stored.arrays)


def _from_format_1(metadata: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Name the scorers and signals, and split the conventions by concern, in place."""
    style = metadata.pop("conventions")
    metadata["columns"] = {key: style.pop(key) for key in ("text", "label")}
    metadata["types"] = {key: style.pop(key) for key in ("shape", "kind", "n_columns")}
    metadata |= {"style": style, "scorers": ["linear"], "rankers": [], "descriptions": []}
    metadata["at_least_one"] = False
    if "combiner" in arrays:
        arrays |= {"ranker.0": arrays.pop("combiner"), "places": np.zeros(0, np.uint8)}
        metadata["scorers"] += ["centroids", "names", "examples", "sizes"]
        ranker = {"proposers": ["linear", "centroids"], "signals": _FORMAT_1_SIGNALS}
        metadata["rankers"] = [
            ranker | {"floors": {}, "least_extra": 0.0, "sure": 1.0, "cutoffs": {}}
        ]


def _from_format_2(metadata: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Rename the gate and what is the encoder's, and record `adaptive`'s choices, in place."""
    scoring = arrays["weights.scoring"].reshape(-1, 3)
    is_bayes = (scoring[:, 1] != HINGE) & (metadata["settings"].get("learner") == "adaptive")
    arrays["weights.scoring"] = np.column_stack([scoring, is_bayes]).ravel()
    for name in [name for name in arrays if name.startswith("meaning.")]:
        arrays[name.replace("meaning.", "embeddings.")] = arrays.pop(name)
    arrays |= {
        "embeddings.boilerplate": np.zeros(0, np.uint64),
        "embeddings.windows": np.array([1]),
    }
    for ranker in metadata["rankers"]:
        ranker["gate"], floors = ranker.pop("sure"), ranker["floors"]
        ranker["signals"] = [name.replace("meaning ", "embedding ") for name in ranker["signals"]]
        ranker["floors"] = {name.replace("meaning ", "embedding "): floors[name] for name in floors}
