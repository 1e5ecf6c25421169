"""taxotext and the usual text classifiers on short texts, each from raw texts to labels."""

import json
import sys
from pathlib import Path

from measure import THREADS, WITH_PYTORCH, chosen, corpus, last_line

from taxotext.evaluation.table import Number, Table
from taxotext.io.source import concatenate

CONTENDER = Path(__file__).with_name("text_contender.py")
CORPORA = ["banking77", "clinc150", "hwu64"]
LIMIT = 7200  # seconds of training
OURS = ("taxotext", "taxotext, no encoder")
TUNED = "taxotext, fine-tuned"
RIVALS = {"sentence-transformers": OURS[0], "fastText": OURS[1], "SetFit": TUNED}
RIVALS["sentence-transformers, multilingual"] = OURS[0]
ENGLISH = [*OURS, "fastText", "sentence-transformers"]
# Each measurement's title, and its unit in seconds. One text has a mean too, because taxotext
# encodes only some texts and the median may be of one that it did not.
COSTS = {
    "train_seconds": ("train (s)", 1),
    "batch_seconds": ("batch (µs a text)", 1e-6),
    "one_seconds": ("one text, median (µs)", 1e-6),
    "one_mean_seconds": ("one text, mean (µs)", 1e-6),
}
_POOLS = [f"{pool}_NUM_THREADS={THREADS}" for pool in ("OMP", "OPENBLAS", "MKL", "RAYON")]


def _race(name, systems, folder, peers):
    """Return, and store for the chart, each system's measurements: None if it was stopped."""
    data, file = corpus(name), folder / f"{name}.texts.json"
    parts = {"train": data.train, "test": concatenate(data.test_blocks())}
    written = {
        part: [each.documents, [" > ".join(labels[0]) for labels in each.labels]]
        for part, each in parts.items()
    }
    file.write_text(json.dumps(written))
    measured = {}
    for system in systems:
        own = dict.fromkeys(OURS, sys.executable) | {TUNED: WITH_PYTORCH / "python"}
        python = own.get(system, peers)
        measured[system] = last_line(["env", *_POOLS, python, CONTENDER, system, file, LIMIT])
        print(name, system, measured[system], file=sys.stderr, flush=True)
    (folder / f"{name}.short.json").write_text(json.dumps(measured))
    return measured


def _cells(found):
    if not found:
        return ["stopped", f"> {LIMIT}", *[""] * (len(COSTS) - 1)]
    costs = (
        Number(found[key] / unit, ",.2f" if unit == 1 else ",.0f")
        for key, (_, unit) in COSTS.items()
    )
    return [Number(found["accuracy"]), *costs]


def _tables(names, systems, folder, peers):
    rows, ratios = [], []
    for name in names:
        measured = _race(name, systems, folder, peers)
        rows += [[name, system, *_cells(found)] for system, found in measured.items()]
        for peer, system in RIVALS.items():
            if (theirs := measured.get(peer)) and (ours := measured[system]):
                lead = Number(ours["accuracy"] - theirs["accuracy"], "+.3f")
                times = (Number(theirs[key] / ours[key], ",.1f") for key in COSTS)
                ratios.append([name, system, peer, lead, *times])
    titles = [title for title, _ in COSTS.values()]
    steps = [title.partition(" (")[0] for title in titles]
    return [
        Table("Accuracy and time, from raw texts", ["corpus", "system", "accuracy", *titles], rows),
        Table(
            "taxotext's lead in accuracy, and how many times as fast it is",
            ["corpus", "system", "against", "accuracy", *steps],
            ratios,
        ),
    ]


def short(folder, peers):
    return _tables(chosen(CORPORA), ENGLISH, folder, peers)


def setfit(folder, peers):
    names = [f"{name}-10" for name in chosen(CORPORA)]
    return _tables(names, [OURS[0], TUNED, "SetFit"], folder, peers)


def multilingual(folder, peers):
    systems = [OURS[0], "sentence-transformers, multilingual"]
    return _tables(chosen(["massive-de", "massive-ja"]), systems, folder, peers)
