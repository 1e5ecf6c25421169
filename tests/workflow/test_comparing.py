"""Recipes and outside systems, compared over seeds, folds and grids."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from made_up import write_csv
from runs import PROJECT, Workflow, compile_latex
from sklearn.metrics import f1_score

from taxotext import load
from taxotext.datasets.catalog import open_corpus
from taxotext.errors import InputError
from taxotext.reproduction import comparison, plan
from taxotext.reproduction.config import checked

TABLE = "results/tables/comparison.csv"


def configured(corpus=(), **compare):
    config = yaml.safe_load((PROJECT / "config/config.yaml").read_text())
    config["corpora"]["mine"] = {"format": "table", "train": "train.csv"} | dict(corpus)
    config["compare"] |= compare
    return checked(config, yaml.safe_load((PROJECT / "workflow/schemas/config.yaml").read_text()))


def test_the_page_leads_from_a_corpus_and_a_rival_to_a_latex_table(tmp_path):
    page = (PROJECT / "docs/comparing.md").read_text().replace("0, 1, 2", "0, 1")  # for time
    config, splits, rival, table = re.findall(r"(?ms)^```\w+\n(.*?)^```", page)
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    (tmp_path / "mine.yaml").write_text(config)
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    there = {"cwd": tmp_path, "env": os.environ | {"PATH": path, "PROJECT": str(PROJECT)}}
    shell = 'snakemake() { command snakemake -s "$PROJECT/Snakefile" "$@"; }\n'
    shell += "" if shutil.which("pdflatex") else "pdflatex() { :; }\n"
    for command in (
        ["bash", "-ec", shell + splits],
        [sys.executable, "-c", rival],
        ["bash", "-ec", shell + table],
    ):
        done = subprocess.run(command, capture_output=True, text=True, **there)
        assert done.returncode == 0, done.stderr[-4000:]

    results, expected, tested = tmp_path / "results", [], set()
    for seed in range(2):
        test = pd.read_json(results / f"tickets/seed-{seed}/test.jsonl", lines=True)
        truth, given = test["label"].str[0], pd.read_csv(tmp_path / f"rival-{seed}.csv")["label"]
        expected.append(f1_score(truth, given, labels=truth.unique(), average="macro"))
        tested.add(frozenset(test["id"]))
    assert len(tested) == 2
    rows = pd.read_csv(tmp_path / TABLE, index_col="system")
    assert list(rows.index) == ["auto", "Tuned SVM", "Nearest neighbour"]
    mean, deviation = pd.Series(expected).agg(["mean", "std"])
    assert list(rows.loc["Nearest neighbour", ["macro F1", "macro F1 deviation"]]) == pytest.approx(
        [mean, deviation]
    )
    for file in ("tables/comparison.tex", "tables/comparison.md", "report.html"):
        assert f"{mean:.3f} ± {deviation:.3f}" in (results / file).read_text()
    page = (results / "report.html").read_text()
    assert not re.search("paper|Fagni|Babbar|treeboost|reuters|reproduced", page)
    tests = pd.read_csv(results / "tables/comparison-tests.csv")
    assert len(tests) == 4 * 3
    for test in tests.itertuples():
        scores = rows[test.measure]
        assert test.difference == pytest.approx(scores[test.first] - scores[test.second])
    frame = pd.read_csv(results / "metrics.csv").query("metric == 'macro_f1'")
    theirs = frame[frame["system"] == "outside/nearest-neighbour"]
    assert (list(theirs["seed"]), list(theirs["value"])) == ([0, 1], pytest.approx(expected))
    assert "Overfull" not in compile_latex(results / "tables/comparison.tex", tmp_path)


def test_a_grid_is_chosen_without_the_test_set_and_only_what_changed_reruns(tmp_path):
    corpus = {"format": "table", "train": "train.csv", "test": "test.csv"}
    corpus["outside"] = {"R&D 100%": "rival.csv"}
    recipe = {"learner": "boost", "policy": "best-local", "grid": {"rounds": [1, 30], "k": [2]}}
    compare = {"recipes": [recipe], "seeds": [1]}
    workflow = Workflow(tmp_path, datasets=["mine"], corpora={"mine": corpus}, compare=compare)
    write_csv(tmp_path / "train.csv")
    write_csv(tmp_path / "test.csv", 60, seed=1)
    test = pd.read_csv(tmp_path / "test.csv").assign(id=range(100, 160))
    test.to_csv(tmp_path / "test.csv", index=False)
    test[["id", "label"]].assign(label=test["label"][0]).to_csv(tmp_path / "rival.csv", index=False)
    workflow.run(TABLE)
    cell = "mine/seed-1/compare/boost-best-local"
    assert workflow.read(f"{cell}/choice.json")["chosen"] == {"rounds": 30, "k": 2}
    assert load(workflow.results / cell / "model.taxo").get_params()["rounds"] == 30
    tried = workflow.read("mine/seed-1/validation/compare/boost-best-local.2/metrics.json")
    assert (tried["n_train"], tried["n_test"]) == (96, 24)
    assert workflow.read(f"{cell}/metrics.json")["n_train"] == 120
    assert pd.read_csv(tmp_path / TABLE)["micro F1 worse"].fillna("").tolist() == ["", "yes"]
    assert not workflow.pending(TABLE)

    test[["id", "label"]][::-1].to_csv(tmp_path / "rival.csv", index=False)
    os.utime(tmp_path / "rival.csv", (0, 0))  # as when an older file is moved into place
    changed = {"mine/seed-1/outside/r-d-100/score", "mine/compare", "tables/comparison"}
    assert workflow.pending(TABLE) == changed
    workflow.run(TABLE)
    assert pd.read_csv(tmp_path / TABLE)["accuracy"][1] == 1
    more = workflow.pending(TABLE, compare=compare | {"seeds": [1, 2]})
    assert "mine/seed-2/compare/boost-best-local/train" in more
    assert not [job for job in more if "seed-1" in job]


def test_folds_test_each_document_once_and_validation_stays_inside_training(tmp_path):
    write_csv(tmp_path / "train.csv")
    config = configured({"folds": 3}, seeds=[4])

    def parts(run):
        corpus = open_corpus(plan.reading(config, str(run)), {"train.csv": tmp_path / "train.csv"})
        return [
            {each.where(row) for row in range(len(each))}
            for each in (corpus.train, *corpus.test_blocks())
        ]

    tested = []
    for run in comparison.runs_of(config, "mine"):
        (train, test), (inner, validation) = parts(run), parts(run._replace(validation=True))
        assert inner | validation == train
        assert not (train & test or inner & validation)
        tested += test
    assert len(tested) == len(set(tested)) == 120


def test_a_seed_reorders_the_training_set_and_keeps_a_given_test_set(tmp_path):
    write_csv(tmp_path / "train.csv")
    config, files = configured({"test": "train.csv"}), {"train.csv": tmp_path / "train.csv"}
    corpora = [
        open_corpus(plan.reading(config, name), files)
        for name in ("mine", "mine/seed-0", "mine/seed-1")
    ]
    plain, zero, one = (corpus.train.documents for corpus in corpora)
    assert plain == zero != one
    assert sorted(one) == sorted(plain)
    assert next(corpora[2].test_blocks()).documents == plain


@pytest.mark.parametrize(
    ("corpus", "compare", "message"),
    [
        ({}, {"recipes": ["svm", {"learner": "svm", "C": 2}]}, "Give each a `name`"),
        ({}, {"recipes": [{"learner": "svm", "grid": {"C": [1, -1]}}]}, "compare/svm.2"),
        ({}, {"recipes": [{"learner": "svm", "grid": {"policy": ["all"]}}]}, "recipe for each"),
        ({}, {"recipes": ["smv"]}, "no learner 'smv'"),
        ({"outside": {"rival": "one.csv"}}, {}, "needs a file for each"),
        ({"outside": {"rival": ["a.csv", "b.csv"]}}, {}, "2 files on mine, for 3 seeds"),
        ({"folds": 3, "test": "test.csv"}, {}, "both `folds` and a test set"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_refused(corpus, compare, message):
    with pytest.raises(InputError, match=message):
        configured(corpus, **compare)
