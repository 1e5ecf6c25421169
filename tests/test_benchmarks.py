"""Each part of the benchmarks, at a tiny size. Commands run in this process, and no peer runs."""

import json
import runpy
import subprocess
import sys
import time
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from taxotext import Taxonomy
from taxotext.dataset import Dataset
from taxotext.datasets.catalog import Corpus
from taxotext.io.source import Layout


@pytest.fixture
def benchmark(project, monkeypatch):
    """Import a module of benchmarks/, with the given globals replaced."""
    monkeypatch.syspath_prepend(project / "benchmarks")

    def load(name, **replaced):
        module = import_module(name)
        for key, value in replaced.items():
            monkeypatch.setattr(module, key, value)
        return module

    return load


@pytest.fixture
def shape(benchmark):
    synthetic = benchmark("synthetic")
    tiny = synthetic.Shape((2, 4), 200, 12, 150)
    benchmark("synthetic", DMOZ=tiny, RCV1=dict.fromkeys(synthetic.RCV1, 20))
    return tiny


@pytest.fixture
def corpus(benchmark, shape):
    synthetic = benchmark("synthetic")
    generator = synthetic.Generator(shape)
    labels, counts = generator.draw(generator.leaves)
    paths = [((f"top{generator.parent[leaf]}", f"leaf{leaf}"),) for leaf in labels[:, 0]]
    data = Dataset(synthetic.as_texts(counts), paths)
    return lambda name: Corpus(
        data, None, Layout(), lambda: iter([data]), False, None, lambda: None, None
    )


@pytest.fixture
def cost(benchmark, taxotext):
    measure = benchmark("measure")

    def run(program, *arguments, limit=None):
        if program == measure.TAXOTEXT:
            taxotext(*arguments)
        return measure.Cost(0.1, 10**6)

    return run


def test_a_commands_time_and_memory_are_measured(benchmark):
    cost = benchmark("measure").cost
    assert 50e6 < cost(sys.executable, "-c", "b'x' * 50_000_000").peak_bytes < 100e6
    assert cost(sys.executable, "-c", "import time; time.sleep(9)", limit=0.1) is None


def test_the_contenders_load_without_taxotext(project, benchmark, monkeypatch):
    for name in [name for name in sys.modules if name.partition(".")[0] == "taxotext"]:
        monkeypatch.setitem(sys.modules, name, None)
    assert "PECOS" in runpy.run_path(str(project / "benchmarks/contender.py"))["SYSTEMS"]
    assert "SetFit" in runpy.run_path(str(project / "benchmarks/text_contender.py"))["SYSTEMS"]


@pytest.mark.parametrize(
    ("part", "rows"), [("uscode", 8), ("flat", 5), ("dmoz", 6), ("hiclass", 2)]
)
def test_races(benchmark, corpus, tmp_path, monkeypatch, capsys, part, rows):
    measured = {}

    def last_line(command, limit=None):
        _, script, system, step, folder = map(str, command)
        system = "auto" if system == "auto" else "taxotext"  # which stands in for the peers
        if (system, step) not in measured:
            monkeypatch.setattr(sys, "argv", [script, system, step, folder])
            runpy.run_path(script, run_name="__main__")
            measured[system, step] = json.loads(capsys.readouterr().out)
        return measured[system, step]

    race = benchmark("race", corpus=corpus, last_line=last_line)
    table, *others = getattr(race, part)(tmp_path, None)
    assert len(table.rows) == rows
    if part == "flat":
        assert not np.load(tmp_path / "flat/parent.npy").any()
        assert measured["auto", "default"]["accuracy"] > 0.5
    if part == "uscode":
        assert float(others[0].rows[0][-1]) > 0.5
        majority = np.bincount(labels := np.load(tmp_path / "uscode/test-labels.npy")).max()
        assert measured["taxotext", "predict"]["beam_10_accuracy"] > majority / len(labels)
        benchmark("chart").draw(tmp_path, tmp_path / "speed.png")
        assert (tmp_path / "speed.png").read_bytes().startswith(b"\x89PNG")


def test_a_command_is_stopped_at_either_limit(benchmark):
    bounded = benchmark("measure").bounded
    script = "import time; print('a', flush=True); b = b'x' * 80_000_000; time.sleep(9)"
    assert bounded([sys.executable, "-c", script], 9, 5e7)[1:] == ("stopped at 0.05 GB", "a")
    assert bounded([sys.executable, "-c", script], 0.1, 1e9)[1] == "stopped at 0.1 s"
    assert bounded([sys.executable, "-c", "exit('b')"], 9, 1e9)[1:] == ("failed with status 1", "b")


