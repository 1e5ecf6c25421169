# The checked config, and the functions that the rules call.

import atexit
import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import yaml
from snakemake.exceptions import WorkflowError
from snakemake.utils import update_config

PROJECT = Path(workflow.snakefile).parent.parent.parent
sys.path.insert(0, str(PROJECT / "src"))

from taxotext.datasets.download import Unavailable
from taxotext.errors import InputError
from taxotext.policies import POLICIES
from taxotext.reproduction.report import published
from taxotext.reproduction.report.captions import caption
from taxotext.reproduction.report.results import EXHIBITS, FIGURES, TABLES, Results
from taxotext.reproduction import comparison
from taxotext.reproduction import plan
from taxotext.reproduction import sources
from taxotext.reproduction.config import checked
from taxotext.reproduction.digest import digest
from taxotext.reproduction.jobs.download import Source
from taxotext.recipes import AUTO, BY_VALIDATION, Recipe

# Snakemake puts the interpreter's path into a shell command unquoted.
if shlex.quote(sys.executable) != sys.executable:
    os.environ.update(PATH=os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]))
    sys.executable = os.path.basename(sys.executable)

# The defaults are merged here, since Snakemake skips a module's `configfile`.
given, config = config, yaml.safe_load((PROJECT / "config/config.yaml").read_text())
update_config(config, given)
try:
    config = checked(config, yaml.safe_load((PROJECT / "workflow/schemas/config.yaml").read_text()))
except InputError as error:
    raise WorkflowError(str(error)) from None

# What "<results>/" stands for in a rule, after any module's `prefix`.
ROOT = Path(
    workflow.modifier.pathvars.apply(workflow.modifier.path_modifier.replace_prefix("<results>/"))
)
ENVIRONMENT = str(PROJECT / "envs/taxotext.yaml")
PAPERS_DATASETS = [published.REUTERS, published.RCV1, published.DMOZ]

TRAINED_CELLS = "|".join(
    [
        "auto",
        f"(?:{'|'.join(config['learners'])})/{plan.POLICY_PATTERN}",
        f"tradeoff/(?:{plan.TRAINED_VARIANTS})",
        *map(re.escape, plan.compared_cells(config)),
    ]
)
MIXED_CELLS = f"tradeoff/(?:{plan.MIXED_VARIANTS})"


wildcard_constraints:
    dataset=rf"[\w-]+(?:{comparison.RUN_PATTERN})?",
    features="papers|auto",
    labels="all|first",
    policy=plan.POLICY_PATTERN,
    shard=r"\d+",
    shards=r"\d+",


def is_dry_run():
    # --lint, --rulegraph, --unlock and the like have no executor.
    return workflow.executor_plugin is None or workflow.dryrun


def cell(wildcards):
    return plan.cell_of(config, wildcards.dataset, wildcards.cell)


def corpus(wildcards):
    return plan.corpus_of(config, wildcards.dataset)


def corpus_status(wildcards):
    return f"<results>/{comparison.Run.of(wildcards.dataset).corpus}/status.json"


def cell_choice(wildcards):
    """The file that has a cell's settings, if they are chosen from a grid."""
    entry = comparison.entry_of(config, wildcards.cell)
    folder = f"<results>/{wildcards.dataset}/{wildcards.cell}"
    return [f"{folder}/choice.json"] if entry and entry.grid else []


def folders_of(dataset):
    return sources.folders(plan.corpus_of(config, dataset), dataset, config["mirror"], PROJECT)


def local_folders(wildcards):
    return folders_of(wildcards.dataset)


def cell_data(wildcards):
    return f"<results>/{wildcards.dataset}/prepared/{cell(wildcards).labels}-labels"


def cell_cache(wildcards):
    """The files that a cell shares with others."""
    own = cell(wildcards)
    names = [f"{own.labels}-{own.features}.features"]
    names += [f"{own.policy}.negatives"] if own.policy else []
    names += [f"{encoding}.embeddings"] if (encoding := plan.encoding_of(own.recipe)) else []
    return [f"<results>/{wildcards.dataset}/prepared/{name}" for name in names]


def feature_settings(wildcards):
    given = plan.feature_settings(config, wildcards.dataset, wildcards.features)
    return plan.resolve(plan.FEATURES[wildcards.features], "siblings", given).as_json()


