import pickle

import numpy as np
import pandas as pd
import pytest
from made_up import texts
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from taxotext import HierarchicalClassifier, InputError, Taxonomy, load

TEXTS, LABELS = texts(noise=0)
SOME = [TEXTS[0], TEXTS[2]]


@parametrize_with_checks(
    [HierarchicalClassifier(), HierarchicalClassifier(learner="svm", weighting=None)],
    # They ask for 7 digits. The solver stops sooner, and idf counts a row once whatever its weight.
    expected_failed_checks=lambda estimator: {
        f"check_sample_weight_equivalence_on_{kind}_data": "see tests/library/test_weights.py"
        for kind in ("dense", "sparse")
    },
)
@pytest.mark.filterwarnings("ignore:The SVM did not converge")  # on blobs far from the origin
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("written", "options"),
    [
        (lambda label: label, {}),
        (lambda label: label.replace(" > ", "/"), {"level_separator": "/"}),
        (lambda label: label.replace(" > ", ">"), {}),
        (lambda label: 10 - LABELS.index(label), {}),
        (lambda label: float(LABELS.index(label)), {}),
        (lambda label: label == LABELS[0], {}),
        (lambda label: [label], {}),
        (lambda label: [tuple(label.split(" > "))], {}),
    ],
)
def test_labels_come_back_as_they_were_given(written, options, tmp_path):
    labels = list(map(written, LABELS))
    HierarchicalClassifier(**options).fit(TEXTS, labels).save(tmp_path / "model")
    found = load(tmp_path / "model").predict(SOME)
    assert repr(found if isinstance(found, list) else found.tolist()) == repr(
        [labels[0], labels[2]]
    )


def test_a_table_of_levels_comes_back_as_one():
    levels = pd.DataFrame([label.split(" > ") for label in LABELS])
    levels.loc[levels[1] == "Physics", 1] = None
    found = HierarchicalClassifier().fit(TEXTS, levels).predict(SOME)
    assert found.tolist() == [["Arts", "Music"], ["Science", ""]]