@pytest.mark.parametrize(
    ("part", "cases", "scale", "rows"),
    [("growth", "flat parent binary", "0.001", 12), ("wikipedia", "svm auto", "0.0001", 4)],
)
def test_large_label_sets(benchmark, cost, tmp_path, monkeypatch, part, cases, scale, rows):
    monkeypatch.setenv("CORPORA", cases)
    monkeypatch.setenv("SCALE", scale)
    large = benchmark("large", bounded=lambda command, *limits: (cost(*command), None, ""))
    (table,) = getattr(large, part)(tmp_path, None)
    assert len(table.rows) == rows


def test_steps(benchmark, corpus, cost, tmp_path):
    steps = benchmark("steps", corpus=corpus, cost=cost)
    side_by_side = steps._side_by_side
    benchmark("steps", _side_by_side=lambda ours, theirs, rounds: side_by_side(ours, theirs, 1))
    (table,) = steps.steps(tmp_path, None)
    assert len(table.rows) == len(json.loads((tmp_path / "steps.json").read_text())) == 7


@pytest.mark.parametrize("part", ["shapes", "formats", "threads"])
def test_shapes_formats_and_threads(benchmark, shape, corpus, cost, tmp_path, part):
    sizes = {"SHAPES": {"5,000 children": shape}, "FORMAT_SIZES": (100,), "WIDE_DOCUMENTS": 100}
    wide = benchmark("wide", corpus=corpus, cost=cost, TITLES=shape, **sizes)
    (table,) = getattr(wide, part)(tmp_path, None)
    assert len(table.rows) == {"shapes": len(wide.METHODS) + 2, "formats": 36, "threads": 6}[part]
    assert "not run" not in table.text()


@pytest.mark.parametrize("part", ["reuters", "scale"])
def test_workflow_targets_exist(benchmark, shape, mirror, tmp_path, part):
    """Snakemake only plans the jobs, once for each folder. tests/workflow runs them."""
    targets = {}

    def cost(*command):
        first, last = command.index("--snakefile") + 2, command.index("--cores")
        targets.setdefault(command[:first] + command[last:], set()).update(command[first:last])
        results = Path(command[command.index("--directory") + 1]) / "results"
        for folder in ("logs", "reuters21578/treesvm/siblings"):
            (results / folder).mkdir(parents=True, exist_ok=True)
        (results / "logs/a.log").write_text("train a\nDone in 1.5 s, with 1,200 MB\n")
        return benchmark("measure").Cost(0.1, 10**6)

    tables = getattr(benchmark("workflow", cost=cost), part)(tmp_path, None)
    assert tables[-1].text().split()[-4:] == ["train", "1", "1.5", "1,200"]
    for (program, *options), names in targets.items():
        command = [program, *sorted(names), "--dry-run", *map(str, options)]
        planned = subprocess.run(command, capture_output=True, text=True, check=False)
        assert planned.returncode == 0, planned.stdout + planned.stderr


def test_precision_and_rounds(benchmark, corpus, tmp_path):
    weekly = benchmark("weekly", corpus=corpus, CORPORA=["any"])
    [row] = weekly.precision(tmp_path, None)[0].rows
    assert 0 < row[2].value <= 1

    def with_taxonomy(name):
        data = corpus(name)
        return replace(data, taxonomy=Taxonomy.from_paths(row[0] for row in data.train.labels))

    weekly = benchmark("weekly", corpus=with_taxonomy, ROUNDS=2, REVIEWED={"any": 20})
    (table,) = weekly.rounds(tmp_path / "data", None)
    assert [row[0].value for row in table.rows] == [0, 20, 40]
    assert table.rows[-1][1].value > table.rows[0][1].value
    assert (tmp_path / "rounds.png").exists()


def test_accuracy(benchmark, tmp_path):
    (table,) = benchmark("accuracy", CORPORA=["pydocs"]).accuracy(tmp_path, None)
    assert 0 < float(dict(table.rows)["auto"]) <= 1


