"""The workflow as a module, on small files in RCV1-v2's and DMOZ-2011's layouts from loopback."""

import csv
import gzip
import json
import re
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import yaml
from runs import PROJECT

pytestmark = pytest.mark.xdist_group("module")
DEFAULTS = yaml.safe_load((PROJECT / "config/config.yaml").read_text())["corpora"]
TOPICS = {"C11": "CCAT", "C12": "CCAT", "C13": "CCAT", "M11": "MCAT", "M12": "MCAT"}
SNAKEFILE = """
configfile: "mine.yaml"

module papers:
    snakefile: {snakefile!r}
    config: config["papers"]
    prefix: "study"

use rule * from papers as papers_*
"""


def write_rcv1(folder, random):
    spec, labels, number = DEFAULTS["rcv1"], [], 2285
    for name, count in zip([spec["train"], *spec["test"]], [120, *[20] * 4], strict=True):
        stories = []
        for topic in random.choice(list(TOPICS), count):
            number += 1
            stems = [f"{each.lower()}x{random.integers(6)}" for each in [topic, TOPICS[topic]] * 2]
            stems += [f"stem{each}" for each in random.integers(40, size=8)]
            stories.append(f".I {number}\n.W\n{' '.join(stems)}\n\n")
            labels += [f"{each} {number} 1\n" for each in (topic, TOPICS[topic])]
        (folder / name).write_bytes(gzip.compress("".join(stories).encode()))
    (folder / spec["qrels"]).write_bytes(gzip.compress("".join(labels).encode()))
    parents = {"Root": "None", "CCAT": "Root", "MCAT": "Root"} | TOPICS
    (folder / spec["taxonomy"]).write_text(
        "".join(f"parent: {b}  child: {a}  child-description: {a}\n" for a, b in parents.items())
    )


def write_dmoz(folder, random):
    rows = []
    for leaf in [*range(10, 16)] * 20 + [*range(16, 19)] * 3:
        features = {leaf, 100 + leaf // 3, *random.integers(200, 3000, 60).tolist()}
        rows.append(f"{leaf} {' '.join(f'{each}:1' for each in sorted(features))}\n")
    edges = [(0, top) for top in (1, 2, 3)] + [((leaf - 7) // 3, leaf) for leaf in range(10, 19)]
    with zipfile.ZipFile(folder / "DMOZ.zip", "w") as archive:
        archive.writestr("DMOZ/train.txt", "".join(rows))
        archive.writestr("DMOZ/hierarchy.txt", "".join(f"{a} {b}\n" for a, b in edges))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    served, folder = tmp_path_factory.mktemp("served"), tmp_path_factory.mktemp("parent")
    write_rcv1(served, np.random.default_rng(0))
    write_dmoz(served, np.random.default_rng(0))
    (folder / "Snakefile").write_text(SNAKEFILE.format(snakefile=str(PROJECT / "Snakefile")))
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}"
        # Every address of the two corpora is replaced, and no other corpus is selected.
        corpora = {
            name: {
                "downloads": {
                    file: {"urls": [f"{address}/{file}"], "size": (served / file).stat().st_size}
                    for file in DEFAULTS[name]["downloads"]
                }
            }
            for name in ("rcv1", "dmoz2011")
        }
        corpora["rcv1"]["expect"] = {"train": 120, "test": 80}
        config = {
            "corpora": corpora,
            "mirror": str(folder / "no-mirror"),
            "encoder": "none",
            "policies": {"policies": ["all", "siblings"], "sweep": {"max_k": 2, "folds": 2}},
            "tradeoff": {"variants": ["liblinear", "liblinear-adaptive-30", "nb"], "taus": [30]},
        }

        def run(*arguments, datasets=tuple(corpora)):
            given = {"papers": config | {"datasets": list(datasets)}}
            (folder / "mine.yaml").write_text(yaml.safe_dump(given))
            with pytest.MonkeyPatch.context() as patch:
                patch.delenv("TAXOTEXT_OFFLINE")
                patch.setenv("no_proxy", "127.0.0.1")
                command = [sys.executable, "-m", "snakemake", "-c2", *arguments]
                done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, (done.stdout + done.stderr)[-5000:]
            return done.stdout + done.stderr

        run.results = folder / "study/results"
        try:
            run()
            yield run
        finally:
            server.shutdown()


def table(run, name):
    with (run.results / f"tables/{name}.csv").open() as file:
        return list(csv.DictReader(file))


def test_everything_is_below_the_prefix_and_a_second_run_has_nothing_to_do(run):
    made = {path.name for path in run.results.parent.parent.iterdir()}
    assert made == {"Snakefile", "mine.yaml", ".snakemake", "study"}
    assert "Nothing to be done" in run()


def test_rcv1_reaches_tables_3_and_4(run):
    rows = table(run, "paper1-table3")
    assert [row["learner"] for row in rows[::2]] == ["treeboost", "treesvm", "treenb"]
    assert all(row["micro F1 paper"] and float(row["micro F1"]) > 0.5 for row in rows)
    for mean in table(run, "paper1-table4"):
        own = [float(row["macro F1"]) for row in rows if row["policy"] == mean["policy"]]
        assert float(mean["macro F1"]) == pytest.approx(np.mean(own))


def test_dmoz_stands_beside_the_published_figures(run):
    rows = table(run, "paper2-table2")
    assert [float(row["paper accuracy (%)"]) for row in rows] == [35.6, 34.7, 22.2]
    assert [round(float(row["naive Bayes nodes (%)"])) for row in rows] == [0, 75, 100]
    assert table(run, "paper2-table1")[2]["dmoz2011"] == "9"


def test_the_report_has_both_sections_and_what_they_came_from(run):
    page = (run.results / "report.html").read_text()
    title = re.search("<h1>(.*)</h1>", page)[1]
    assert title == "Fagni and Sebastiani (2010), in part; Babbar et al. (2012), reproduced"
    assert "Table 3. Results on rcv1.<" in page and "Table 4. Means over rcv1" in page
    status = json.loads((run.results / "dmoz2011/status.json").read_text())
    assert status["files"]["DMOZ.zip"]["sha256"] in page
    if (PROJECT / ".git").exists():
        assert subprocess.getoutput(f"git -C '{PROJECT}' rev-parse HEAD") in page


def test_predictions_carry_the_corpuss_own_ids(run):
    lines = (run.results / "rcv1/treesvm/all/predictions.jsonl").read_text().splitlines()
    assert [json.loads(line)["id"] for line in lines] == list(map(str, range(2406, 2486)))


def test_what_a_data_set_leaves_behind_goes(run):
    def exhibits():
        return {path.stem[:6] for path in run.results.glob("[tf]*s/*")}

    run("--dry-run", datasets=["dmoz2011"])
    assert exhibits() == {"paper1", "paper2", "agains", "auto"}
    run(datasets=["dmoz2011"])
    assert exhibits() == {"paper2", "auto"}
    assert [row["data set"] for row in table(run, "auto")] == ["dmoz2011"] * 2
    assert "Fagni" not in (run.results / "report.html").read_text()
