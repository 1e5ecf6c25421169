"""The scorer of parts of words."""

import numpy as np
import pytest
from made_up import texts, trained
from real import corpus
from sklearn.feature_extraction.text import CountVectorizer

from taxotext import HierarchicalClassifier, load
from taxotext.evaluation.result import run_test
from taxotext.model.predictor import Predictor
from taxotext.recipes import Recipe
from taxotext.scorers.parts import _parts


def test_the_parts_are_scikit_learns_character_n_grams_within_words():
    documents = ["Bäckermeister und Konditor", "BÄCKER bäcker", "", "Konditorin"]
    ours = _parts(documents).to_scipy(2**23)
    theirs = CountVectorizer(analyzer="char_wb", ngram_range=(3, 5)).fit_transform(documents)
    assert ((ours @ ours.T).toarray() == (theirs @ theirs.T).toarray()).all()
    assert not len(_parts(["4000 1234"]).indices)


def test_a_new_compound_is_found_by_its_parts_also_after_saving(tmp_path):
    documents = ["Bäckermeister", "Feinbäckerei", "Lastwagenfahrer", "Fahrerhaus", "Zahnarzt"]
    model = HierarchicalClassifier().fit(documents, ["A", "A", "B", "B", "C"])
    model.save(tmp_path / "m")
    for each in (model, load(tmp_path / "m")):
        assert list(each.predict(["Zuckerbäcker", "Busfahrerin", "Tierarzt"])) == ["A", "B", "C"]


def test_they_earn_their_time_on_german_job_titles():
    train, test, _ = corpus("melo-de")
    scores = {}
    for parts in ("auto", "none"):
        model = trained(train, Recipe.resolve(given={"parts": parts, "encoder": "none"}), threads=2)
        scores[parts] = np.mean(run_test(Predictor(model), [test], 2).correct)
    assert scores["auto"] > scores["none"] + 0.02


@pytest.mark.parametrize("parts", ["auto", "always"])
def test_they_are_not_tried_where_every_word_is_known(parts):
    model = HierarchicalClassifier(parts=parts).fit(*texts(600)).model_
    assert ("parts" in model.scorers) == (parts == "always")