@pytest.mark.parametrize(("part", "systems"), [("short", 4), ("setfit", 3)])
def test_short_texts(benchmark, corpus, tmp_path, monkeypatch, capsys, part, systems):
    measured = {}

    def last_line(command):
        python, script, system, file, limit = map(str, command[-5:])
        assert (python == "peers") != system.startswith("taxotext")
        if python != "peers":
            untuned = system.removesuffix(", fine-tuned")  # tests/pytorch has that one
            monkeypatch.setattr(sys, "argv", [script, untuned, file, limit])
            runpy.run_path(script, run_name="__main__")
            measured[system] = json.loads(capsys.readouterr().out)
            return measured[system]
        # In place of the peers: fastText is stopped, and the others take twice their rival's time.
        rival = measured[short.RIVALS[system]]
        slower = {key: 2 * value for key, value in rival.items()} | {"accuracy": 0}
        return None if system == "fastText" else slower

    monkeypatch.setenv("CORPORA", "hwu64")
    short = benchmark("short", corpus=corpus, last_line=last_line)
    times, ratios = getattr(short, part)(tmp_path, "peers")
    assert len(times.rows) == systems
    assert ("stopped" in times.text()) == (part == "short")
    assert [[cell.value for cell in row[4:]] for row in ratios.rows] == [[2] * 4]
    assert all(row[3].value > 0.5 for row in ratios.rows)
    benchmark("chart").draw_short(tmp_path, tmp_path / "short.png")
    assert (tmp_path / "short.png").read_bytes().startswith(b"\x89PNG")


def test_training_is_stopped_at_the_limit(benchmark):
    class Slow:
        def train(self, texts, labels):
            time.sleep(9 * (len(texts) > 5))

        def predict(self, texts):
            return texts

    data = ["a"] * 6, ["a"] * 6
    assert benchmark("text_contender").turn(Slow(), data, data, 0.05) is None


def test_encoder(benchmark, mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("CORPORA", "clinc150-5")
    left_out = []

    def leaving_out(recipe, name):  # refitting the priors takes minutes
        left_out.append(name)
        return recipe

    scored, separated = benchmark("accuracy", leaving_out=leaving_out).encoder(tmp_path, None)
    assert [row[1] for row in scored.rows] == ["default", "none"]
    assert left_out == ["clinc150-5"] * 2
    assert all(float(row[2]) > 0.5 for row in scored.rows)
    assert [row[2].value > 0.7 for row in separated.rows] == [True, True]


def test_fine_tuning(benchmark, mirror, taxotext, tmp_path):
    def cost(program, *arguments):  # tests/pytorch has the tuning itself
        taxotext(*(each for each in arguments if each != "--fine-tune"))
        return benchmark("measure").Cost(0.1, 10**6)

    part = benchmark("accuracy", cost=cost, TUNED_CORPORA=["clinc150-5"])
    (table,) = part.fine_tuning(tmp_path, None)
    assert [float(row[2]) > 0.5 and row[6].value > 0.7 for row in table.rows] == [True, True]


def test_the_server_is_loaded_and_compared_with_predict(benchmark, corpus, cost, tmp_path):
    small = {"CLIENTS": 4, "SECONDS": 0.5, "SINGLE_TEXTS": 5}
    part = benchmark("serve", corpus=corpus, cost=cost, **small)
    latency, load, memory = part.serve(tmp_path, None)
    requests, errors, different = (cell.value for cell in load.rows[0][:3])
    assert requests > 0 and errors == different == 0
    assert len(latency.rows) == 3 and len(memory.rows) == part.SAMPLES + 1


def test_the_page_for_labelling_is_timed(benchmark, corpus, tmp_path):
    (table,) = benchmark("serve", corpus=corpus, POOL_TEXTS=300, DECISIONS=3).label(tmp_path, None)
    assert all(0 < row[1].value <= row[3].value for row in table.rows)


@pytest.mark.parametrize(
    ("part", "rows"), [("languages", 10), ("misspellings", 24), ("notices", 4)]
)
def test_untidy_texts(benchmark, corpus, tmp_path, part, rows):
    table = getattr(benchmark("untidy", corpus=corpus), part)(tmp_path, None)[0]
    assert len(table.rows) == rows and all(row[-2].value > 0.3 for row in table.rows)


def test_few_labels(benchmark, corpus, cost, tmp_path):
    sizes = {
        "INTENTS": ["any"],
        "HARD": [],
        "A_ROUND": {"any": 8},
        "ROUNDS": 2,
        "POOL_SIZES": (99,),
    }
    few = benchmark(
        "few_labels", corpus=corpus, cost=cost, leaving_out=lambda x, *_, pool: x, **sizes
    )
    none, every = few.pool(tmp_path, None)[0].rows
    assert none[2].value < every[2].value
    rows = few.choosing(tmp_path / "data", None)[0].rows
    assert rows[2][3].value > rows[0][3].value and (tmp_path / "choosing.png").exists()
    assert len(few.pool_sizes(tmp_path, None)[0].rows) == 6
