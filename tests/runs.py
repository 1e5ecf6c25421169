"""Running the workflow and looking at what it made."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

PROJECT = Path(__file__).parent.parent


class Workflow:
    """The project's Snakefile, with its results in `folder` and `config` on top of the default."""

    def __init__(self, folder, project=PROJECT, python=sys.executable, **config):
        self.folder, self.project, self.python = folder, project, python
        self.config, self.results = {"mirror": str(folder / "mirror")} | config, folder / "results"
        folder.mkdir(parents=True, exist_ok=True)

    def command(self, *arguments, **config):
        file = self.folder / "config.yaml"
        file.write_text(yaml.safe_dump(self.config | config))
        program = [self.python, "-m", "snakemake", "--snakefile", self.project / "Snakefile"]
        return [*program, *arguments, "-c2", "--directory", self.folder, "--configfile", file]

    def run(self, *arguments, fails=False, environment=None, **config):
        """Gives all that it printed."""
        done = subprocess.run(
            self.command(*arguments, **config),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd=self.project,
            env=os.environ | (environment or {}),
        )
        assert bool(done.returncode) == fails, done.stdout[-5000:]
        return done.stdout

    def pending(self, *arguments, **config):
        """The logs of the jobs that a run would start, which name them."""
        printed = self.run(*arguments, "--dry-run", **config)
        return set(re.findall(r"log: results/logs/(.*)\.log", printed))

    def read(self, path):
        return json.loads((self.results / path).read_text())


def copy_of_project(folder):
    """With the times of its files, so that the kernels' cache still holds."""
    for name in ("src", "workflow", "config", "envs", "profiles"):
        shutil.copytree(PROJECT / name, folder / name, symlinks=True)
    for name in ("Snakefile", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy2(PROJECT / name, folder)
    return folder


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name}")


def compile_latex(path, folder):
    command = [program("pdflatex"), "-halt-on-error", "-no-shell-escape", "-interaction=batchmode"]
    done = subprocess.run([*command, path], cwd=folder, capture_output=True)
    log = (folder / path.name).with_suffix(".log").read_text(errors="replace")
    assert done.returncode == 0, log[-2000:]
    return log


def rendered(page, scratch):
    """The page as a real browser holds it, and the browser's messages."""
    command = [program("chromium"), "--headless", "--disable-gpu", "--disable-quic"]
    command += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    command += ["--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command += ["--no-sandbox"] * (os.geteuid() == 0)
    command += [f"--user-data-dir={scratch}", "--enable-logging=stderr", "--dump-dom"]
    done = subprocess.run([*command, page.as_uri()], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout, [line for line in done.stderr.splitlines() if ":CONSOLE" in line]
