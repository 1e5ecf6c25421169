from functools import partial

import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import problem

from taxotext._kernels.csr import CSR
from taxotext._kernels.sums import unit_rows
from taxotext.features.batch import Batch
from taxotext.linear.pairs import _SLOTS, NONE_MET, score_paths
from taxotext.linear.search import search
from taxotext.model.predictor import Predictor
from taxotext.recipes import RECIPES
from taxotext.scorers import linear
from taxotext.scorers.postings import Postings

seeds = st.integers(0, 9999)
learners = st.sampled_from(["svm", "nb", "boost"])


@given(seeds, st.booleans(), learners)
def test_threshold_search_is_the_plain_recursion(seed, dag, learner):
    made = problem(seed, dag, multilabel=True)
    model, graph = made.train(learner, search="threshold"), plain.Graph(made.task)
    found = Predictor(model).search(Batch(model.featurizer, made.vectors)).answers()
    for document, scores in enumerate(made.scores(model)):
        assert sorted(found.row(document)) == sorted(plain.accepted_leaves(graph, scores))


@given(seeds, learners)
def test_a_beam_of_one_takes_the_best_child(seed, learner):
    made = problem(seed, inner_labels=True)
    model, graph = made.train(learner), plain.Graph(made.task)
    expected = [plain.greedy_leaf(graph, scores) for scores in made.scores(model)]
    assert (
        Predictor(model).search(Batch(model.featurizer, made.vectors)).answers().indices.tolist()
        == expected
    )


@given(seeds, st.booleans())
def test_a_full_beam_finds_the_best_path(seed, dag):
    made = problem(seed, dag)
    model, graph = made.train("svm"), plain.Graph(made.task)
    best = np.log(search(model.tree, model.weights, made.vectors, 1000)[0].head(1).data)
    np.testing.assert_allclose(
        best, [plain.best_path(graph, row) for row in made.scores(model)], atol=1e-4
    )


@pytest.mark.parametrize("learner", RECIPES)
@pytest.mark.parametrize("multilabel", [False, True])
@pytest.mark.parametrize("top_k", [None, 12])
def test_a_document_scores_the_same_alone_in_a_batch_and_on_threads(learner, multilabel, top_k):
    made = problem(1, multilabel=multilabel, documents=300, categories=30, inner_labels=True)
    model, documents = Predictor(made.train(learner)), made.dataset.documents
    batch = model.predict(documents, top_k)
    alone = CSR.stack([model.predict(documents.span(at, at + 1), top_k) for at in range(300)])
    for other in (alone, model.predict(documents, top_k, threads=3)):
        assert all(map(np.array_equal, batch, other, strict=True))


@given(seeds, st.booleans(), st.sampled_from([0, 0.3]))
def test_a_wider_beam_never_changes_the_first_and_is_as_good_as_its_own_search(seed, dag, cutoff):
    made = problem(seed, dag, categories=30)
    model = made.train("svm")
    found = partial(search, model.tree, model.weights, made.vectors)
    narrow, wide, _ = found(2, cutoff=cutoff, wider=1000)
    assert all(map(np.array_equal, narrow, found(2, cutoff=cutoff)[0], strict=True))
    assert all(map(np.array_equal, wide, found(1000)[0], strict=True))


@pytest.mark.parametrize("learner", ["auto", "svm"])
@pytest.mark.parametrize("asked", [{}, {"top_k": 12}, {"min_confidence": 0.5}])
def test_answers_and_guesses_come_from_one_search(learner, asked, monkeypatch):
    made = problem(1, documents=300, categories=30)
    predictor, documents = Predictor(made.train(learner)), made.dataset.documents
    asked, searches = asked if learner == "auto" else {}, []
    expected = predictor.predict(documents, **asked), predictor.predict(documents, 1)
    monkeypatch.setattr(linear, "search", lambda *given: searches.append(1) or search(*given))
    answers, guesses = predictor.with_guesses(documents, 12, **asked)
    assert len(searches) == 1 and (np.diff(guesses.indptr) == 12).all()
    for found, alone in zip((answers, guesses.head(1)), expected, strict=True):
        assert all(map(np.array_equal, found, alone, strict=True))


