from functools import cache

import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import build_task, problem, trained
from scipy.stats import norm
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from taxotext.errors import ConvergenceWarning
from taxotext.evaluation.result import run_test
from taxotext.evaluation.scores import scores
from taxotext.features.vectors import COUNTS, WEIGHTED
from taxotext.learners import boost, liblinear, svm, tree_learner
from taxotext.learners.family import Family
from taxotext.model.file import load_model, save_model
from taxotext.model.predictor import Predictor
from taxotext.policies import POLICIES, siblings
from taxotext.recipes import RECIPES, Recipe
from taxotext.training import preparation

seeds = st.integers(0, 9999)
PAPERS = {"digits": False, "weighting": "ltc-log2"}


def sides(problem, node, policy="siblings"):
    """A node's documents and their signs, or nothing if it lacks a class."""
    graph = plain.Graph(problem.task)
    positives, negatives = sorted(graph.positives(node)), sorted(getattr(graph, policy)(node))
    signs = np.repeat([1, -1], [len(positives), len(negatives)])
    return (positives + negatives, signs) if positives and negatives else None


def whole_families(task, vectors):
    negatives = siblings.select(task, vectors, 1)
    for parent in task.tree.families.tolist():
        yield Family.gather(task, vectors, negatives, parent, 0, len(task.tree.family(parent)))


@pytest.mark.parametrize("learner", ["svm", "liblinear"])
@pytest.mark.parametrize("loss", ["hinge", "squared-hinge"])
@pytest.mark.parametrize("policy", ["all", "siblings"])
@pytest.mark.parametrize("seed", range(3))
def test_svm_scores_are_scikit_learns_on_a_dag(learner, loss, policy, seed):
    made = problem(seed, dag=True, multilabel=True)
    ours = made.scores(made.train(learner, policy, loss=loss, prune=0, C=2))
    for node in range(1, made.task.tree.size):
        if found := sides(made, node, policy):
            oracle = LinearSVC(
                C=2, loss=loss.replace("-", "_"), tol=1e-5, max_iter=10**5, dual=True
            )
            expected = oracle.fit(made.dense()[found[0]], found[1]).decision_function(made.dense())
            np.testing.assert_allclose(ours[:, node], expected, atol=0.2)


def test_liblinears_primal_solver_finds_the_duals_scores_by_another_way():
    made = problem(0, dag=True, multilabel=True)
    primal, dual = (
        made.scores(made.train("liblinear", "siblings", prune=0, solver=solver))[:, 1:]
        for solver in ("primal", "dual")
    )
    assert 0 < np.abs(primal - dual).max() < 0.2
    with pytest.raises(ValueError, match="no primal solver"):
        made.train("liblinear", "siblings", loss="hinge", solver="primal")


@pytest.mark.parametrize(("loss", "power"), [("hinge", 1), ("squared-hinge", 2)])
def test_on_reuters_the_svm_matches_liblinear(reuters, loss, power):
    train, test, taxonomy = reuters
    settings = cache(
        lambda name: Recipe.resolve(name, "siblings", "porter", PAPERS | {"loss": loss, "prune": 0})
    )
    task = build_task(train, taxonomy)
    (_, vectors) = preparation.fit_features(train.documents, settings("svm"), 2)
    for family in whole_families(task, vectors):
        matrix = family.rows(WEIGHTED).to_scipy(family.width)
        fits = [learner.fit(family, 1.0, loss, 0.0) for learner in (svm, liblinear)]
        weights = [fitted.weights.to_scipy(family.width).toarray() for fitted in fits]
        for child in range(len(family.children)):
            used = np.flatnonzero(roles := family.roles(child)[:, 0])
            ours, theirs = (
                plain.svm_objective(
                    each[child], fitted.bias[child], matrix[used], roles[used], 1, power
                )
                for each, fitted in zip(weights, fits, strict=True)
            )
            assert ours < 1.01 * theirs
    leaves = np.flatnonzero(taxonomy.is_leaf)
    ours, theirs = (
        scores(
            run_test(Predictor(trained(train, settings(name), taxonomy, threads=2)), [test], 2),
            leaves,
        )
        for name in ("svm", "liblinear")
    )
    assert ours["micro_f1"] == pytest.approx(theirs["micro_f1"], abs=0.003)
    assert ours["macro_f1"] == pytest.approx(theirs["macro_f1"], abs=0.003)


