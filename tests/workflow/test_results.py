"""No result is stale, compared on other terms, or lost to another corpus's fault."""

import csv
import json
import subprocess
import sys

import pytest
from made_up import build_task, write_csv
from runs import PROJECT, Workflow
from sklearn.metrics import f1_score

from taxotext._kernels.csr import CSR
from taxotext.dataset import Dataset
from taxotext.evaluation.result import EvaluationResult, Truth
from taxotext.model.conventions import LabelStyle
from taxotext.reproduction.jobs.evaluate import comparable_scores, truth_checksum
from taxotext.reproduction.report.results import Results
from taxotext.reproduction.report.tables import make_table
from taxotext.taxonomy import LabelSyntax


def test_a_faulty_corpus_fails_the_run_only_after_the_report(tmp_path):
    write_csv(tmp_path / "a.csv")
    good = {"format": "table", "train": "a.csv"}
    corpora = {"faulty": good | {"expect": {"test": 999}}, "good": good}
    workflow = Workflow(tmp_path, datasets=["faulty", "rcv1", "good"], corpora=corpora)
    assert "faulty was not run" in workflow.run(fails=True)
    assert "999 were expected" in (workflow.results / "report.html").read_text()
    with (workflow.results / "tables/auto.csv").open() as file:
        assert [row["data set"] for row in csv.DictReader(file)] == ["good"]


def test_the_digest_follows_every_form_of_import(tmp_path):
    files = {
        "__init__": "",
        "reproduction/__init__": "",
        "reproduction/digest": (PROJECT / "src/taxotext/reproduction/digest.py").read_text(),
        "p/__init__": "",
        "p/job": "from . import a\nimport os, taxotext.p.b\ndef f():\n    from ..p.c import x\n",
    } | {f"p/{name}": "x = 1" for name in "abcd"}
    for name, text in files.items():
        (path := tmp_path / f"taxotext/{name}.py").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    code = "from taxotext.reproduction.digest import reached; print(*reached('taxotext.p.job'))"
    found = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert {name.rpartition(".")[2] for name in found} == {"p", "job", "a", "b", "c"}


def _result(true, predicted, trained="abc"):
    def labels(rows):
        return [tuple((name,) for name in row) for row in rows]

    taxonomy = build_task(Dataset([], labels(trained)), None).taxonomy
    truth = Truth.of(taxonomy, labels(true), LabelStyle.of(LabelSyntax(), False), False)
    return EvaluationResult.of(truth, CSR.from_scipy(taxonomy.encode(labels(predicted))))


@pytest.mark.parametrize("predicted", ["abbb", "acbb"])
def test_macro_f1_is_over_the_same_categories_whatever_is_predicted(predicted):
    found = comparable_scores(_result("aabb", predicted), None)
    expected = f1_score(list("aabb"), list(predicted), labels=["a", "b"], average="macro")
    assert (found["macro_f1"], found["micro_f1"]) == pytest.approx((expected, 0.75))


def test_auto_is_not_compared_with_a_model_scored_on_first_labels(monkeypatch, tmp_path):
    results = {
        "auto": _result(["ab", "b"], "ac"),
        "treesvm/all": _result(["ab", "b"], "cc", trained=["0", "c", "b", "a"]),
        "tradeoff/svm": _result(["a", "b"], "ab"),
    }

    monkeypatch.chdir(tmp_path)
    for cell, result in results.items():
        found = comparable_scores(result, None)
        found |= {"standard_macro_f1": found["macro_f1"], "select_seconds": 0, "train_seconds": 0}
        found |= {"predict_seconds": 0, "encode_seconds": 0}
        found |= {"truth_checksum": truth_checksum(result, None)}
        (folder := tmp_path / "results/mine" / cell).mkdir(parents=True)
        (folder / "metrics.json").write_text(json.dumps(found))
    monkeypatch.setattr(Results, "cells", lambda *_: list(results))
    table = make_table(Results({"corpora": {"mine": {"format": "table"}}}, ["mine"]), "auto")
    assert [row[1] for row in table.rows] == ["auto", "treesvm/all"]
    assert "tradeoff on mine" in table.markdown()
