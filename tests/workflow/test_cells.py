"""Single cells on a user's own corpus."""

import json
import os
import signal
import subprocess
import time

import numpy as np
import pytest
from made_up import texts, write_csv
from runs import Workflow

from taxotext import HierarchicalClassifier, load

CELL = "results/mine/treesvm/siblings"


def own_corpus(folder, **more):
    corpus = {"format": "table", "train": "train.csv", "test": "test.csv"} | more
    workflow = Workflow(folder, datasets=["mine"], corpora={"mine": corpus})
    write_csv(folder / "train.csv")
    write_csv(folder / "test.csv", 30, seed=1)
    return workflow


@pytest.fixture
def workflow(tmp_path):
    return own_corpus(tmp_path)


def answers(lines):
    return [(row["labels"], row["confidences"]) for row in map(json.loads, lines.splitlines())]


def test_a_cell_is_built_alone_and_once_until_its_data_changes(workflow):
    workflow.run(f"{CELL}/metrics.json")
    assert [path.parent for path in workflow.folder.rglob("*.taxo")] == [workflow.folder / CELL]
    metrics = workflow.read("mine/treesvm/siblings/metrics.json")
    assert (metrics["n_train"], metrics["n_test"], metrics["mean_negatives"]) == (120, 30, 40)
    assert "Nothing to be done" in workflow.run(f"{CELL}/metrics.json")
    write_csv(workflow.folder / "test.csv", 12, seed=1)
    workflow.run(f"{CELL}/metrics.json")
    assert workflow.read("mine/treesvm/siblings/metrics.json")["n_test"] == 12


@pytest.mark.parametrize(
    ("cell", "options"),
    [
        ("auto", {}),
        ("tradeoff/adaptive-inf-0", {"learner": "adaptive", "tau": "inf,0", "prune": 0}),
        (
            "treeboost/best-local-3",
            {"learner": "boost", "policy": "best-local", "k": 3, "search": "threshold"},
        ),
    ],
)
def test_all_fronts_make_the_same_predictions(workflow, taxotext, cell, options):
    workflow.run(f"results/mine/{cell}/metrics.json")
    folder, test = workflow.results / "mine" / cell, texts(30, seed=1)[0]
    expected = answers((folder / "predictions.jsonl").read_text())
    flags = [
        f"--{key}={value}" if key in ("learner", "policy") else f"--set={key}={value}"
        for key, value in options.items()
    ]
    model, output = workflow.folder / "m.taxo", workflow.folder / "out.jsonl"
    taxotext("train", workflow.folder / "train.csv", "-o", model, *flags)
    taxotext("predict", model, workflow.folder / "test.csv", "-o", output)
    assert answers(output.read_text()) == expected
    for each in (HierarchicalClassifier(**options).fit(*texts()), load(folder / "model.taxo")):
        for pairs, row in zip(each.predict_top_k(test, None), expected, strict=True):
            assert [(label, pytest.approx(share, abs=1e-6)) for label, share in pairs] == [
                *zip(*row, strict=True)
            ]


def test_shards_gather_the_same_model_and_a_lost_one_reruns_alone(workflow):
    model = workflow.folder / CELL / "model.taxo"
    workflow.run(f"{CELL}/model.taxo")
    whole = model.read_bytes()
    workflow.run(f"{CELL}/model.taxo", shards=3)
    assert model.read_bytes() == whole
    shards = sorted(model.parent.glob("shards/*"))
    shards[1].unlink()
    model.unlink()
    jobs = {job.rpartition("/")[2] for job in workflow.pending(f"{CELL}/model.taxo", shards=3)}
    assert jobs == {"shard-2-of-3", "train"}
    workflow.run(f"{CELL}/model.taxo", shards=3)
    assert model.read_bytes() == whole


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"mirorr": "x"}, "unknown key 'mirorr' at the top level. The nearest is 'mirror'"),
        ({"learners": {"treeboost": {"round": 5}}}, "no parameter 'round'"),
        ({"policies": {"policies": ["sibling"]}}, "no policy"),
        ({"datasets": ["reuters"]}, "no corpus 'reuters'"),
    ],
)
def test_a_misspelt_config_is_refused_before_any_job(workflow, config, message):
    printed = workflow.run(fails=True, **config)
    assert message in printed
    assert "Traceback" not in printed
    assert not workflow.results.exists()


def test_a_damaged_archive_is_an_error_and_is_not_trusted(tmp_path):
    workflow = Workflow(tmp_path, datasets=["reuters21578"])
    (archive := tmp_path / "mirror/reuters21578/reuters21578.tar.gz").parent.mkdir(parents=True)
    archive.write_bytes(b"\x1f\x8b" + np.random.default_rng(0).bytes(999))
    assert f"{archive} is damaged or cut short" in workflow.run(fails=True)
    assert not (workflow.results / "reuters21578/status.json").exists()


def test_a_run_that_is_killed_is_finished_by_the_next(tmp_path):
    calm, killed = own_corpus(tmp_path / "calm"), own_corpus(tmp_path / "killed")
    target = f"{CELL}/predictions.jsonl"
    calm.run(target)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(killed.command(target), process_group=0, **quiet) as running:
        # The first of the hierarchy job's files: its folder is now half written.
        while not list(killed.results.glob("mine/prepared/*/*train")):
            assert running.poll() is None
            time.sleep(0.002)
        os.killpg(running.pid, signal.SIGKILL)
    killed.run("--unlock")
    assert "rule hierarchy" in killed.run(target)
    assert (killed.folder / target).read_bytes() == (calm.folder / target).read_bytes()