@pytest.mark.parametrize("form", [list, "|".join])
def test_several_labels(form):
    pairs = [(at, (at * 7 + at // 6) % 120) for at in range(120)]
    documents = [f"{TEXTS[one]} {TEXTS[other]}" for one, other in pairs] + TEXTS
    labels = [sorted({LABELS[one], LABELS[other]}) for one, other in pairs] + [
        [label] for label in LABELS
    ]
    model = HierarchicalClassifier().fit(documents, list(map(form, labels)))
    [found] = model.predict([" ".join(SOME)])
    assert sorted(found.split("|") if isinstance(found, str) else found) == [LABELS[0], LABELS[2]]
    assert model.evaluate(documents, labels)["micro_f1"] > 0.95


@pytest.mark.parametrize(
    "form", [tuple, iter, np.array, pd.Series, lambda each: pd.DataFrame({"a": each, "b": "x"})]
)
def test_texts_in_any_container(form):
    model = HierarchicalClassifier().fit(form(TEXTS), pd.Series(LABELS, dtype="category"))
    assert list(model.predict(form(SOME))) == [LABELS[0], LABELS[2]]


def test_missing_texts_and_labels():
    model = HierarchicalClassifier().fit(pd.Series([None, *TEXTS]), [LABELS[0], None, *LABELS[1:]])
    assert model.model_.counts[0] == 120
    assert len(model.predict(pd.Series([np.nan, np.nan]))) == 2
    assert len(model.predict([])) == 0
    kept = HierarchicalClassifier(keep_unlabelled=True).fit(
        [*TEXTS, *["hello there"] * 9], [*LABELS, *[""] * 9]
    )
    assert list(kept.predict(["hello there", TEXTS[0]])) == ["", LABELS[0]]


@pytest.mark.parametrize(
    "form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, lambda m: m.toarray()]
)
def test_a_matrix_is_read_as_counts_and_left_as_it_was(form):
    counts = CountVectorizer(token_pattern=r"\w+").fit_transform(TEXTS)
    before = counts.copy()
    from_matrix = (
        HierarchicalClassifier(learner="nb").fit(form(counts), LABELS).predict_proba(form(counts))
    )
    from_text = HierarchicalClassifier(learner="nb").fit(TEXTS, LABELS).predict_proba(TEXTS)
    np.testing.assert_allclose(from_matrix, from_text, atol=1e-4)
    assert np.array_equal(counts.indices, before.indices)


@pytest.mark.parametrize("field", ["indices", "indptr", "data"])
@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_array])
def test_a_corrupt_matrix_does_not_reach_a_kernel(field, form):
    model, matrix = HierarchicalClassifier().fit(np.eye(4), list("abcd")), form(np.eye(4))
    getattr(matrix, field)[1] = np.nan if field == "data" else 10**6
    with pytest.raises(InputError):
        model.predict(matrix)


def test_pipelines_grid_search_and_pickle():
    pipeline = make_pipeline(
        TfidfVectorizer(),
        HierarchicalClassifier(Taxonomy.from_paths(LABELS), learner="svm", weighting=None),
    )
    search = GridSearchCV(
        pipeline, {"hierarchicalclassifier__C": [0.1, 1]}, cv=2, error_score="raise"
    ).fit(TEXTS, LABELS)
    assert list(pickle.loads(pickle.dumps(search)).predict(SOME)) == [LABELS[0], LABELS[2]]
    assert (
        cross_val_score(
            HierarchicalClassifier(language="en"), TEXTS, LABELS, cv=2, scoring="f1_macro"
        ).min()
        > 0.9
    )


@pytest.mark.parametrize(
    ("base", "change"),
    [
        ({}, {"C": 0.1}),
        ({}, {"language": "english"}),
        ({}, {"digits": False}),
        ({}, {"weighting": None}),
        ({}, {"weighting": "ltc-log2"}),
        ({"learner": "svm"}, {"policy": "all"}),
        ({}, {"search": "threshold"}),
        ({"learner": "svm"}, {"loss": "hinge"}),
        ({"learner": "svm"}, {"prune": 0}),
        ({"learner": "svm"}, {"beam": 3}),
        ({"learner": "svm"}, {"parameters": {"C": 3}}),
        ({"learner": "svm", "policy": "best-local"}, {"k": 5}),
        ({"learner": "svm", "policy": "best-global"}, {"beta": 5}),
        ({"learner": "boost"}, {"rounds": 3}),
        ({"learner": "nb"}, {"variant": "as-described"}),
        ({"learner": "nb"}, {"variant": "as-published"}),
        ({"learner": "adaptive"}, {"tau": 0}),
    ],
)
def test_every_option_changes_the_answers(base, change):
    documents, labels = texts(noise=0.6)
    documents = [f"{text} {at % 7}" for at, text in enumerate(documents)]
    test = texts(300, seed=1, noise=0.9)[0]
    before, after = (
        HierarchicalClassifier(**options).fit(documents, labels)
        for options in (base, base | change)
    )
    assert before.predict_top_k(test, 1) != after.predict_top_k(test, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"C": 0}, "C is 0"),
        ({"beam": 0}, "beam is 0"),
        ({"n_jobs": 0}, "n_jobs is 0"),
        ({"learner": "boost", "rounds": 0}, "rounds is 0"),
        ({"policy": "best-local", "k": 0}, "k is 0"),
        ({"policy": "best-local", "beta": 0}, "beta is 0"),
        ({"rounds": 5}, "belongs to the learner boost"),
        ({"learner": "smv"}, "Choose from auto, svm"),
        ({"taxonomy": [("a", "b")]}, "Taxonomy.from_edges"),
    ],
)
def test_a_wrong_option_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        HierarchicalClassifier(**options).fit(TEXTS, LABELS)


def test_wrong_calls_are_refused():
    model = HierarchicalClassifier().fit(TEXTS, LABELS)
    for call, message in [
        (lambda: model.predict("one text"), r"write \[text\]"),
        (lambda: model.predict(np.eye(3)), "trained on text"),
        (lambda: model.predict_top_k(SOME, k=0), "1 or more"),
        (lambda: model.predict(SOME, min_confidence=2), "from 0 to 1"),
        (lambda: model.fit(TEXTS, LABELS[1:]), "120 documents and 119 labels"),
        (lambda: model.fit(SOME, sparse.eye_array(2) * 2), "0s and 1s"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


def test_labels_that_were_turned_into_numbers_are_refused_with_the_reason():
    documents, labels = texts()
    model = HierarchicalClassifier(Taxonomy.from_paths(labels))
    with pytest.raises(InputError, match="cross_val_predict with predict_proba"):
        cross_val_predict(model, documents, labels, method="predict_proba", cv=2)
