"""Run the benchmarks, and write each part's tables to results/benchmarks/<part>.md."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from measure import MIRROR, PROJECT, THREADS

from taxotext.files import write_text
from taxotext.reproduction.report.page import machine

# Each is a function from the folder of generated data, and the peers' Python, to tables.
PARTS = {
    "uscode": "race",
    "dmoz": "race",
    "flat": "race",
    "hiclass": "race",
    "growth": "large",
    "wikipedia": "large",
    "short": "short",
    "multilingual": "short",
    "setfit": "short",
    "serve": "serve",
    "label": "serve",
    "steps": "steps",
    "threads": "wide",
    "shapes": "wide",
    "formats": "wide",
    "reuters": "workflow",
    "scale": "workflow",
    "accuracy": "accuracy",
    "encoder": "accuracy",
    "fine_tuning": "accuracy",
    "languages": "untidy",
    "misspellings": "untidy",
    "notices": "untidy",
    "pool": "few_labels",
    "choosing": "few_labels",
    "pool_sizes": "few_labels",
    "precision": "weekly",
    "rounds": "weekly",
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; by default all")
parser.add_argument("--peers", type=Path, required=True, help="the peers' Python")
parser.add_argument("--text-peers", type=Path, required=True, help="that of short and setfit")
given = parser.parse_args()
if unknown := set(given.parts) - set(PARTS):
    parser.error(f"there is no part {min(unknown)!r}. Choose from {', '.join(PARTS)}.")
if not MIRROR.is_dir():
    sys.exit(f"The benchmarks read the corpora in {MIRROR}. docs/data.md lists them.")

results = PROJECT / "results/benchmarks"
(results / "data").mkdir(parents=True, exist_ok=True)
for part in given.parts or PARTS:
    print(f"Running {part}", file=sys.stderr, flush=True)
    peers = given.text_peers if PARTS[part] == "short" else given.peers
    tables = getattr(import_module(PARTS[part]), part)(results / "data", peers.absolute())
    print(*(table.text() for table in tables), sep="\n\n", end="\n\n", flush=True)
    written = [f"{machine()}; {THREADS} threads.\n", *(table.markdown() for table in tables)]
    write_text(results / f"{part}.md", "\n".join(written))
import_module("chart").draw(results / "data", results / "speed.png")
import_module("chart").draw_short(results / "data", results / "short.png")
