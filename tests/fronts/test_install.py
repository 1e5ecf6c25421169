"""The command line from an installed copy, away from the checkout."""

import json
import os
import subprocess
import sys

import pytest
from made_up import write_csv
from runs import copy_of_project, program


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done


def _wheel(project):
    run(sys.executable, "-m", "build", "--no-isolation", project)  # by way of the sdist
    return next(project.glob("dist/*.whl"))


def _git_url(project):
    git = [program("git"), "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run(*git, *command, cwd=project)
    return f"git+{project.as_uri()}"


@pytest.mark.parametrize("source", [_wheel, _git_url])
def test_a_read_only_install_trains_and_evaluates(tmp_path, project, source):
    copy, site = copy_of_project(tmp_path / "checkout"), tmp_path / "site"
    (copy / ".gitignore").write_text((project / ".gitignore").read_text())
    alone = "--no-deps", "--no-build-isolation", "--no-index", "--no-compile"
    run(sys.executable, "-m", "pip", "install", *alone, "--target", site, source(copy))
    # Permissions would not stop root, but nobody can make a folder where a file is.
    for package in site.glob("taxotext/**/__init__.py"):
        package.with_name("__pycache__").touch()
    environment = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    there = {"cwd": tmp_path, "env": environment}
    data, taxotext = write_csv(tmp_path / "a.csv"), site / "bin/taxotext"
    assert "Compiling" in run(taxotext, "train", data, "-o", "m", "--learner=nb", **there).stderr
    scores = run(taxotext, "evaluate", "m", data, "--json", "--report", "a.html", **there).stdout
    assert json.loads(scores)["accuracy"] > 0.9
    assert "Music" in (tmp_path / "a.html").read_text()
    assert "Compiling" not in run(taxotext, "evaluate", "m", data, **there).stderr
