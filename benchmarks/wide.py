"""Every learner, policy, format and command, on shapes and sizes that the code was not tuned to."""

import sys
from dataclasses import replace

import layouts
import pandas as pd
from measure import TAXOTEXT, THREADS, chosen, corpus, cost, seconds, spread
from synthetic import Generator, Shape, as_texts, write_lshtc

from taxotext import HierarchicalClassifier
from taxotext.evaluation.table import Table
from taxotext.policies import POLICIES
from taxotext.recipes import RECIPES

LIMIT, LONG_LIMIT = 15, 90  # seconds for one command; the second is for auto and svm
TITLES = Shape((20, 400, 4000), 200_000, 8, 60_000)
FORMAT_SIZES, WIDE_DOCUMENTS = (100, 20_000, 200_000), 10_000
# At their largest. The usual size is a tenth of that.
SHAPES = {
    "5,000 children": Shape((5000,), 100_000, 40, 100_000),
    "binary, 15 deep": Shape(tuple(2**n for n in range(1, 16)), 100_000, 30, 100_000, skewed=False),
    "DAG": Shape((10, 100, 1000), 100_000, 60, 100_000, second_parents=0.3),
    "20 labels each": Shape((10, 100, 1000), 30_000, 150, 100_000, labels=20),
    "product titles": TITLES,
    "long texts": Shape((4, 20), 2000, 20_000, 300_000),
}
METHODS = {name: ["--learner", name] for name in RECIPES}
METHODS["auto"] += ["--encoder", "none"]
METHODS |= {name: ["--learner", "svm", "--policy", name] for name in POLICIES if name != "siblings"}