@given(seeds, st.sampled_from([3, 1000]), st.sampled_from([20, 3000]))
def test_postings_give_the_cosines_of_each_terms_heaviest_entries(seed, keep, size):
    random = np.random.default_rng(seed)
    dense = random.normal(size=(size, 15)) * (random.random((size, 15)) < 6 / size + 0.01)
    rows = unit_rows(CSR.from_matrix(dense))
    index, unit = Postings.build(rows, np.arange(size), 15, keep), rows.to_scipy(15).toarray()
    held = np.array([index.weights(np.arange(15), column) for column in range(min(size, 20))])
    np.testing.assert_allclose(held[held != 0], unit[:20][held != 0], atol=0.01)
    bars = np.sort(np.abs(unit), axis=0)[-min(keep, size)]
    assert held[np.abs(unit[:20]) > bars + 0.02].all()
    assert (np.count_nonzero(held, axis=0) <= keep).all()

    queries = unit_rows(CSR.from_matrix(random.random((3, 15))))
    asked = np.tile(np.arange(size, dtype=np.int32), 3)
    cosines = index.cosines(queries, size, np.arange(4) * size, asked).reshape(3, size)
    np.testing.assert_allclose(cosines[:, :20], queries.to_scipy(15) @ held.T, atol=1e-5)
    nearest = index.nearest(queries, size, 4)
    for row, each in enumerate(cosines):
        best = np.sort(each[each > 0])[::-1][:4]
        np.testing.assert_allclose(each[nearest.row(row)], best, atol=1e-6)


@given(seeds, st.booleans(), learners)
def test_paths_score_the_same_with_what_the_search_met(seed, dag, learner):
    made = problem(seed, dag, categories=30)
    model = made.train(learner)
    given = model.tree, model.weights, made.vectors
    documents, nodes = np.divmod(np.arange(made.vectors.size * 30), 30)
    pairs, met = (documents, nodes.astype(np.int32) + 1), search(*given, 2, keep=True)[2]
    afresh = score_paths(*given, *pairs, NONE_MET)
    np.testing.assert_array_equal(score_paths(*given, *pairs, met), afresh)
    if learner == "svm":  # and those are really read
        met[1][:] = 0
        assert not np.array_equal(score_paths(*given, *pairs, met), afresh)


def test_paths_score_the_same_where_the_search_met_thousands_of_families():
    made = problem(0, False, categories=6000)
    model = made.train("svm")
    given = model.tree, model.weights, made.vectors
    documents, nodes = np.divmod(np.arange(3 * 6000), 6000)
    pairs, met = (documents, nodes.astype(np.int32) + 1), search(*given, 6000, keep=True)[2]
    parents = np.unique(model.tree.primary_parent[pairs[1]])
    assert len(np.unique(parents % _SLOTS)) < len(parents), "no two families share a slot"
    np.testing.assert_array_equal(
        score_paths(*given, *pairs, met), score_paths(*given, *pairs, NONE_MET)
    )


def test_rows_are_copied_only_if_some_lack_unit_length():
    rows = CSR.from_matrix([[0.6, 0.8], [0, 0], [3, 4]])
    np.testing.assert_allclose(unit_rows(rows).data, [0.6, 0.8] * 2)
    assert rows.data[-1] == 4 and np.shares_memory(unit_rows(rows.span(0, 2)).data, rows.data)


def test_a_very_large_training_set_gets_fewer_hard_negatives(monkeypatch):
    made, totals = problem(1, documents=300, categories=30), []
    for most in (10**6, 1500, 1):
        monkeypatch.setattr(linear, "_MOST_HARD", most)
        totals.append(made.train("auto").linear.costs.negatives.sum())
    assert totals[0] > totals[1] > totals[2]