def encoding_settings(wildcards):
    return Recipe.resolve(given=plan.encoding_settings(config, **wildcards)).as_json()


@cache
def default_encoder_stamp():
    """Fetched while planning, or the next run would find the cache changed and train again."""
    from taxotext.encoders.pinned import ENGLISH
    from taxotext.encoders.sources import if_available, stamp

    if not (config["offline"] or is_dry_run() or ENGLISH.is_cached):
        if_available(ENGLISH)
    return stamp(None)


def encoder_stamp(wildcards):
    from taxotext.encoders.sources import stamp

    name = encoding_settings(wildcards)["encoder"]
    return default_encoder_stamp() if name.lower() == BY_VALIDATION else stamp(name)


def cell_shards(wildcards):
    count = plan.shards_of(config, wildcards.dataset)
    folder = f"<results>/{wildcards.dataset}/{wildcards.cell}/shards"
    return [f"{folder}/{shard}-of-{count}.shard" for shard in range(1, count + 1) if count > 1]


def cell_settings(wildcards):
    return cell(wildcards).recipe.as_json()


def cell_code(job):
    name = f"taxotext.reproduction.jobs.{job}"
    return lambda wildcards: digest(name, *plan.modules_of(cell(wildcards).recipe))


def policy_recipe(wildcards):
    """Only what the negatives depend on, so that a learner's parameters do not rerun them."""
    policy, given = plan.policy_of(config, wildcards.policy)
    stop_leaves = corpus(wildcards).get("stop_leaves", True)
    return plan.resolve("svm", policy, given | {"stop_leaves": stop_leaves, "hidden_tree": False})


def sweep_settings(wildcards):
    path = f"{config['policies']['sweep']['learner']}/best-local"
    return plan.cell_of(config, wildcards.dataset, path).recipe


def solver(wildcards):
    """Of the SVM that a job of paper 2 mixes with naive Bayes. By default the paper's, if it is used."""
    if "cell" in wildcards.keys():
        return plan.solver_of(wildcards.cell.partition("/")[2])
    return wildcards.get("solver", plan.solvers_of(config)[0])


def adaptive(wildcards):
    variant = f"{solver(wildcards)}-adaptive-0".removeprefix("svm-")
    return plan.cell_of(config, wildcards.dataset, f"tradeoff/{variant}")


def base_models(wildcards):
    folder, labels = f"<results>/{wildcards.dataset}", adaptive(wildcards).labels
    cells = [f"{folder}/tradeoff/{name}" for name in (solver(wildcards), "nb")]
    return {
        "data": f"{folder}/prepared/{labels}-labels",
        "cache": [f"{folder}/prepared/{labels}-papers.features"],
        "models": [f"{cell}/model.taxo" for cell in cells],
        "records": [f"{cell}/training.json" for cell in cells],
    }


def scored(wildcards):
    return corpus(wildcards).get("scored", "occurring")


def compared_entry(wildcards):
    return comparison.entry_of(config, wildcards.cell)


def grid_scores(wildcards):
    folder = f"<results>/{wildcards.dataset}/validation"
    return [f"{folder}/{each}/metrics.json" for each in compared_entry(wildcards).candidates]


def grid_settings(wildcards):
    cells = compared_entry(wildcards).candidates
    return [plan.cell_of(config, wildcards.dataset, each).recipe.as_json() for each in cells]


def outside_folder(wildcards):
    """The file's name, and the folder that holds it."""
    run = comparison.Run.of(wildcards.dataset)
    files = comparison.outside_files(config, run.corpus)
    name = {comparison.folder_of(name): files[name] for name in files}[wildcards.system][run]
    spec = {"train": name, "folder": corpus(wildcards).get("folder", run.corpus)}
    return sources.folders(spec, run.corpus, config["mirror"], PROJECT)


def outside_file(wildcards):
    [(name, folder)] = outside_folder(wildcards).items()
    if not Path(folder, name).exists():
        raise WorkflowError(f"There is no {name}, here or in {folder}. Correct `outside`.")
    return str(Path(folder, name))


