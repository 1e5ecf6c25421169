"""The shapes of taxonomy and label that have broken other classifiers."""

import numpy as np
import pytest
from made_up import TOPICS, texts

from taxotext import HierarchicalClassifier, InputError, Taxonomy
from taxotext.recipes import RECIPES

WORDS = list(TOPICS.values())


@pytest.fixture(params=RECIPES)
def fit(request):
    def fit(labels, taxonomy=None):
        corpus = texts(20 * len(labels), topics=dict(zip(labels, WORDS, strict=False)), noise=0)
        return HierarchicalClassifier(taxonomy, learner=request.param).fit(*corpus)

    return fit


@pytest.mark.parametrize(
    "labels",
    [
        ["a > x > p", "b > x > q"],
        ["a", "b > x", "b > y"],
        ["a", "a > x", "b"],
        ["a > only > child", "b > x", "b > y"],
        ["alone"],
        ["NA", "None", "null > a/b", "null > c, d"],
        ["01.10", "007", "1.1", "7"],
    ],
)
def test_every_label_can_win_and_no_other(fit, labels):
    model = fit(labels)
    assert list(model.classes_) == sorted(labels)
    found = model.predict_top_k(WORDS[: len(labels)], k=1)
    assert [guesses[0][0] for guesses in found] == labels
    assert all(0.3 < guesses[0][1] <= 1 for guesses in found)


def test_a_category_without_documents_is_known_by_its_name_or_changes_nothing(fit):
    labels = ["a > x", "a > y", "b"]
    plain, wider = fit(labels), fit(labels, Taxonomy.from_paths([*labels, "a > empty", "c > d"]))
    if wider.model_.rankers:  # which knows the others by their names
        assert list(wider.predict([*WORDS[:3], "empty"])) == [*labels, "a > empty"]
        return
    assert list(wider.classes_) == labels
    np.testing.assert_allclose(wider.predict_proba(WORDS), plain.predict_proba(WORDS), atol=0.03)


def test_a_leaf_with_one_document_trains():
    model = HierarchicalClassifier().fit(WORDS[:3], ["a > x", "a > y", "b"])
    assert list(model.predict(WORDS[:3])) == ["a > x", "a > y", "b"]


def test_a_category_with_two_parents_is_one_category(fit):
    edges = [("top", "a"), ("top", "b"), ("a", "x"), ("a", "both"), ("b", "both"), ("b", "y")]
    model = fit(["x", "both", "y"], Taxonomy.from_edges(edges))
    assert list(model.predict(WORDS[:3])) == ["x", "both", "y"]
    assert sorted(label for label, _ in model.predict_top_k([WORDS[1]], 9)[0]) == ["both", "x", "y"]


def test_a_cycle_is_spelled_out():
    with pytest.raises(InputError, match=r"cycle: (\w) > \w > \w > \1"):
        Taxonomy.from_edges([("r", "a"), ("a", "b"), ("b", "c"), ("c", "a")])


def test_numbers_match_their_text():
    taxonomy = Taxonomy.from_edges([("0", "7"), ("0", "8")])
    model = HierarchicalClassifier(taxonomy).fit(WORDS[:2], [8, 7])
    assert model.predict(WORDS[:2]).tolist() == [8, 7]


def test_a_label_that_the_taxonomy_lacks_is_refused_with_the_nearest():
    model = HierarchicalClassifier(Taxonomy.from_paths(["Arts > Music", "Arts > Film"]))
    with pytest.raises(InputError, match=r"Document 1.*Arts > Musik.*'Music'"):
        model.fit(WORDS[:2], ["Arts > Film", "Arts > Musik"])


def test_spellings_are_one_category_shown_in_the_commonest():
    labels = ["Arts>Music", "Arts > Music ", "arts > music", "Sport"]
    assert list(HierarchicalClassifier().fit(WORDS[:4], labels).classes_) == [
        "Arts > Music",
        "Sport",
    ]


def test_limits_are_refused():
    with pytest.raises(InputError, match="limit is 100"):
        HierarchicalClassifier().fit(["a"], [">".join("a" * 101)])
    with pytest.raises(InputError, match="limit is 65,536"):
        HierarchicalClassifier(learner="flat").fit(["a"] * 70_000, list(range(70_000)))
    with pytest.raises(InputError, match="limit is 50,000,000"):
        HierarchicalClassifier().fit(["a" * 50_000_001], ["x"])
