"""The papers' own figures. They are shown only as references, beside the papers' own data sets."""

import csv
from functools import cache
from pathlib import Path

MEASURES = [
    f"{mean}_{name}" for mean in ("micro", "macro") for name in ("precision", "recall", "f1")
]
REUTERS, RCV1, DMOZ = "reuters21578", "rcv1", "dmoz2011"

# By study: the paper's name, and its own data sets.
PAPERS = {
    "policies": ("Fagni and Sebastiani (2010)", (REUTERS, RCV1)),
    "tradeoff": ("Babbar et al. (2012)", (DMOZ,)),
}

# Fagni and Sebastiani (2010): Table 4, and the section "Efficiency".
AVERAGES = {
    "all": (0.811, 0.738, 0.766, 0.695, 0.347, 0.397),
    "siblings": (0.802, 0.714, 0.754, 0.700, 0.373, 0.412),
    "best-global": (0.806, 0.706, 0.751, 0.746, 0.347, 0.392),
    "best-local": (0.823, 0.700, 0.754, 0.752, 0.345, 0.393),
}
NEGATIVES = {
    (REUTERS, "all"): 7583.6,
    (REUTERS, "siblings"): 2435.7,
    (RCV1, "all"): 22419.3,
    (RCV1, "siblings"): 4383.8,
}

# Babbar et al. (2012): Table 1, and Table 2's accuracy in %, hours, and seconds a test document.
PROPERTIES = {
    "training documents": 394_756,
    "features": 594_158,
    "target classes": 27_875,
    "nodes": 35_449,
    "depth, with the root": 6,
    "multi-class classifiers": 7_574,
    "classifiers at the deepest level": 5_055,
}
TRADEOFF = {
    "liblinear": (35.6, 35, 20),
    "liblinear-adaptive-60": (35.2, 22, 12),
    "liblinear-adaptive-30": (34.7, 12, 5),
    "liblinear-nb-last-level": (32.4, 14, 4),
    "nb": (22.2, 0.25, 0.5),
}


@cache
def cells() -> dict[tuple[str, str, str], tuple[float, ...]]:
    """Return Fagni and Sebastiani's Tables 2 and 3, keyed by (data set, learner, policy)."""
    with Path(__file__).with_name("published.csv").open() as file:
        return {
            (row["dataset"], row["learner"], row["policy"]): tuple(
                float(row[key]) for key in MEASURES
            )
            for row in csv.DictReader(file)
        }
