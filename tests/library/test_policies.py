import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import build_task, problem

from taxotext import Taxonomy
from taxotext.dataset import Dataset
from taxotext.policies import POLICIES, best_local, siblings
from taxotext.recipes import Recipe
from taxotext.training import preparation

problems = st.builds(
    problem, st.integers(0, 9999), st.booleans(), st.booleans(), inner_labels=st.booleans()
)


def chosen(task, vectors, policy, threads=1, **given):
    settings = Recipe.resolve("svm", policy, None, given)
    negatives = settings.select_negatives(task, vectors, threads)
    lists = {node: negatives.documents(task, node).tolist() for node in range(1, task.tree.size)}
    assert negatives.counts(task)[1:].tolist() == [len(each) for each in lists.values()]
    return {node: each for node, each in lists.items() if len(task.positives.row(node))}


@given(problems, st.sampled_from(["all", "siblings"]))
def test_all_and_siblings_are_their_equations(problem, policy):
    graph = plain.Graph(problem.task)
    for node, negatives in chosen(problem.task, problem.vectors, policy).items():
        assert set(negatives) == getattr(graph, policy)(node)


@given(
    problems,
    st.sampled_from([None, 1, 3, 50]),
    st.sampled_from([None, 1, 7, 1000]),
    st.integers(1, 3),
)
def test_distance_policies_take_the_nearest_outsiders(problem, k, beta, threads):
    graph, vectors = plain.Graph(problem.task), problem.dense()
    given = {name: value for name, value in {"k": k, "beta": beta}.items() if value}
    policy = "best-local" if k else "best-global"
    for node, negatives in chosen(problem.task, problem.vectors, policy, threads, **given).items():
        scores = graph.local_scores(node, vectors, k) if k else graph.global_scores(node, vectors)
        ranked = sorted(graph.all(node), key=lambda document: -scores[document])
        expected = ranked[: beta or len(graph.siblings(node))]
        assert set(negatives) <= graph.all(node)
        np.testing.assert_allclose(sorted(scores[negatives]), sorted(scores[expected]), atol=1e-5)


@pytest.mark.parametrize("policy", ["best-global", "best-local"])
def test_ties_go_to_earlier_documents(policy):
    dataset = Dataset(["red fox", "blue", *["red hen"] * 4], [(("a",),), *[(("b",),)] * 5])
    vectors = preparation.fit_features(dataset.documents, Recipe.resolve("svm"), 1)[1]
    assert chosen(build_task(dataset, None), vectors, policy, beta=2)[1] == [2, 3]


def test_one_search_serves_every_k():
    _, _, task, vectors = problem(1, multilabel=True)
    for k, negatives in zip([1, 4], best_local.select_each(task, vectors, 1, [1, 4]), strict=True):
        for node, expected in chosen(task, vectors, "best-local", k=k).items():
            assert negatives.documents(task, node).tolist() == expected


def test_reuters_has_the_papers_counts(reuters):
    train, test, taxonomy = reuters
    task = build_task(train, taxonomy)
    vectors = preparation.fit_features(train.documents, Recipe.resolve("svm"), 2)[1]
    assert (len(train), len(test), taxonomy.size - 1) == (7770, 3299, 94)
    means = [
        np.mean([*map(len, chosen(task, vectors, name, 2).values())]).round(1) for name in POLICIES
    ]
    assert means[:4] == [7583.6, 2435.8, 2435.8, 2435.8]


def test_second_parents_bring_a_sample_of_their_documents_once_past_the_budget():
    taxonomy = Taxonomy.from_edges([("", "a"), ("", "b"), ("a", "x"), ("b", "y"), ("b", "x")])
    task = build_task(Dataset([""] * 1001, [(("y",),)] * 1000 + [(("x",),)]), taxonomy)
    shared = taxonomy.find(("x",))
    whole, sample = (
        siblings.select(task, None, 1, budget).documents(task, shared) for budget in (2000, 100)
    )
    assert whole.tolist() == list(range(1000))
    assert sample.tolist() == list(range(0, 1000, 10))