def compared_inputs(wildcards):
    cells = (
        cell for runs in comparison.cells_of(config, wildcards.dataset).values() for cell in runs
    )
    return [f"<results>/{cell}/{file}" for cell in cells for file in ("metrics.json", "answers")]


def corpus_stamps(wildcards):
    """What changes when a corpus does: its local files or, for `pydocs`, the libraries."""
    if corpus(wildcards)["format"] == "pydocs":
        from taxotext.datasets.pydocs import stamps

        return stamps()
    return sources.stamps(local_folders(wildcards))


@cache
def why_absent(dataset):
    """Settled while the jobs are planned. Behind a checkpoint, Snakemake would not look for changes."""
    downloads = plan.corpus_of(config, dataset).get("downloads", {})
    spec, folder = plan.reading(config, dataset), ROOT / dataset
    source = Source(spec, downloads, folders_of(dataset), folder)
    if error := source.why_absent(config["offline"], is_dry_run()):
        atexit.register(print, f"{dataset} was not run. {error}", file=sys.stderr)
    return error


def missing(datasets):
    """Why each of `datasets` is left out, once the downloads have been tried."""
    return {name: str(why_absent(name)) for name in datasets if why_absent(name)}


def statuses(wildcards):
    """A faulty corpus is asked for too, so that the run fails once the rest is done."""
    names = [name for name in config["datasets"] if not isinstance(why_absent(name), Unavailable)]
    return expand("<results>/{dataset}/status.json", dataset=names)


def results():
    absent = missing(config["datasets"])
    available = [name for name in config["datasets"] if name not in absent]
    if not available:
        raise WorkflowError("None of the selected corpora can be had.")
    return Results(config, available, ROOT)


def exhibit_inputs(wildcards):
    if not results().datasets(wildcards.name):
        raise WorkflowError(f"No corpus is left for {wildcards.name}.")
    return below_results(results().needs(wildcards.name))


def below_results(files):
    return [f"<results>/{file}" for file in files]


def current(exhibits):
    """The names of those that this run has. The files of all the others are deleted."""
    if workflow.is_main_process and not is_dry_run():
        for path in results().stale():
            path.unlink()
    return results().possible(exhibits)


def all_tables(wildcards):
    endings = ["csv", "md", "tex"]
    return expand("<results>/tables/{name}.{ending}", name=current(TABLES), ending=endings)


def all_figures(wildcards):
    return expand("<results>/figures/{name}.{ending}", name=current(FIGURES), ending=["pdf", "png"])


def report_inputs(wildcards):
    run = results()
    files = [file for name in run.possible(EXHIBITS) for file in run.needs(name)]
    for name in run.available:
        files += [f"{name}/status.json", f"{name}/{plan.showcase_of(config, name)}/categories.csv"]
    return below_results(sorted(set(files)))


def commit():
    """The project's, with "-dirty" if it has been changed since. None outside a checkout."""
    if (PROJECT / ".git").exists() and shutil.which("git"):
        describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.run(describe, cwd=PROJECT, capture_output=True, text=True).stdout.strip()


def report_on_the_rest():
    """After a corpus's job has failed, write the page for the corpora that are complete."""
    waiting = list(workflow.dag.needrun_jobs())
    if not any(job.rule.name == "page" for job in waiting):
        return
    failed = {job.wildcards.get("dataset") for job in waiting}
    absent = {
        name: f"One of its jobs failed. See {ROOT}/logs/{name}."
        for name in config["datasets"]
        if name in failed
    }
    rest = [name for name in results().available if name not in absent]
    if absent and rest:
        from taxotext.reproduction.report.page import write_partial_report

        (ROOT / "summary.txt").unlink(missing_ok=True)  # so that the rule `page` runs again
        absent |= missing(config["datasets"])
        print(write_partial_report(Results(config, rest, ROOT), absent, commit()))


def whole_papers(wildcards):
    if left_out := set(PAPERS_DATASETS) - set(config["datasets"]):
        raise WorkflowError(f"`paper` needs {', '.join(sorted(left_out))} among `datasets`.")
    if missing(PAPERS_DATASETS):
        raise WorkflowError("`paper` needs all of the papers' own data sets.")
    return [*all_tables(wildcards), *all_figures(wildcards), "<results>/report.html"]
