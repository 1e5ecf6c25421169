"""The docs' examples run, and what the docs name exists."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from runs import PROJECT, Workflow, copy_of_project

from taxotext.policies import POLICIES
from taxotext.recipes import GENERAL, RECIPES

PAGES = [PROJECT / "README.md", *PROJECT.glob("[cder]*/*.md")]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (PROJECT / page).read_text())


@pytest.mark.parametrize(
    "page", ["README.md", "docs/getting-started.md", "docs/weekly.md", "docs/reference.md"]
)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    runners = {"sh": ["bash", "-eo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
    found = re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", (PROJECT / page).read_text())
    commands = [[*runners[language], block] for language, block in found]
    assert len(commands) > 1
    for command in commands:
        there = {"cwd": tmp_path, "env": os.environ | {"PATH": path}}
        done = subprocess.run(command, capture_output=True, text=True, **there)
        assert done.returncode == 0, done.stderr
    assert list(tmp_path.glob("*.taxo"))


def test_the_configs_example_runs(tmp_path):
    workflow = Workflow(tmp_path, **yaml.safe_load(*blocks("config/README.md", "yaml")))
    workflow.run()
    assert workflow.read("tickets/auto/metrics.json")["accuracy"] > 0.8
    assert "Sign-in" in (workflow.results / "report.html").read_text()


def test_the_new_policy_gets_its_row(tmp_path):
    project, page = copy_of_project(tmp_path / "project"), "docs/new-policy.md"
    policies = project / "src/taxotext/policies"
    (policies / "sampled.py").write_text(*blocks(page, "python"))
    table, opening = policies / "__init__.py", "Method[Policy]] = {\n"
    table.write_text(table.read_text().replace(opening, opening + blocks(page, "text")[0]))
    grid = yaml.safe_load(*blocks(page, "yaml"))["policies"] | {"learners": ["treenb"]}
    workflow = Workflow(tmp_path, project, datasets=["pydocs"], policies=grid)
    workflow.run("results/tables/paper1-table3.tex", environment={"PYTHONPATH": project / "src"})
    assert "treenb & Sampled & " in (workflow.results / "tables/paper1-table3.tex").read_text()
    ours, theirs = (
        workflow.read(f"pydocs/treenb/{p}/metrics.json") for p in ("sampled", "siblings")
    )
    assert ours["mean_negatives"] == theirs["mean_negatives"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_reference_has_every_option_and_parameter(taxotext):
    commands = ("train", "predict", "choose", "evaluate", "explain", "inspect")
    helps = "".join(taxotext(command, "--help").out for command in commands)
    methods = RECIPES | POLICIES
    names = {*re.findall(r"--[a-z][a-z-]+", helps), *methods, *GENERAL} - {"--help"}
    names |= {name for method in methods.values() for name in method.parameters}
    text = (PROJECT / "docs/reference.md").read_text()
    assert not [name for name in names if f"`{name}" not in text]


def test_the_configs_readme_has_every_key():
    def keys(schema):
        for key, inner in schema.get("properties", {}).items():
            yield from (key, *keys(inner))
        if isinstance(other := schema.get("additionalProperties"), dict):
            yield from keys(other)

    schema = yaml.safe_load((PROJECT / "workflow/schemas/config.yaml").read_text())
    text = (PROJECT / "config/README.md").read_text()
    assert not [key for key in keys(schema) if f"`{key}`" not in text]


def test_the_conda_environment_has_the_same_pins():
    pins = yaml.safe_load((PROJECT / "envs/taxotext.yaml").read_text())["dependencies"][-1]["pip"]
    assert set(pins) <= set((PROJECT / "envs/requirements.txt").read_text().split())


def test_the_new_stage_and_the_new_learner_work_from_the_command_line(tmp_path):
    package = copy_of_project(tmp_path / "project") / "src/taxotext"
    page = "docs/architecture.md"
    scorer, learner = blocks(page, "python")
    scorer_line, stage_line, learner_line = blocks(page, "text")
    (package / "learners/rocchio.py").write_text(learner)
    (package / "scorers/length.py").write_text(scorer)
    for file, opening, added in [
        ("learners/__init__.py", "Method[Learner]] = {\n", learner_line),
        ("scorers/__init__.py", "SCORERS = {\n", scorer_line),
        ("recipes.py", 'of long texts",\n        ),\n', stage_line),
    ]:
        (package / file).write_text((package / file).read_text().replace(opening, opening + added))

    def run(*arguments):
        there = {"cwd": PROJECT, "env": os.environ | {"PYTHONPATH": str(package.parent)}}
        command = [sys.executable, "-m", "taxotext", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True, **there).stdout

    for name in ("rocchio", "auto"):
        run("train", "examples/tickets.csv", "-o", tmp_path / name, "--learner", name)
        assert "Delivery > Damaged" in run("explain", tmp_path / name, "The mug arrived cracked")
    assert b"log terms" in (tmp_path / "auto").read_bytes()
    run("train", "examples/tickets.csv", "-o", tmp_path / "auto", "--set", "length=none")
    assert b"log terms" not in (tmp_path / "auto").read_bytes()
