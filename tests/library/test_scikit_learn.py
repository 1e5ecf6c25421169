import json

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, LinearSVC

from taxotext import HierarchicalClassifier, InputError, load
from taxotext.recipes import Recipe

NAME = "sklearn.linear_model.LogisticRegression"
RANDOM = np.random.default_rng(0)
X = sparse.csr_matrix((RANDOM.random((90, 20)) * (RANDOM.random((90, 20)) < 0.4)).astype("f"))
Y = (X @ RANDOM.normal(size=(20, 3))).argmax(axis=1)


@pytest.mark.parametrize(
    "classifier",
    [
        LogisticRegression(alpha=0.1, class_weight={0: 1, 1: 3}),
        LinearSVC(),
        SVC(kernel="linear"),
        RidgeClassifier(),
        SGDClassifier(random_state=1),
    ],
)
def test_a_saved_flat_model_is_scikit_learns_one_vs_rest(classifier, tmp_path):
    HierarchicalClassifier(learner=classifier, weighting=None).fit(X[:60], Y[:60]).save(
        tmp_path / "m.taxo"
    )
    expected = OneVsRestClassifier(classifier).fit(X[:60].astype(float), Y[:60]).predict(X)
    model = load(tmp_path / "m.taxo")
    assert model.predict(X).tolist() == expected.tolist()
    assert model.fit(X[:60], Y[:60]).predict(X).tolist() == expected.tolist()
    assert not hasattr(classifier, "coef_")


def test_a_grid_searches_the_classifiers_own_parameters():
    model = HierarchicalClassifier(learner=LogisticRegression(), weighting=None)
    search = GridSearchCV(model, {"learner__alpha": [1e4, 0.03]}, cv=3).fit(X, Y)
    assert search.best_estimator_.model_.settings["alpha"] == 0.03


def test_parameters_given_as_text_survive_json():
    given = {
        "ALPHA": "0.1",
        "fit_intercept": "false",
        "class_weight": "{0: 1, 1: 5}",
        "solver": "saga",
    }
    written = json.dumps(Recipe.resolve(NAME, given=given).as_json())
    made = Recipe.from_json(json.loads(written)).learner_arguments["classifier"]
    expected = LogisticRegression(
        alpha=0.1, fit_intercept=False, class_weight={0: 1, 1: 5}, solver="saga"
    )
    assert made.get_params() == expected.get_params()


@pytest.mark.parametrize(
    ("learner", "given", "message"),
    [
        ("sklearn.tree.DecisionTreeClassifier", {}, "no coef_"),
        (SVC(), {}, "no coef_"),
        ("sklearn.linear_model.Ridge", {}, "no classifier"),
        ("sklearn.os.system", {}, "no classifier"),
        ("collections.Counter", {}, "no learner"),
        (LogisticRegression, {}, "no scikit-learn classifier"),
        (NAME, {"alpha": "-1"}, "'alpha' parameter"),
        (NAME, {"penalti": "l1"}, "no parameter 'penalti'"),
    ],
)
def test_what_cannot_be_a_learner_is_refused_before_training(learner, given, message):
    with pytest.raises(InputError, match=message):
        Recipe.resolve(learner, given=given)