def test_term_weights_equal_an_svm_on_scaled_vectors():
    made = problem(3)
    family = next(whole_families(made.task, made.vectors))
    fitted = svm.fit(family, 1.0, "squared-hinge", 0.0, term_weights=True, tolerance=1e-4)
    dense, signs = made.dense(), family.roles(0)[:, 0]
    rates = [(dense[signs == sign] > 0).mean(axis=0).clip(0.0005, 0.9995) for sign in (1, -1)]
    squares = np.abs(norm.ppf(rates[0]) - norm.ppf(rates[1]))
    squares /= np.mean([(dense[signs == sign] ** 2 @ squares).mean() for sign in (1, -1)])
    oracle = LinearSVC(tol=1e-6, dual=True).fit(dense * np.sqrt(squares), signs)
    ours = fitted.weights.to_scipy(family.width).toarray()[0]
    np.testing.assert_allclose(ours, oracle.coef_[0] * np.sqrt(squares), atol=0.03)


def test_an_unconverged_svm_is_not_silent(monkeypatch):
    monkeypatch.setattr(svm, "MAX_PASSES", 1)
    with pytest.warns(ConvergenceWarning):
        problem(0).train("svm")


def check_stumps(family, child, rounds):
    """Each stump has the least Z under the plain version's weights, and its outputs."""
    rows, roles = family.rows(COUNTS), family.roles(child)[:, 0]
    present = (
        (rows.to_scipy(family.width)[np.flatnonzero(roles)].sorted_indices() > 0)
        .astype(float)
        .tocsc()
    )
    signs = roles[roles != 0]
    weights = np.full(len(signs), 1 / max(len(signs), 1))
    stumps = list(zip(*boost.stumps(rows, roles, family.width, rounds), strict=True))
    assert len(stumps) == (rounds if len(signs) else 0)
    for term, if_present, if_absent in stumps:
        z, on, off = plain.boosting_round(present, signs, weights)
        assert z[term] == pytest.approx(z.min(), abs=1e-5)
        assert (if_present, if_absent) == pytest.approx((on[term], off[term]), abs=1e-5)
        weights = plain.reweighted(
            weights, signs, np.where(present[:, [term]].toarray()[:, 0], on[term], off[term])
        )


@given(seeds)
def test_boosting_picks_the_plain_stumps(seed):
    made = problem(seed, dag=True, multilabel=True, categories=5)
    for family in whole_families(made.task, made.vectors):
        check_stumps(family, 0, 25)


def test_boosting_picks_the_plain_stumps_for_a_thousand_rounds_on_reuters(reuters):
    task = build_task(reuters[0], reuters[2])
    vectors = preparation.fit_features(reuters[0].documents, Recipe.resolve("boost"), 2)[1]
    energy = next(each for each in whole_families(task, vectors) if len(each.children) == 8)
    for child in (0, 5):
        check_stumps(energy, child, 1000)


def test_boosted_stumps_add_up_to_the_models_score():
    made = problem(5, multilabel=True)
    family = next(whole_families(made.task, made.vectors))
    terms, present, absent = boost.stumps(
        family.rows(COUNTS), family.roles(0)[:, 0], family.width, 30
    )
    expected = np.where(made.counts[:, terms] > 0, present, absent).sum(axis=1)
    ours = made.scores(made.train("boost", rounds=30))[:, family.children[0]]
    np.testing.assert_allclose(ours, expected, atol=1e-4)


@given(seeds)
def test_naive_bayes_is_scikit_learns_on_a_nodes_own_features(seed):
    made = problem(seed, documents=30)
    ours, graph = made.scores(made.train("nb")), plain.Graph(made.task)
    for parent in made.task.tree.families:
        child_of = {
            row: child for child in graph.children(parent) for row in graph.positives(child)
        }
        if len(set(child_of.values())) > 1:
            counts = made.counts[:, made.counts[list(child_of)].any(axis=0)]
            oracle = MultinomialNB().fit(counts[list(child_of)], list(child_of.values()))
            expected = oracle.predict_joint_log_proba(counts)
            np.testing.assert_allclose(ours[:, oracle.classes_], expected, rtol=1e-4, atol=1e-3)


