"""The workflow, the command line and Python make the same model."""

import csv

import numpy as np
import pytest
import tiny_encoder
from made_up import texts, write_csv
from runs import Workflow
from safetensors.numpy import load_file

from taxotext import HierarchicalClassifier, load

RECIPES = {
    "words": {"learner": "auto", "encoder": "none", "C": 2},
    "encoder": {"learner": "auto", "encoder": "tiny"},
    "svm": {"learner": "svm"},
    "flat": {"learner": "flat"},
    "nb": {"learner": "nb", "policy": "best-global", "beta": 20},
    "boost": {"learner": "boost", "rounds": 20},
    "logistic": {"learner": "sklearn.linear_model.LogisticRegression"},
}
pytestmark = pytest.mark.xdist_group("fronts")


def rows(corpus):
    """The texts, labels and weights. In `several`, every third text has two labels."""
    documents, labels = texts(120)
    if corpus == "one":
        return documents, labels, None
    for at in range(0, 119, 3):
        documents[at] += f" {documents[at + 1]}"
        labels[at] += f"|{labels[at + 1]}"
    return documents, labels, [1 + at % 4 for at in range(120)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A run of every recipe on both corpora, `several` in shards."""
    folder = tmp_path_factory.mktemp("fronts")
    tiny_encoder.write(folder / "tiny")
    write_csv(folder / "test.csv", 30, seed=1)
    corpora = {"one": {}, "several": {"weight": "w", "shards": 2}}
    for name, corpus in corpora.items():
        documents, labels, weights = rows(name)
        with (folder / f"{name}.csv").open("w", newline="") as file:
            table = zip(documents, labels, weights or [1] * 120, strict=True)
            csv.writer(file).writerows([("text", "label", "w"), *table])
        corpus |= {"format": "table", "train": f"{name}.csv", "test": "test.csv"}
    compare = {"recipes": [{"name": name} | each for name, each in RECIPES.items()], "seeds": [0]}
    workflow = Workflow(folder, datasets=[*corpora], corpora=corpora, compare=compare)
    workflow.run(*(f"results/{c}/seed-0/compare/{r}/model.taxo" for c in corpora for r in RECIPES))
    return folder


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("corpus", ["one", "several"])
def test_the_three_fronts_make_the_same_model(folder, corpus, recipe, taxotext, monkeypatch):
    monkeypatch.chdir(folder)
    options, cell = RECIPES[recipe], folder / f"results/{corpus}/seed-0/compare/{recipe}/model.taxo"
    flags = [
        f"--{key}={value}" if key in ("learner", "policy") else f"--set={key}={value}"
        for key, value in options.items()
    ]
    taxotext("train", f"{corpus}.csv", "-o", "cli", *flags, *["--weight=w"] * (corpus == "several"))
    assert (folder / "cli").read_bytes() == cell.read_bytes()
    # Python's facts also say in which types the labels came.
    HierarchicalClassifier(**options).fit(*rows(corpus)).save("python")
    ours, theirs = load_file("python"), load_file(cell)
    assert ours.keys() == theirs.keys()
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours.keys() - {"facts"})
    assert load("python").model_.settings == load(cell).model_.settings
    assert all(load(cell).predict_top_k(["", "xq zzkj", *texts(9, seed=2)[0]], None))


def test_they_learn_alike_from_a_pool_also_in_shards(tmp_path, taxotext, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, count, seed in (("few.csv", 30, 0), ("pool.csv", 300, 1), ("test.csv", 12, 2)):
        write_csv(tmp_path / name, count, seed)
    corpus = {"format": "table", "train": "few.csv", "test": "test.csv", "pool": "pool.csv"}
    workflow = Workflow(tmp_path, datasets=["mine"], corpora={"mine": corpus}, shards=2)
    workflow.run("results/mine/auto/model.taxo", "results/mine/treenb/siblings/metrics.json")
    assert "Learned from" in taxotext("train", "few.csv", "--pool", "pool.csv", "-o", "cli").err
    HierarchicalClassifier().fit(*texts(30), pool=texts(300, 1)[0]).save("python")
    ours = load_file("cli")
    for other in map(load_file, ("python", "results/mine/auto/model.taxo")):
        assert all(np.array_equal(ours[name], other[name]) for name in ours.keys() - {"facts"})
