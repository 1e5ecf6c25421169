"""What the ranker believes before it has seen any validation.

`python benchmarks/refit.py` rewrites the weights, from samples of training files: docs/methods.md
has the method. A signal that is not listed starts at 0.
"""

from typing import NamedTuple


class Prior(NamedTuple):
    own: dict[str, float]  # of a candidate's signals. No data can make one of these negative
    shared: dict[str, float]  # of their maxima, in the logit of "none of the candidates"
    constant: float
    # The signals that tell a familiar text, each with its floor until validation says otherwise.
    floors: dict[str, float]


WORDS = Prior(
    own={
        "path": 0.13,
        "least margin": 1.5,
        "log centroid": 0.06,
        "log path centroids": 1.5,
        "name": 2.97,
    },
    shared={"least margin": -0.42, "log path centroids": 1.47, "known share": -1.75},
    constant=-0.73,
    floors={"centroid": 0.1, "known share": 0.3},
)

PARTS = Prior(
    own={
        "path": 0.15,
        "least margin": 0.62,
        "log centroid": 0.0,
        "log path centroids": 0.2,
        "name": 1.76,
        "parts centroid": 6.91,
        "log parts centroid": 0.0,
        "parts seen": 1.32,
    },
    shared={
        "least margin": -1.63,
        "log path centroids": 0.25,
        "known share": -0.79,
        "parts centroid": 1.38,
        "log parts centroid": 0.49,
        "parts seen": -0.98,
    },
    constant=1.0,
    floors={"parts centroid": 0.1},
)

# With the encoder's scorer. Its samples include taxonomies with no rows at all.
ENCODER = Prior(
    own={
        "path": 0.14,
        "least margin": 0.07,
        "log centroid": 0.0,
        "log path centroids": 0.25,
        "embedding softmax": 0.34,
        "embedding whitened centroid": 0.0,
        "embedding whitened text": 3.57,
        "embedding centroid": 4.46,
        "embedding text": 1.55,
    },
    shared={
        "least margin": -0.92,
        "log path centroids": 0.26,
        "embedding softmax": -0.98,
        "embedding whitened centroid": 2.23,
        "embedding whitened text": 0.68,
        "embedding centroid": 2.8,
        "embedding text": 0.15,
        "embedding name": 1.09,
    },
    constant=-4.26,
    floors={"embedding centroid": 0.35},
)

# A fine-tuned encoder draws every text towards some leaf, so its cosines must be held to more.
TUNED_FLOORS = {"embedding centroid": 0.45, "embedding whitened centroid": 0.4}

# The same three after self-training, whose pseudo-labels make every signal look surer than it is.
POOL_WORDS = Prior(
    own={
        "path": 0.17,
        "least margin": 0.86,
        "log centroid": 0.0,
        "log path centroids": 1.17,
        "name": 1.26,
    },
    shared={"least margin": -0.03, "log path centroids": 1.14, "known share": -0.84},
    constant=-1.02,
    floors={"centroid": 0.1, "known share": 0.3},
)

POOL_PARTS = Prior(
    own={
        "path": 0.07,
        "least margin": 0.54,
        "log centroid": 0.0,
        "log path centroids": 1.44,
        "name": 2.03,
        "parts centroid": 0.45,
        "log parts centroid": 0.29,
        "parts seen": 2.05,
    },
    shared={
        "least margin": -0.95,
        "log path centroids": 0.84,
        "known share": -0.12,
        "parts centroid": 0.32,
        "log parts centroid": 0.96,
        "parts seen": 0.01,
    },
    constant=-1.04,
    floors={"parts centroid": 0.1},
)

POOL_ENCODER = Prior(
    own={
        "path": 0.0,
        "least margin": 0.0,
        "log centroid": 0.0,
        "log path centroids": 0.97,
        "embedding softmax": 0.1,
        "embedding whitened centroid": 2.88,
        "embedding whitened text": 0.72,
        "embedding centroid": 4.17,
        "embedding text": 1.67,
    },
    shared={
        "least margin": -0.25,
        "log path centroids": 1.02,
        "embedding softmax": -1.06,
        "embedding whitened centroid": 0.25,
        "embedding whitened text": -0.83,
        "embedding centroid": 2.03,
        "embedding text": 0.58,
        "embedding name": 1.15,
    },
    constant=-1.27,
    floors={"embedding centroid": 0.35},
)


def with_windows(prior: Prior) -> Prior:
    """Return the encoder's prior, with each weight shared between the first window and all."""

    def halved(weights: dict[str, float]) -> dict[str, float]:
        half = {name: weight / 2 for name, weight in weights.items() if "embedding" in name}
        return weights | half | {k.replace("embedding", "windows"): v for k, v in half.items()}

    floors = {"windows centroid": prior.floors["embedding centroid"]}
    return Prior(halved(prior.own), halved(prior.shared), prior.constant, floors)
