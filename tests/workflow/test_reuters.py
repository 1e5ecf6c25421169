"""The reproduction itself: Table 2 of Fagni and Sebastiani, from the archive."""

import csv

import pytest
from runs import Workflow

from taxotext.reproduction.report import published

pytestmark = pytest.mark.xdist_group("reuters")
POLICIES = ["all", "siblings", "best-global", "best-local"]
# How far micro and macro F1 may be from the paper's.
TOLERANCES = {("treesvm", policy): (0.010, 0.04) for policy in POLICIES}
TOLERANCES |= {("treeboost", policy): (0.02, 0.03) for policy in POLICIES}
TOLERANCES |= {("treenb", policy): (0.015, 0.03) for policy in POLICIES}


@pytest.fixture(scope="module")
def workflow(tmp_path_factory, mirror):
    workflow = Workflow(tmp_path_factory.mktemp("reuters"), mirror=str(mirror))
    oracle = "results/reuters21578/treesvm-liblinear/siblings/metrics.json"
    tables = (f"results/tables/paper1-{name}.csv" for name in ("table2", "rejection"))
    workflow.run(*tables, oracle, datasets=["reuters21578"])
    return workflow


def metrics(workflow, learner, policy):
    return workflow.read(f"reuters21578/{learner}/{policy}/metrics.json")


@pytest.mark.parametrize(("learner", "policy"), TOLERANCES)
def test_a_cell_is_near_the_published_one(workflow, learner, policy):
    ours, printed = metrics(workflow, learner, policy), published.cells()
    theirs = dict(zip(published.MEASURES, printed["reuters21578", learner, policy], strict=True))
    for key, allowed in zip(("micro_f1", "macro_f1"), TOLERANCES[learner, policy], strict=True):
        assert ours[key] == pytest.approx(theirs[key], abs=allowed)


@pytest.mark.parametrize("policy", POLICIES)
def test_the_counts_are_the_papers(workflow, policy):
    ours = metrics(workflow, "treenb", policy)
    assert (ours["n_train"], ours["n_test"]) == (7770, 3299)
    assert round(ours["mean_negatives"], 1) == (7583.6 if policy == "all" else 2435.8)
    assert workflow.read("reuters21578/prepared/all-labels.json")["categories"] == 94


def test_the_svm_scores_as_liblinear_does(workflow):
    ours, oracle = (
        metrics(workflow, name, "siblings") for name in ("treesvm", "treesvm-liblinear")
    )
    for key in ("micro_f1", "macro_f1", "labelled_micro_f1"):
        assert ours[key] == pytest.approx(oracle[key], abs=0.003)


def test_the_table_shows_each_difference(workflow):
    with (workflow.results / "tables/paper1-table2.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 12
    for row in rows:
        difference = float(row["micro F1"]) - float(row["micro F1 paper"])
        assert float(row["micro F1 diff"]) == pytest.approx(difference)


def test_all_is_best_on_micro_f1_only_with_the_rejection_step(workflow):
    with (workflow.results / "tables/paper1-rejection.csv").open() as file:
        rows = list(csv.DictReader(file))
    columns = "with treenb", "with treenb-no-rejection"
    best = [max(rows, key=lambda row: float(row[column]))["policy"] for column in columns]
    assert best == ["All", "Siblings"]
