"""Clocks, ratios and the corpora that the benchmarks share."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import yaml

from taxotext.datasets.catalog import open_corpus, spec_files
from taxotext.recipes import Recipe
from taxotext.training.data import TrainingData
from taxotext.training.fitting import fit
from taxotext.training.pool import with_pool

THREADS = 2
PROJECT = Path(__file__).resolve().parent.parent
MIRROR = (PROJECT / "../shared/corpora").resolve()
TAXOTEXT = Path(sys.executable).with_name("taxotext")
WITH_PYTORCH = PROJECT / ".venv-transformers/bin"  # which `make bench` installs

# A child's peak memory starts at its parent's, so a small process stands between them.
_WATCHER = """
import json, resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
print(json.dumps([time.perf_counter() - began, peak]))
"""


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def last_line(command, limit=None):
    """Run a command and return the JSON on its last line, or None if it passes `limit` seconds."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(list(map(str, command)), text=True, process_group=0, **pipes) as run:
        try:
            output, errors = run.communicate(timeout=limit)
        except subprocess.TimeoutExpired:
            return None
        finally:
            if run.poll() is None:
                os.killpg(run.pid, signal.SIGKILL)
    if run.returncode:
        sys.exit(errors)
    return json.loads(output.splitlines()[-1])


def cost(*command, limit=None):
    measured = last_line([sys.executable, "-c", _WATCHER, *command], limit)
    return measured and Cost(*measured)


def bounded(command, most_seconds, most_bytes):
    """Run a command of one process. Return its cost, why it stopped or None, and its last line."""
    began, peak, stopped = time.perf_counter(), 0, None
    with tempfile.TemporaryFile("w+") as output:
        run = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
        try:
            while not stopped and run.poll() is None:
                # Resident memory is watched, as a limit on addresses counts what is never touched.
                status = Path(f"/proc/{run.pid}/status").read_text()
                peak = max([peak, *(1024 * int(n) for n in re.findall(r"VmHWM:\s*(\d+)", status))])
                if peak > most_bytes:
                    stopped = f"stopped at {most_bytes / 1e9:g} GB"
                elif time.perf_counter() - began > most_seconds:
                    stopped = f"stopped at {most_seconds:g} s"
                time.sleep(0.02)
            measured = Cost(time.perf_counter() - began, peak)
        finally:
            run.kill()
        if run.wait() and not stopped:
            stopped = f"failed with status {run.returncode}"
        output.seek(0)
        return measured, stopped, output.read().strip().rpartition("\n")[2]


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def spread(values, style=".1f"):
    """Format the median of `values`, with their range if there are several."""
    ends = f" ({min(values):{style}} to {max(values):{style}})" * (len(values) > 1)
    return f"{median(values):{style}}{ends}"


def specs():
    files = (PROJECT / "config" / name for name in ("config.yaml", "samples.yaml"))
    return {k: v for file in files for k, v in yaml.safe_load(file.read_text())["corpora"].items()}


def chosen(names):
    """Return the `names` that start with a word of the variable CORPORA; without it, all."""
    wanted = tuple(os.environ.get("CORPORA", "").split()) or ""
    if not (found := [name for name in names if name.startswith(wanted)]):
        sys.exit(f"CORPORA names none of this part's corpora. Choose from {', '.join(names)}.")
    return found


def trained(dataset, recipe, taxonomy=None, threads=THREADS, pool=None):
    return fit(with_pool(TrainingData.of(dataset, taxonomy), pool), recipe, threads=threads)


def build_task(dataset, taxonomy):
    return TrainingData.of(dataset, taxonomy).rows_for(Recipe.resolve("svm"))[1]


def corpus(name):
    """Open one of the configured corpora from the mirror."""
    spec = specs()[name]
    files = {file: MIRROR / spec.get("folder", name) / file for file in spec_files(spec)}
    return open_corpus(spec, files, threads=THREADS)
