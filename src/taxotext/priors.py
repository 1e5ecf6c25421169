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
        "log centroid": 0.07,
        "log path centroids": 1.48,
        "name": 3.05,
    },
    shared={"least margin": -0.44, "log path centroids": 1.46, "known share": -1.75},
    constant=-0.73,
    floors={"centroid": 0.1, "known share": 0.3},
)

# With the encoder's scorer. Its samples include taxonomies with no rows at all.
ENCODER = Prior(
    own={
        "path": 0.14,
        "least margin": 0.08,
        "log centroid": 0.0,
        "log path centroids": 0.25,
        "embedding softmax": 0.35,
        "embedding whitened centroid": 0.0,
        "embedding whitened text": 3.52,
        "embedding centroid": 4.23,
        "embedding text": 1.62,
    },
    shared={
        "least margin": -0.52,
        "log path centroids": 0.2,
        "embedding softmax": -0.99,
        "embedding whitened centroid": 1.89,
        "embedding whitened text": 0.92,
        "embedding centroid": 2.74,
        "embedding text": -0.2,
        "embedding name": 1.25,
    },
    constant=-4.01,
    floors={"embedding centroid": 0.35},
)