def text_table(generator, documents):
    blocks = generator.blocks(generator.leaves[:documents], 2_000_000 // generator.shape.words)
    return pd.concat(
        pd.DataFrame({"text": as_texts(counts), "label": ["|".join(map(str, n)) for n in labels]})
        for labels, counts in blocks
    )


def shown(measured):
    return f"{measured.seconds:.1f} s, {measured.peak_bytes / 1e6:,.0f} MB"


def _growing(title, commands, limit):
    """Time three ever larger commands and return a table row. Skip any sure to pass `limit`."""
    cells, times = [], []
    for command in commands:
        if len(times) > 1 and 10 * (times[-1] - times[0]) > limit:
            break
        if not (measured := cost(TAXOTEXT, *command, "--threads", THREADS, limit=limit)):
            cells.append(f"over {limit} s")
            break
        cells.append(shown(measured))
        times.append(measured.seconds)
    print(title, *cells, sep=" | ", file=sys.stderr, flush=True)
    return [title, *cells, *["not run"] * (3 - len(cells))]


def shapes(folder, peers):
    tables, edges = [], folder / "edges.txt"
    for name in chosen(SHAPES):
        shape = SHAPES[name]
        generator, sizes = Generator(shape), (100, shape.documents // 10, shape.documents)
        generator.write_edges(edges)
        files, rows = [folder / f"shape-{size}.csv" for size in sizes], []
        for size, file in zip(sizes, files, strict=True):
            text_table(generator, size).to_csv(file, index=False)
        for method, options in METHODS.items():
            pairs = [(file, file.with_suffix(f".{method}.taxo")) for file in files]
            commands = [["train", a, "-o", b, "--taxonomy", edges, *options] for a, b in pairs]
            if not tables:
                cost(TAXOTEXT, *commands[0])  # compiles its kernels
            main = method in ("auto", "svm")
            rows.append(_growing(f"train {method}", commands, LONG_LIMIT if main else LIMIT))
            if main:  # the same documents for each model, which shows what its size costs
                text_table(generator, min(2000, sizes[1])).to_csv(some := folder / "some.csv")
                commands = [["predict", model, some] for _, model in pairs if model.exists()]
                rows.append(_growing(f"predict {method}", commands, LONG_LIMIT))
            for _, model in pairs:
                model.unlink(missing_ok=True)
        tables.append(Table(name, ["documents", *(f"{size:,}" for size in sizes)], rows))
    return tables


def formats(folder, peers):
    generator, sizes, columns = Generator(TITLES), FORMAT_SIZES, []
    for size in sizes:
        table, stem, model = text_table(generator, size), folder / "titles", folder / "titles.taxo"
        writers = {
            "csv": lambda path, table=table: table.to_csv(path, index=False),
            "jsonl": lambda path, table=table: table.to_json(path, orient="records", lines=True),
            "parquet": table.to_parquet,
            "xlsx": lambda path, table=table: table.to_excel(path, index=False),
        }
        commands = {}
        for ending, write in writers.items():
            write(file := stem.with_suffix(f".{ending}"))
            out = folder / f"out.{ending}"
            commands[f"train nb from {ending}"] = "train", file, "-o", model, "--learner", "nb"
            commands[f"predict, {ending} to {ending}"] = "predict", model, file, "-o", out
        csv, numbered = stem.with_suffix(".csv"), stem.with_suffix(".svm")
        write_lshtc(numbered, generator.blocks(generator.leaves[:size]))
        commands |= {
            "train nb from LSHTC": ("train", numbered, "-o", model, "--learner", "nb"),
            "train svm --holdout": ("train", csv, "-o", model, "--learner=svm", "--holdout=0.1"),
            "predict --top-k 5": ("predict", model, csv, "--top-k", 5),
            "evaluate --report": ("evaluate", model, csv, "--report", folder / "page.html"),
            "explain": ("explain", model, table.text.iloc[0]),
            "inspect": ("inspect", model),
            "train auto": ("train", csv, "-o", model, "--encoder", "none"),
            "predict --min-confidence": ("predict", model, csv, "--min-confidence", 0.5),
        }
        # The product titles' labels are ids, so each model needs their taxonomy.
        generator.write_edges(edges := folder / "edges.txt")
        for name, command in commands.items():
            commands[name] = (*command, *["--taxonomy", edges] * (command[0] == "train"))
        commands |= layouts.weekly_commands(folder, table, csv, model)
        commands |= layouts.corpus_commands(folder, table, generator.parent)
        commands |= layouts.taxonomy_commands(folder, size // 4)
        columns.append({name: shown(cost(TAXOTEXT, *each)) for name, each in commands.items()})
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return [
        Table(
            "Formats and commands; a taxonomy has a quarter as many categories",
            ["product titles", *(f"{n:,}" for n in sizes)],
            rows,
        )
    ]


def threads(folder, peers):
    """Time the estimator's `fit` and `predict` on texts, with one thread and with several."""
    uscode = corpus("uscode").train
    shape = replace(SHAPES["5,000 children"], documents=WIDE_DOCUMENTS)
    wide = text_table(Generator(shape), shape.documents)
    paths = [" > ".join(labels[0]) for labels in uscode.labels]
    rows = []
    for name, texts, labels, learner in (
        ("uscode", uscode.documents, paths, "svm"),
        ("uscode", uscode.documents, paths, "auto"),
        ("5,000 children", list(wide.text), list(wide.label), "svm"),
    ):
        model = HierarchicalClassifier(
            learner=learner, encoder="none" if learner == "auto" else None
        )
        model.fit(texts[:500], labels[:500])
        for step, arguments in (("fit", (texts, labels)), ("predict", (texts,))):

            def timed(count, step=step, arguments=arguments, model=model):
                return seconds(lambda: getattr(model.set_params(n_jobs=count), step)(*arguments))

            turns = [(timed(1), timed(THREADS)) for _ in range(3)]
            times = (f"{min(side):.2f}" for side in zip(*turns, strict=True))
            rows.append([name, learner, step, *times, spread([a / b for a, b in turns], ".2f")])
    columns = ["data", "learner", "step", "1 thread (s)", f"{THREADS} threads (s)", "ratio"]
    return [Table("Threads", columns, rows)]
