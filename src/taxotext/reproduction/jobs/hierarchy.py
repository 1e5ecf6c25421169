"""The hierarchy job: read a corpus, and place its labels in the taxonomy."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from taxotext.datasets.catalog import open_corpus, training_data
from taxotext.evaluation.result import Truth
from taxotext.reproduction import store
from taxotext.reproduction.prepared import Key, Places
from taxotext.reproduction.sources import files_of, write_json
from taxotext.task import Task
from taxotext.taxonomy import ROOT, Labels


def build(spec: Mapping[str, Any], status: Path, folder: Path, outline: Path, threads: int) -> None:
    """Write the files that `prepared.py` reads, and the taxonomy's two top levels."""
    corpus = open_corpus(spec, files_of(status), threads=threads)
    data = training_data(spec, corpus)
    places = Places(list(map(data.where, range(data.n_examples))))
    store.write(folder / "train", replace(data, where=places))
    labels: list[Labels] = []
    for number, block in enumerate(corpus.test_blocks()):
        store.write(folder / f"test-{number:06}", block.documents)
        labels += block.labels
    truth = Truth.of(data.taxonomy, labels, data.style, multilabel=True)
    task, used = (
        Task.build(data.taxonomy, data.examples().labels),
        np.unique(data.labels.indices),
    )
    numbers = np.arange(len(labels)) if corpus.held is None else corpus.held
    store.write(folder / "ids", corpus.test_ids() or list(map(str, (numbers + 1).tolist())))
    counts, leaves = task.counts[: data.taxonomy.size], used[data.taxonomy.is_leaf[used]]
    store.write(folder / "key", Key(truth, task.multilabel, numbers, counts, leaves))
    taxonomy = truth.taxonomy
    tops = {
        taxonomy.names[top]: [taxonomy.names[child] for child in taxonomy.children(top)]
        for top in taxonomy.children(ROOT)
    }
    write_json(outline, {"categories": data.taxonomy.size - 1, "top_levels": tops})
