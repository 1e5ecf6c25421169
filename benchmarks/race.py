"""taxotext and its peers, on the same vectors and taxonomy, taking turns in one run."""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

import numpy as np
import synthetic
from measure import THREADS, build_task, corpus, last_line, seconds, spread
from scipy import sparse

from taxotext import HierarchicalClassifier, load
from taxotext.datasets.catalog import open_corpus
from taxotext.evaluation.table import Table
from taxotext.features.vectors import WEIGHTED
from taxotext.recipes import Recipe
from taxotext.training import preparation

CONTENDER = Path(__file__).with_name("contender.py")
OURS, PEERS = ("taxotext", "auto"), ("PECOS", "napkinXC")
PREDICTIONS = 2  # turns; in each, a quick batch is the best of three
FLAT_TURNS, HICLASS_SECONDS = 2, 120
# Each measurement's title, and its unit in seconds or bytes.
COSTS = {
    "train_seconds": ("train (s)", 1),
    "beam_1_seconds": ("predict, beam 1 (µs a document)", 1e-6),
    "beam_10_seconds": ("predict, beam 10 (µs a document)", 1e-6),
    "one_seconds": ("predict one vector (µs)", 1e-6),
    "model_bytes": ("model (MB)", 1e6),
    "peak_bytes": ("peak memory in training (MB)", 1e6),
}


def _prepare(corpus, folder):
    """Write the corpus as ltc vectors, stemmed and stopped, with features in no helpful order."""
    folder.mkdir(parents=True, exist_ok=True)
    recipe = Recipe.resolve("svm", language="porter")
    taxonomy = build_task(corpus.train, corpus.taxonomy).taxonomy
    featurizer, vectors = preparation.fit_features(corpus.train.documents, recipe, THREADS)
    blocks = list(corpus.test_blocks())
    shuffled = np.random.default_rng(0).permutation(vectors.width).astype(np.int32)
    for part, datasets, parts in (
        ("train", [corpus.train], [vectors]),
        ("test", blocks, [featurizer.transform(block.documents) for block in blocks]),
    ):
        rows = (each.rows(WEIGHTED)._replace(indices=shuffled[each.features]) for each in parts)
        matrix = sparse.vstack([each.to_scipy(vectors.width) for each in rows], "csr")
        sparse.save_npz(folder / f"{part}.npz", matrix.sorted_indices(), compressed=False)
        labels = taxonomy.encode([row for dataset in datasets for row in dataset.labels])
        np.save(folder / f"{part}-labels.npy", labels.indices)
    np.save(folder / "parent.npy", taxonomy.primary_parent)
    return folder


def _turn(system, step, folder, peers, limit=None):
    python = sys.executable if system in OURS else peers
    return last_line([python, CONTENDER, system, step, folder], limit)


def leads(measured, key, ours="taxotext"):
    """Return, for each round, the better peer's cost divided by that of `ours`."""
    systems = [ours, *(system for system in measured if system not in OURS)]
    rounds = zip(*(measured[system][key] for system in systems), strict=True)
    return [min(peers) / own for own, *peers in rounds]


def _take_turns(rivals, steps, folder, peers):
    measured = {system: defaultdict(list) for system in (*OURS, *rivals)}
    for step in steps:
        for system, results in measured.items():
            for key, value in (found := _turn(system, step, folder, peers)).items():
                results[key].append(value)
            print(system, found, file=sys.stderr, flush=True)
    return measured


def _table(title, measured, costs, accuracies):
    def medians(key, unit, style):
        values = (median(results[key]) for results in measured.values())
        return [format(value / unit, style) for value in values]

    rows = [
        [name, *medians(key, unit, ",.1f"), *(spread(leads(measured, key, n), ".2f") for n in OURS)]
        for key, (name, unit) in costs.items()
    ]
    rows += [[name, *medians(key, 1, ".3f"), "", ""] for key, name in accuracies.items()]
    columns = ["", "svm", *list(measured)[1:], "best peer / svm", "best peer / auto"]
    return Table(title, columns, rows)


def _race(name, folder, peers, rivals, trainings, real):
    measured = _take_turns(rivals, ["train"] * trainings + ["predict"] * PREDICTIONS, folder, peers)
    folder.with_name(f"{name}.race.json").write_text(json.dumps(measured))
    accuracies = {f"beam_{n}_accuracy": f"accuracy, beam {n}" for n in (1, 10) if real}
    title = f"{name}: medians of {trainings} and {PREDICTIONS} turns"
    return [_table(title, measured, COSTS, accuracies)]


def _from_text(data, path):
    """Return the table of `auto` trained on the texts themselves, as it is once saved."""
    model = HierarchicalClassifier(encoder="none", n_jobs=THREADS)
    paths = [" > ".join(labels[0]) for labels in data.train.labels]
    model.fit(data.train.documents[:500], paths[:500])  # loads the kernels
    took = seconds(lambda: model.fit(data.train.documents, paths))
    model.save(path)
    model, right = load(path), []
    for block in data.test_blocks():
        truth = [" > ".join(labels[0]) for labels in block.labels]
        right += list(np.asarray(model.predict(block.documents)) == truth)
    row = ["auto", f"{took:.1f}", f"{path.stat().st_size / 1e6:.1f}", f"{np.mean(right):.4f}"]
    return Table("uscode from text, no encoder", ["", "train (s)", "model (MB)", "accuracy"], [row])


def uscode(folder, peers):
    data = corpus("uscode")
    raced = _race("uscode", _prepare(data, folder / "uscode"), peers, PEERS, 3, real=True)
    return [*raced, _from_text(data, folder / "uscode-text.taxo")]


def flat(folder, peers):
    """Race on uscode's leaves alone, numbered at random so that their order tells nothing."""
    folder = _prepare(corpus("uscode"), folder / "flat")
    parent, known = np.load(folder / "parent.npy"), np.unique(np.load(folder / "train-labels.npy"))
    numbers = np.zeros(len(parent), np.int64)  # 0, which no system answers, for the unknown
    numbers[known] = 1 + np.random.default_rng(0).permutation(len(known))
    for file in (folder / "train-labels.npy", folder / "test-labels.npy"):
        np.save(file, numbers[np.load(file)])
    np.save(folder / "parent.npy", np.zeros(len(known) + 1, parent.dtype))
    measured = _take_turns(["PECOS, clustering"], ["train", "default"] * FLAT_TURNS, folder, peers)
    costs = {key: COSTS[key] for key in ("train_seconds", "model_bytes", "peak_bytes")}
    costs["seconds"] = "predict (µs a document)", 1e-6
    title = f"uscode as {len(known):,} flat labels, default beams: medians of {FLAT_TURNS} turns"
    return [_table(title, measured, costs, {"accuracy": "accuracy"})]


def dmoz(folder, peers):
    files = {path.name: path for path in synthetic.full_size("dmoz-sized", folder).iterdir()}
    spec = {"format": "lshtc", "train": "train.txt", "test": "test.txt"}
    read = open_corpus(spec | {"taxonomy": "hierarchy.txt"}, files, threads=THREADS)
    return _race("dmoz-sized", _prepare(read, folder / "dmoz"), peers, PEERS[:1], 1, real=False)


def hiclass(folder, peers):
    vectors, rows = _prepare(corpus("uscode"), folder / "uscode"), []
    for system in ("taxotext", "HiClass"):
        found = _turn(system, "train", vectors, peers, HICLASS_SECONDS)
        rows.append([system, f"{found['train_seconds']:.1f}" if found else f"> {HICLASS_SECONDS}"])
    return [Table("Training on uscode", ["", "seconds"], rows)]