@given(seeds)
def test_the_first_papers_naive_bayes_as_described(seed):
    made = problem(seed, dag=True, multilabel=True)
    ours, binary = made.scores(made.train("nb", variant="as-described")), made.counts > 0
    for node in range(1, made.task.tree.size):
        if found := sides(made, node):
            oracle = MultinomialNB().fit(binary[found[0]], found[1])
            expected = oracle.predict_joint_log_proba(binary) @ [-1, 1]
            np.testing.assert_allclose(ours[:, node], expected, atol=1e-3)


@given(seeds, st.sampled_from(["as-published", "no-rejection"]))
def test_the_first_papers_naive_bayes_has_a_vocabulary_for_each_category(seed, variant):
    made = problem(seed, dag=True, multilabel=True, documents=25)
    ours, binary = made.scores(made.train("nb", variant=variant)), made.counts > 0
    for node in range(1, made.task.tree.size):
        if found := sides(made, node):
            own = binary[found[0]].any(axis=0)
            oracle = MultinomialNB(fit_prior=False).fit(made.counts[found[0]][:, own], found[1])
            expected = oracle.predict_joint_log_proba(binary[:, own]) @ [-1, 1]
            rejected = binary[:, ~own].any(axis=1) & (variant == "as-published")
            np.testing.assert_allclose(ours[~rejected, node], expected[~rejected], atol=1e-3)
            assert (ours[rejected, node] < -1000).all()


@pytest.mark.parametrize(("tau", "base"), [(0, "nb"), (np.inf, "svm")])
def test_tau_at_its_ends_is_one_learner(tau, base):
    made = problem(2)
    assert np.array_equal(
        made.scores(made.train("adaptive", tau=tau)), made.scores(made.train(base))
    )


@pytest.mark.parametrize(("below", "above"), [("liblinear", "nb"), ("nb", "boost")])
def test_adaptive_selection_mixes_any_two_learners(below, above, tmp_path):
    made = problem(4, categories=20, documents=100)
    save_model(made.train("adaptive", below=below, above=above, tau=[np.inf, 0]), tmp_path / "m")
    mixed, graph = made.scores(load_model(tmp_path / "m")), plain.Graph(made.task)
    alone = {name: made.scores(made.train(name)) for name in (below, above)}
    for parent in made.task.tree.families:
        children, expected = graph.children(parent), alone[above if parent else below]
        np.testing.assert_allclose(mixed[:, children], expected[:, children], atol=1e-5)


@pytest.mark.parametrize("tau", [1.5, [np.inf, 0], "last-level"])
def test_adaptive_selection_follows_its_rule(tau):
    made = problem(4, categories=20, documents=100)
    mixed, bayes, svms = (
        made.scores(made.train(*how[:1], **how[1]))
        for how in [("adaptive", {"tau": tau}), ("nb", {}), ("svm", {})]
    )
    graph, kinds = plain.Graph(made.task), set()
    for parent in made.task.tree.families:
        rows, children = sorted(graph.positives(parent)), graph.children(parent)
        if tau == "last-level":
            uses_bayes = not any(map(graph.children, children))
        else:
            uses_bayes = (
                made.counts[rows].any(axis=0).sum() / max(len(rows), 1) >= tau
                if tau == 1.5
                else parent != 0
            )
        assert np.array_equal(mixed[:, children], (bayes if uses_bayes else svms)[:, children])
        kinds.add(bool(uses_bayes))
    assert kinds == {True, False}


@pytest.mark.parametrize("learner", RECIPES)
@pytest.mark.parametrize("policy", POLICIES)
def test_threads_and_cuts_do_not_change_the_model(learner, policy, tmp_path, monkeypatch):
    made = problem(7, dag=True, multilabel=True, documents=300, categories=40)
    quick = {"rounds": 20}
    given = quick if learner == "boost" else {}
    save_model(made.train(learner, policy, 1, **given), tmp_path / "one")
    monkeypatch.setattr(tree_learner, "_LEAST_RUN", 1)
    save_model(made.train(learner, policy, 4, **given), tmp_path / "four")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "four").read_bytes()
