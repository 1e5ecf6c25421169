import numpy as np
import pytest
from made_up import problem, texts, trained
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from taxotext import HierarchicalClassifier
from taxotext.datasets.catalog import open_corpus
from taxotext.evaluation.confidence import calibration_error
from taxotext.evaluation.result import run_test
from taxotext.evaluation.scores import scores
from taxotext.features.batch import Batch
from taxotext.model.predictor import Predictor
from taxotext.recipes import RECIPES, Recipe


@pytest.fixture(scope="module", params=RECIPES)
def model(request):
    return HierarchicalClassifier(learner=request.param).fit(*texts(240))


def test_an_empty_or_unknown_text_gets_a_row_and_a_low_confidence(model):
    found = model.predict_top_k(["", "guitar melody concert piano", "zzz qqq"], k=None)
    assert [len(each) for each in found] == [1, 1, 1]
    assert max(found[0][0][1], found[2][0][1]) < 0.17 < 0.5 < found[1][0][1]


def test_guesses_start_with_the_prediction_and_fall(model):
    test = texts(60, seed=1, noise=0.6)[0]
    guesses, table = model.predict_top_k(test, k=99), model.predict_proba(test)
    assert (
        [each[0][0] for each in guesses]
        == list(model.predict(test))
        == list(model.classes_[table.argmax(1)])
    )
    for each in guesses:
        labels, confidences = zip(*each, strict=True)
        assert sorted(labels) == list(model.classes_)
        assert list(confidences) == sorted(confidences, reverse=True)
    np.testing.assert_allclose(table.sum(axis=1), 1)


@pytest.mark.parametrize("learner", ["auto", "svm", "nb", "boost"])
@pytest.mark.parametrize("multilabel", [False, True])
def test_no_category_is_surer_than_its_parent(learner, multilabel):
    made = problem(
        3, dag=learner == "auto", multilabel=multilabel, documents=200, inner_labels=True
    )
    model, size = made.train(learner), made.task.tree.size
    documents, nodes = np.divmod(np.arange(200 * (size - 1)), size - 1)
    sure = (
        Predictor(model)
        .search(Batch(model.featurizer, made.vectors))
        .confidence_in(documents, (nodes + 1).astype(np.int32))
        .reshape(200, -1)
    )
    sure = np.column_stack([np.ones(200), sure])
    assert (sure[:, model.tree.child] <= sure[:, model.tree.parent] + 1e-6).all()
    assert sure[:, 1:].max() > 0.5


def test_a_least_confidence_backs_off_to_an_ancestor_or_to_none():
    model = HierarchicalClassifier().fit(*texts(600, noise=0.3))
    test = ["guitar melody concert piano", "guitar melody camera director", "the report"]
    assert list(model.predict(test, min_confidence=0.8)) == ["Arts > Music", "Arts", None]
    assert list(model.predict(test, min_confidence=0)) == list(model.predict(test))
    for guesses in model.predict_top_k(texts(60, 1, noise=0.7)[0], 3, min_confidence=0.4):
        assert all(confidence >= 0.4 for _, confidence in guesses)


def test_an_explanation_adds_up_and_uses_the_writers_words(model):
    text = "The Guitarists and GUITAR melody, with a camera"
    [decision] = model.explain(text).decisions
    assert (decision.label, decision.confidence) == model.predict_top_k([text], 1)[0][0]
    for step in decision.steps:
        assert step.bias + sum(part for _, part in step.words) == pytest.approx(
            step.score, abs=1e-3
        )
        assert all(word in text for word, _ in step.words)
        assert step.runner_up not in (None, step.category)
    assert "GUITAR" in str(model.explain(text))


def test_an_explanation_shows_words_and_not_stems():
    model = HierarchicalClassifier(language="english").fit(*texts())
    assert "Melodies" in dict(model.explain("Melodies for guitars").decisions[0].steps[-1].words)


def test_on_real_text_auto_is_calibrated_and_beats_a_flat_svm():
    corpus = open_corpus({"format": "pydocs", "holdout": 0.4}, {})
    [test] = corpus.test_blocks()
    result = run_test(Predictor(trained(corpus.train, Recipe.resolve(), threads=2)), [test], 2)
    flat = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC())
    flat.fit(corpus.train.documents, list(map(str, corpus.train.labels)))
    assert scores(result)["accuracy"] > flat.score(test.documents, list(map(str, test.labels)))
    assert calibration_error(result) <= 0.05
