"""The default recipe on real data: its accuracy, and that each of its parts earns its place."""

from functools import cache

import pytest
from ablations import ablations
from real import scores_on

from taxotext.recipes import Recipe

pytestmark = pytest.mark.xdist_group("auto")
WORDS = Recipe.resolve(given={"encoder": "none"})

# Where each part shows, and the least that it adds there.
GAINS = {
    "word pairs": ("pydocs", "micro_f1", 0.002),
    "term weights": ("uscode", "micro_f1", 0.004),
    "hard negatives": ("lshtc1-pages", "micro_f1", 0.004),
    "the shortlist": ("lshtc1-pages", "micro_f1", 0.02),
    "centroid signals": ("reuters21578", "macro_f1", 0.002),
    "category texts": ("reuters21578", "macro_f1", 0.005),
    "sizes and depth": ("lshtc1-pages", "micro_f1", 0.004),
    "size weights": ("lshtc1-pages", "micro_f1", 0.01),
}


@cache
def default(name):
    return scores_on(name, WORDS)


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("reuters21578", {"micro_f1": 0.9, "macro_f1": 0.65}),
        ("lshtc1-pages", {"accuracy": 0.4}),
        ("uscode", {"accuracy": 0.56}),
    ],
)
def test_accuracy_floors(name, floors):
    for measure, floor in floors.items():
        assert default(name)[measure] >= floor


@pytest.mark.parametrize("part", ablations(WORDS))
def test_the_default_is_worse_without(part):
    name, measure, gain = GAINS[part]
    without = scores_on(name, ablations(WORDS)[part])
    assert default(name)[measure] >= without[measure] + gain
