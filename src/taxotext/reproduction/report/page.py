"""The workflow's report."""

import base64
import csv
import json
import os
import platform
import re
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from taxotext.evaluation.pages import write_page
from taxotext.evaluation.table import Table
from taxotext.reproduction import plan
from taxotext.reproduction.report.captions import caption
from taxotext.reproduction.report.comparison import draw_comparison
from taxotext.reproduction.report.figures import draw
from taxotext.reproduction.report.findings import CLAIMS, main_scores, sentences, title, verdicts
from taxotext.reproduction.report.legend import legend
from taxotext.reproduction.report.published import PAPERS
from taxotext.reproduction.report.results import COMPARISON, FIGURES, TABLES, Results
from taxotext.reproduction.report.tables import make_table

_PACKAGES = (
    "taxotext",
    "snakemake",
    "numpy",
    "scipy",
    "numba",
    "scikit-learn",
    "liblinear-official",
    "pystemmer",
    "nltk",
    "pandas",
    "matplotlib",
    "onnxruntime",
    "tokenizers",
)


def machine() -> str:
    processor = platform.machine()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return f"{platform.system()}, {processor}, {os.cpu_count()} cores, {memory:.0f} GB"


def _provenance(results: Results, commit: str | None) -> list[Table]:
    software = [["commit", commit or "not a git checkout"], ["machine", machine()]]
    software.append(["Python", platform.python_version()])
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            software.append([package, metadata.version(package)])
    files = [
        [dataset, name, file["sha256"]]
        for dataset in results.available
        for name, file in results.read(dataset, "status.json")["files"].items()
    ]
    encoders = {
        (file.partition("/")[0], it.get("encoder_name", "none"), it.get("encoder_sha256", ""))
        for file in results.metrics_files()
        if "encoder" in (it := results.read(*file.split("/", 1)))
    }
    tables = [
        Table("Where this page was made", ["", ""], software),
        Table("Data", ["data set", "file", "SHA-256"], files),
        Table("Encoders in the models", ["data set", "encoder", "SHA-256"], sorted(encoders)),
    ]
    return [table for table in tables if table.rows]


def _config_in_use(results: Results) -> dict[str, Any]:
    """Return the config without the studies, learners and corpora that this run has not."""
    config, studies = dict(results.config), (*PAPERS, "compare")
    config["corpora"] = {name: config["corpora"][name] for name in results.available}
    if not results.having("policies"):
        recipes = config["compare"]["recipes"] if results.having("compare") else []
        used = {each if isinstance(each, str) else each["learner"] for each in recipes}
        config["learners"] = {name: it for name, it in config["learners"].items() if name in used}
    return {key: it for key, it in config.items() if key not in studies or results.having(key)}


def write_report(
    results: Results, missing: Mapping[str, str], commit: str | None, drawn: Path | None = None
) -> str:
    """Write the page, with the figures in `drawn`, and return its findings as plain text."""
    path, drawn = results.root / "report.html", drawn or results.root / "figures"
    found, scores = sentences(results), main_scores(results)
    categories = {}
    for dataset in results.available:
        cell = plan.showcase_of(results.config, dataset)
        scored = results.root / dataset / cell / "categories.csv"
        with scored.open(encoding="utf-8", newline="") as file:
            categories[f"{dataset}, {cell}"] = list(csv.DictReader(file))
    figures = {
        name: (
            caption(results, name),
            base64.b64encode((drawn / f"{name}.png").read_bytes()).decode(),
        )
        for name in results.possible(FIGURES)
    }
    studies = list(filter(results.having, PAPERS))
    unselected = {
        name: "It is not among `datasets`."
        for study in studies
        for name in PAPERS[study][1]
        if name not in results.available
    }
    write_page(
        path,
        "taxotext.reproduction.report",
        "report.html",
        title=title(results),
        legend=legend,
        found=found,
        scores=scores,
        available=results.available,
        missing=unselected | dict(missing),
        claims={study: (CLAIMS[study], verdicts(results, study)) for study in studies},
        tables={name: make_table(results, name) for name in results.possible(TABLES)},
        figures=figures,
        categories=categories,
        provenance=_provenance(results, commit),
        config=json.dumps(_config_in_use(results), indent=2, ensure_ascii=False),
    )
    return "\n".join(["", *found, "", scores.text(), "", f"The report is {path}", ""])


def write_partial_report(results: Results, missing: Mapping[str, str], commit: str | None) -> str:
    """As `write_report`, when a failed job has kept the figures from being drawn."""
    with TemporaryDirectory() as scratch:
        for name in results.possible(FIGURES):
            paths = [Path(scratch, f"{name}.png")]
            if name == COMPARISON:
                draw_comparison(results, paths)
            else:
                draw(results, name, paths)
        return write_report(results, missing, commit, Path(scratch))
