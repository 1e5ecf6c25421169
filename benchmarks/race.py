"""taxotext and its peers, on the same vectors and taxonomy, taking turns in one run."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy import sparse

from taxotext.features.vectors import WEIGHTED
from taxotext.settings import Settings
from taxotext.training import pipeline

CONTENDER = Path(__file__).with_name("contender.py")
HICLASS_SECONDS = 300


def prepare(corpus, folder):
    """Write the corpus as ltc vectors, stemmed and stopped, with features in no helpful order."""
    folder.mkdir(parents=True, exist_ok=True)
    settings = Settings.resolve("svm", language="porter")
    taxonomy = pipeline.build_task(corpus.train, corpus.taxonomy).taxonomy
    featurizer, vectors = pipeline.fit_features(corpus.train.documents, settings, 2)
    blocks = list(corpus.test_blocks())
    shuffled = np.random.default_rng(0).permutation(vectors.width).astype(np.int32)
    for part, datasets, parts in (
        ("train", [corpus.train], [vectors]),
        ("test", blocks, [featurizer.transform(block.documents) for block in blocks]),
    ):
        rows = (each.rows(WEIGHTED)._replace(columns=shuffled[each.features]) for each in parts)
        matrix = sparse.vstack([each.to_scipy(vectors.width) for each in rows], "csr")
        sparse.save_npz(folder / f"{part}.npz", matrix.sorted_indices(), compressed=False)
        labels = taxonomy.encode([row for dataset in datasets for row in dataset.labels])
        np.save(folder / f"{part}-labels.npy", labels.indices)
    np.save(folder / "parent.npy", taxonomy.home)


def turn(system, step, folder, peers_python, limit=None):
    """What one process measured, or nothing if it ran past `limit` seconds."""
    python = sys.executable if system in ("taxotext", "auto") else peers_python
    command = [python, CONTENDER, system, step, folder]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        try:
            output = run.communicate(timeout=limit)[0]
        except subprocess.TimeoutExpired:
            return {}
        finally:
            if run.poll() is None:
                os.killpg(run.pid, signal.SIGKILL)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, command)
    return json.loads(output.splitlines()[-1])


def race(folder, peers_python, rounds, systems=("taxotext", "auto", "PECOS", "napkinXC")):
    """For each system, its measurements in each round."""
    measured = {system: [] for system in systems}
    for _ in range(rounds):
        for system in systems:
            steps = [turn(system, step, folder, peers_python) for step in ("train", "predict")]
            measured[system].append(steps[0] | steps[1])
            print(folder.name, system, measured[system][-1], file=sys.stderr, flush=True)
    return measured
