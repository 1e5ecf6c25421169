"""Very many labels, through the command line. SCALE shrinks the data, and LIMIT is in seconds."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from measure import TAXOTEXT, THREADS, bounded, chosen
from scipy import sparse
from synthetic import Generator, Shape, write_lshtc
from wide import METHODS, shown, text_table

from taxotext.evaluation.table import Table

MOST_BYTES, MOST_SECONDS = 12e9, float(os.environ.get("LIMIT", 1800))  # for one command
WORDS_ALONE = {name: METHODS[name] for name in ("svm", "auto")}
GROWTH = {
    "flat, 65,536 labels": (Shape((65_536,), 200_000, 30, 100_000), WORDS_ALONE),
    "parent of 5,000": (Shape((5000,), 100_000, 40, 100_000), WORDS_ALONE),
    "binary, 15 deep": (
        Shape(tuple(2**n for n in range(1, 16)), 100_000, 30, 100_000, skewed=False),
        WORDS_ALONE,
    ),
    "encoder, 30,000 leaves": (
        Shape((30, 1000, 30_000), 400_000, 5, 60_000),
        {"auto": ["--encoder", "english"]},
    ),
}
# LSHTC3's large Wikipedia set. 49 words make about 45 distinct ones.
WIKIPEDIA = Shape((20, 300, 4000, 40_000, 325_056), 2_365_436, 49, 1_617_899, 3, second_parents=0.3)
WIKIPEDIA_TESTS = 20_000
PECOS_TURN = Path(__file__).with_name("large_peer.py")


def _scale():
    return float(os.environ.get("SCALE", 1))


def _scaled(shape, share):
    """Return `shape` with that share of its documents and leaves. A binary tree loses levels."""
    leaves = max(round(shape.levels[-1] * share), 2)
    upper = [n if not shape.skewed else max(round(n * share), 2) for n in shape.levels[:-1]]
    levels = (*(n for n in upper if n < leaves), leaves)
    return replace(shape, levels=levels, documents=max(round(shape.documents * share), 20))


def _run(command):
    """Return a command's seconds, or None if it did not finish, and its cell of the table."""
    measured, stopped, line = bounded(command, MOST_SECONDS, MOST_BYTES)
    cell = shown(measured) + f"; {stopped}, after {line!r}" * bool(stopped)
    print(*command[1:3], cell, file=sys.stderr, flush=True)
    return None if stopped else measured.seconds, cell


def _train_and(verb, files, options):
    """Return `_run`'s results for training on the first file, and for `verb` on the second."""
    train, test, edges = files
    model, threads = train.with_suffix(".taxo"), ["--threads", THREADS]
    command = [TAXOTEXT, "train", train, "-o", model, "--taxonomy", edges, *options, *threads]
    trained, used = _run(command), (None, "not run")
    if trained[0]:
        used = _run([TAXOTEXT, verb, model, test, *threads])
        model.unlink()
    return trained, used


def _write_texts(shape, stem):
    """Write the documents, a tenth of them to predict, and the taxonomy. Return the paths."""
    files = [stem.with_suffix(ending) for ending in (".csv", ".test.csv", ".txt")]
    table = text_table(generator := Generator(shape), shape.documents)
    table.to_csv(files[0], index=False)
    table[: shape.documents // 10].to_csv(files[1], index=False)
    generator.write_edges(files[2])
    return files


def growth(folder, peers):
    rows = []
    for name in chosen(GROWTH):
        shape, methods = GROWTH[name]
        shares = {"tenth": _scale() / 10, "all": _scale()}
        sizes = [_write_texts(_scaled(shape, n), folder / size) for size, n in shares.items()]
        for method, options in methods.items():
            if len(rows) < 2 * len(WORDS_ALONE):  # compiling would flatter the first ratios
                _train_and("predict", sizes[0], options)
            tenth, whole = (_train_and("predict", files, options) for files in sizes)
            for step, small, big in zip(("train", "predict"), tenth, whole, strict=True):
                ratio = f"{big[0] / small[0]:.1f}" if big[0] and small[0] else ""
                rows.append([name, f"{step} {method}", small[1], big[1], ratio])
    title = f"Ten times the documents and labels, at scale {_scale():g}, start-up included"
    return [Table(title, ["", "", "a tenth", "all", "ratio of times"], rows)]


def _write_wikipedia(shape, folder):
    """Write LSHTC files and, for the peer, the same counts and labels as arrays."""
    folder.mkdir(exist_ok=True)
    generator = Generator(shape)
    for part, leaves in (("train", generator.leaves), ("test", generator.leaves[:WIKIPEDIA_TESTS])):
        labels, counts = zip(*(blocks := list(generator.blocks(leaves))), strict=True)
        write_lshtc(folder / f"{part}.txt", blocks)
        sparse.save_npz(folder / f"{part}.npz", sparse.vstack(counts, "csr"), compressed=False)
        np.save(folder / f"{part}-labels.npy", np.concatenate(labels))
    generator.write_edges(folder / "hierarchy.txt")


def wikipedia(folder, peers):
    shape, folder, rows = _scaled(WIKIPEDIA, _scale()), folder / f"wikipedia-{_scale():g}", []
    files = [folder / f"{name}.txt" for name in ("train", "test", "hierarchy")]
    if not files[-1].exists():  # which is written last
        _write_wikipedia(shape, folder)
    for system in chosen([*WORDS_ALONE, "PECOS"]):
        if system == "PECOS":
            trained = _run([peers, PECOS_TURN, "train", folder])
            used = _run([peers, PECOS_TURN, "predict", folder]) if trained[0] else None
        else:
            trained, used = _train_and("evaluate", files, WORDS_ALONE[system])
        rows.append([system, "train", trained[1]])
        rows.append([system, "evaluate", used[1] if used else "not run"])
    title = f"LSHTC3's shape: {shape.documents:,} documents, {shape.levels[-1]:,} leaves in a DAG"
    return [Table(title, ["", "", "time and peak memory"], rows)]
