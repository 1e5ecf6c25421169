"""The default target with no mirror and no network, all of it in folders with awkward names."""

import csv
import re
import sys
from pathlib import Path

import pytest
from runs import Workflow, compile_latex, copy_of_project, rendered

pytestmark = pytest.mark.xdist_group("default")
ONLY = {"datasets": ["pydocs"]}


@pytest.fixture(scope="module")
def workflow(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default") / "mes études"
    project = copy_of_project(folder / "le dépôt")
    (project / ".venv").symlink_to(sys.prefix)
    python = project / ".venv" / Path(sys.executable).relative_to(sys.prefix)
    workflow = Workflow(folder / "résultats d'été", project, python)
    workflow.printed = workflow.run("--quiet", "rules")  # as `make` does
    return workflow


def test_the_console_and_the_report_say_what_was_not_run(workflow):
    page = (workflow.results / "report.html").read_text()
    for dataset, file in (("reuters21578", "reuters21578.tar.gz"), ("dmoz2011", "DMOZ.zip")):
        for text in (
            "\n".join(workflow.printed.splitlines()[-6:]),
            page[: page.index('<h2 id="paper1"')],
        ):
            assert re.search(f"{dataset} was not run.*Put the file at .*{dataset}/{file}", text)


def test_make_shows_progress_and_ends_with_the_scores(workflow):
    assert "jobid" not in workflow.printed
    assert len(workflow.printed.splitlines()) < 80  # most are Snakemake's opening
    assert re.search(r"^(\d+) of \1 jobs done$", workflow.printed, re.MULTILINE)
    summary = (workflow.results / "summary.txt").read_text()
    score = workflow.read("pydocs/auto/metrics.json")["micro_f1"]
    assert re.search(f"pydocs +auto +{score:.3f}", summary)
    assert summary.endswith("The report is results/report.html\n")
    page = (workflow.results / "report.html").read_text()
    assert page.index("What was found") < page.index(f"{score:.3f}") < page.index("was not run")


def test_a_stand_in_is_never_shown_beside_published_figures(workflow):
    tables = workflow.results / "tables"
    assert not (tables / "paper1-table2.md").exists()
    assert "RCV1-v2, the paper's data set for this table, was not run" in (
        (tables / "paper1-table3.md").read_text()
    )
    assert not (tables / "paper1-table4.md").exists()
    for table in tables.glob("*.csv"):
        assert "paper" not in table.read_text().splitlines()[0]


def test_the_table_holds_the_cells_scores(workflow):
    with (workflow.results / "tables/paper1-table3.csv").open() as file:
        rows = {(row["learner"], row["policy"]): row for row in csv.DictReader(file)}
    assert len(rows) == 12
    stored = workflow.read("pydocs/treeboost/best-local/metrics.json")
    assert float(rows["treeboost", "BestLocal"]["macro F1"]) == stored["macro_f1"]


def test_the_tidy_file_holds_every_cells_numbers(workflow):
    with (workflow.results / "metrics.csv").open() as file:
        rows = list(csv.reader(file))
    assert rows[0] == ["corpus", "system", "seed", "fold", "metric", "value"]
    values = {tuple(row[:-1]): float(row[-1]) for row in rows[1:]}
    assert len(values) == len(rows) - 1
    for file in (workflow.results / "pydocs").rglob("metrics.json"):
        system = str(file.parent.relative_to(workflow.results / "pydocs"))
        for key in ("micro_f1", "train_seconds", "truth_checksum"):
            assert values["pydocs", system, "0", "0", key] == workflow.read(file)[key]


def test_missing_corpora_leave_nothing_to_do_and_are_named_again(workflow):
    printed = workflow.run()
    assert "Nothing to be done" in printed
    assert "rcv1 was not run" in printed


def _trained(jobs):
    return {job.removesuffix("/train") for job in jobs if job.endswith("/train")}


def test_a_change_to_boosting_reruns_only_boosting(workflow):
    policies = ("all", "siblings", "best-global", "best-local")
    boosted = {f"pydocs/treeboost/{policy}" for policy in policies}
    fewer = {"treeboost": {"learner": "boost", "rounds": 10}}
    by_config = workflow.pending("results/tables/paper1-table3.tex", learners=fewer)
    source = workflow.project / "src/taxotext/learners/boost.py"
    before = source.read_text()
    try:
        source.write_text(before + "CHANGED = True\n")
        by_code = workflow.pending()
    finally:
        source.write_text(before)
    assert by_config < by_code
    assert _trained(by_config) == _trained(by_code) == boosted
    assert "tables/paper1-table3" in by_config
    assert not [job for job in by_code if re.search("negatives|preprocess|treesvm|paper2", job)]


def test_figures_are_redrawn_without_training(workflow):
    figure = workflow.results / "figures/paper2-tau.pdf"
    before = figure.read_bytes()
    figure.unlink()
    assert re.findall(r"log: results/logs/(.*)\.log", workflow.run("figures", **ONLY)) == [
        "figures/paper2-tau"
    ]
    assert figure.read_bytes() == before


@pytest.mark.parametrize("solver", ["svm", "liblinear"])
def test_the_sweep_over_tau_ends_at_the_two_learners(workflow, solver):
    sweep = workflow.read(f"pydocs/tradeoff/sweep-{solver}.json")["sweep"]
    for end, variant in ((sweep[0], "nb"), (sweep[-1], solver)):
        metrics = workflow.read(f"pydocs/tradeoff/{variant}/metrics.json")
        assert end["accuracy"] == metrics["accuracy"]
        assert end["train_seconds"] == pytest.approx(metrics["train_seconds"], abs=1e-4)


def test_the_default_run_hands_some_nodes_to_naive_bayes(workflow):
    metrics = workflow.read("pydocs/tradeoff/liblinear-adaptive-10/metrics.json")
    assert 0 < metrics["naive_bayes_share"] < 1


def test_a_change_to_the_trade_off_reruns_only_what_reads_it(workflow):
    sweeps = {f"pydocs/sweep-tau-{solver}" for solver in ("svm", "liblinear")}
    assert workflow.pending(tradeoff={"taus": [3]}) == sweeps | {"figures/paper2-tau", "report"}
    jobs = workflow.pending(tradeoff={"variants": ["liblinear", "nb", "adaptive-7"]})
    assert "pydocs/tradeoff/adaptive-7/mix" in jobs
    assert not [job for job in jobs if re.search("paper1|/train|tau|analyse|table1", job)]


def test_the_report_says_what_was_run_and_with_what(workflow):
    page = (workflow.results / "report.html").read_text()
    assert "reproduced" not in page[: page.index("</h1>")]
    [file] = workflow.read("pydocs/status.json")["files"].values()
    assert file["sha256"] in page
    assert "<b>treenb</b>: naive Bayes at each category" in page


def test_the_papers_or_a_missing_corpus_by_name_is_an_error(workflow):
    assert "needs all of the papers' own data sets" in workflow.run("paper", fails=True)
    printed = workflow.run("results/rcv1/treesvm/all/metrics.json", fails=True)
    assert "Put the file at" in printed
    assert not (workflow.results / "rcv1/status.json").exists()


def test_the_tables_compile_alone_and_inside_a_paper(workflow, tmp_path):
    for table in (workflow.results / "tables").glob("*.tex"):
        (tmp_path / table.name).write_text(table.read_text())
    inputs = "".join(rf"\input{{{table.name}}}\clearpage" for table in tmp_path.glob("*.tex"))
    opening = r"\documentclass[twocolumn]{article}\usepackage{graphicx}\begin{document}"
    (tmp_path / "all.tex").write_text(opening + inputs + r"\end{document}")
    assert not re.search("Overfull|too large|multiply", compile_latex(Path("all.tex"), tmp_path))
    assert r"\newlabel{tab:paper1-table3}" in (tmp_path / "all.aux").read_text()
    compile_latex(Path("paper2-table2.tex"), tmp_path)


def test_the_report_opens_in_a_browser_and_needs_no_other_file(workflow, tmp_path):
    page, messages = rendered(workflow.results / "report.html", tmp_path)
    assert not messages  # where its content policy would report a load from elsewhere
    assert page.count('src="data:image/png') == page.count("<img") == 4
    assert {"holds", "does not hold", "inconclusive"} <= set(
        re.findall(r'<b class=".*?">(.*?)<', page)
    )


def test_snakemakes_own_report_has_the_outputs(workflow):
    workflow.run("figures", "tables", "--report", workflow.folder / "own.html", **ONLY)
    page = (workflow.folder / "own.html").read_text()
    assert "paper2-tau.png" in page
    assert "paper1-table3.csv" in page
