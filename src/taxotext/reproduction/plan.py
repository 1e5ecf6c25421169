"""What the config asks for: each cell's settings, and each study's files."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from taxotext.errors import InputError
from taxotext.learners import LAST_LEVEL, LEARNERS
from taxotext.policies import POLICIES
from taxotext.recipes import AUTO, ENCODER, LEFT_OUT, RECIPES, Recipe
from taxotext.reproduction import comparison
from taxotext.reproduction.comparison import Run
from taxotext.scorers import SCORERS

Config = Mapping[str, Any]

# What a cell's wildcards may be.
POLICY_PATTERN = rf"(?:{'|'.join(POLICIES)})(?:-\d+)?"
TRAINED_VARIANTS = "svm|svm-pruned|nb|liblinear"
MIXED_VARIANTS = r"(?:liblinear-)?(?:nb-last-level|adaptive(?:-(?:[\d.]+|inf))+)"
SOLVERS = ("liblinear", "svm")  # of paper 2's SVM: the paper's, and ours
# Paper 1's naive Bayes, and the same without the step that rejects documents.
TREENB, TREENB_NO_REJECTION = "treenb", "treenb-no-rejection"
# The sets of features that cells share, each with a learner that makes it.
FEATURES = {"papers": "svm", "auto": "auto"}


class Cell(NamedTuple):
    """A folder below `results/<dataset>`: `treesvm/siblings`, `tradeoff/svm` or `auto`."""

    recipe: Recipe
    labels: str = "all"  # or "first": those of each document that it learns and is scored on
    policy: str | None = None  # as a path writes it, if paper 1's learners share the negatives

    @property
    def features(self) -> str:
        return "auto" if self.recipe.ranked else "papers"


def modules_of(recipe: Recipe) -> list[str]:
    """Return the modules that training loads by name."""
    scorers = (SCORERS[name] for stage in recipe.stages for name in stage.scorers)
    methods = *(LEARNERS[line].module for line in recipe.learners), POLICIES[recipe.policy].module
    return [*methods, *(scorer.partition(":")[0] for scorer in scorers)]


def recipe_of(config: Config, name: str) -> Recipe:
    """Return the recipe, with its defaults, that an entry of the config's `learners` names."""
    return Recipe.resolve(config["learners"][name]["learner"])


def corpus_of(config: Config, dataset: str) -> Config:
    dataset = Run.of(dataset).corpus
    if dataset not in config["corpora"]:
        raise InputError(
            f"There is no corpus {dataset!r}. Choose from {', '.join(config['corpora'])}, declare "
            "it under `corpora`, or add --configfile config/samples.yaml or config/benchmarks.yaml."
        )
    return config["corpora"][dataset]


def reading(config: Config, dataset: str, labels: str = "all") -> dict[str, Any]:
    """The part of a corpus's entry that decides what its documents and labels are."""
    later = (
        "studies",
        "downloads",
        "features",
        "search",
        "stop_leaves",
        "scored",
        "shards",
        "encoder",
        "fine_tune",
        "outside",
        "folds",
    )
    spec = {key: value for key, value in corpus_of(config, dataset).items() if key not in later}
    spec |= {"first_label_only": True} if labels == "first" else {}
    return spec | comparison.run_settings(config, Run.of(dataset))


def feature_settings(config: Config, dataset: str, features: str) -> dict[str, Any]:
    """A corpus's `features` are for the papers' learners. `auto` takes only `weighting: none`."""
    given = dict(corpus_of(config, dataset).get("features", {}))
    return {k: v for k, v in given.items() if features != "auto" or (k, v) == ("weighting", "none")}


def resolve(learner: str, policy: str, given: Mapping[str, Any]) -> Recipe:
    values = {key: value for key, value in given.items() if key != "language"}
    return Recipe.resolve(learner, policy, given.get("language"), values)


def policy_of(config: Config, written: str) -> tuple[str, dict[str, Any]]:
    """`best-local-5` is `best-local` with k = 5."""
    name, _, k = (written, "", "") if written in POLICIES else written.rpartition("-")
    given = dict(config["policies"].get("parameters", {}).get(name, {}))
    return name, given | ({"k": k} if k else {})


def solver_of(variant: str) -> str:
    return SOLVERS[not variant.startswith("liblinear")]


def solvers_of(config: Config) -> list[str]:
    """Return the `SOLVERS` that the rows of paper 2's Table 2 use, or ours if none does."""
    used = {solver_of(variant) for variant in config["tradeoff"]["variants"] if variant != "nb"}
    return [solver for solver in SOLVERS if solver in used] or ["svm"]


def variant_of(config: Config, variant: str) -> tuple[str, dict[str, Any]]:
    """Return the learner and the parameters of a row of paper 2's Table 2."""
    if variant == "nb":
        return variant, {}
    solver, given = solver_of(variant), {"prune": 0} | dict(config["tradeoff"]["svm"])
    if solver == "liblinear":
        given["solver"] = "dual" if given.get("loss") == "hinge" else "primal"
    if variant == "svm-pruned":  # the paper kept every weight
        given["prune"] = RECIPES["svm"].parameters["prune"].default
    if re.fullmatch(TRAINED_VARIANTS, variant):
        return solver, given
    taus = variant.partition("adaptive-")[2]
    return "adaptive", given | {"below": solver, "tau": taus.split("-") if taus else LAST_LEVEL}


def cell_of(config: Config, dataset: str, path: str) -> Cell:
    (first, _, second), corpus = path.partition("/"), corpus_of(config, dataset)
    own = {key: corpus[key] for key in ("search", "stop_leaves") if key in corpus}
    exact = {"hidden_tree": False}  # neither paper has one
    if first == "tradeoff":
        learner, given = variant_of(config, second)
        labels = "all" if corpus.get("first_label_only") else "first"
        given |= {"search": "best"}
        return Cell(_recipe(config, dataset, learner, "siblings", given, exact), labels)
    if first == "auto":
        return Cell(_recipe(config, dataset, "auto", "siblings", {}, {}))
    if entry := comparison.entry_of(config, path) if first == "compare" else None:
        given = entry.given | ({} if Recipe.resolve(entry.learner).ranked else own)
        return Cell(_recipe(config, dataset, entry.learner, entry.policy, given, {}))
    given, plain = dict(config["learners"][first]), recipe_of(config, first)
    learner = given.pop("learner")
    if plain.ranked:
        return Cell(_recipe(config, dataset, learner, second, given, {}))
    recipe = _recipe(config, dataset, learner, second, given | own, exact | {"search": "threshold"})
    return Cell(recipe, policy=None if recipe.flat or recipe.approximates else second)


def _recipe(
    config: Config,
    dataset: str,
    learner: str,
    policy: str,
    given: Mapping[str, Any],
    defaults: Mapping[str, Any],
) -> Recipe:
    """Return the recipe with the corpus's features and encoder, and the `defaults` that apply."""
    plain, (policy, parameters) = Recipe.resolve(learner), policy_of(config, policy)
    shared = {**config, **corpus_of(config, dataset)}
    has_encoder = str(given.get(ENCODER, shared[ENCODER])).lower() != LEFT_OUT
    tunes = shared["fine_tune"] and has_encoder
    defaults = {**defaults, ENCODER: shared[ENCODER], "fine_tune": tunes}
    applying = {name: value for name, value in defaults.items() if name in plain.values}
    features = feature_settings(config, dataset, Cell(plain).features)
    return resolve(learner, policy, applying | parameters | dict(given) | features)


def encoding_of(recipe: Recipe) -> str | None:
    """Return the folder name for the embeddings of the recipe's encoder, if it has one."""
    if (name := recipe.values.get(ENCODER, LEFT_OUT)).lower() == LEFT_OUT:
        return None
    others = recipe.stage_settings.items() - {(ENCODER, name)}
    chosen = sorted(f"{key}-{it}" for key, it in others if it != AUTO.parameters[key].default)
    return re.sub(r"[^\w.-]+", "--", " ".join([name, *chosen]))


def encoding_settings(config: Config, dataset: str, encoding: str) -> dict[str, Any]:
    """Return the stages' settings that `encoding_of` gives this folder name for."""
    cells = ["auto", *(f"{name}/siblings" for name in config["learners"])]
    cells += [entry.cell for entry in comparison.entries(config)]
    for recipe in (cell_of(config, dataset, cell).recipe for cell in cells):
        if encoding_of(recipe) == encoding:
            return recipe.stage_settings
    raise InputError(f"The config names no encoder {encoding!r} for {dataset}.")


def shards_of(config: Config, dataset: str) -> int:
    return corpus_of(config, dataset).get("shards", config["shards"])


def cells_of(config: Config, study: str) -> list[str]:
    """Return a study's cells. `rejection` is paper 1's, and those of `TREENB_NO_REJECTION`."""
    if study in ("policies", "rejection"):
        learners, policies = (config["policies"][key] for key in ("learners", "policies"))
        if study == "rejection" and TREENB in learners:
            learners = list(dict.fromkeys([*learners, TREENB_NO_REJECTION]))
        return [f"{learner}/{policy}" for learner in learners for policy in policies]
    if study == "tradeoff":
        return [f"tradeoff/{each}" for each in config["tradeoff"]["variants"]]
    return [] if study == "compare" else ["auto"]  # compared cells belong to runs


def compared_cells(config: Config) -> list[str]:
    """Return the cells of `compare.recipes`, and of their grids' points."""
    return [cell for each in comparison.entries(config) for cell in (each.cell, *each.candidates)]


def run_cells(config: Config, dataset: str) -> list[str]:
    """Return every compared system's cell in every run, as a folder below the corpus's."""
    cells = (cell for runs in comparison.cells_of(config, dataset).values() for cell in runs)
    return [cell.removeprefix(f"{dataset}/") for cell in dict.fromkeys(cells)]


def studies_of(config: Config, dataset: str) -> list[str]:
    corpus = corpus_of(config, dataset)
    return list(
        corpus.get("studies", ["compare" if {"outside", "folds"} & set(corpus) else "auto"])
    )


def showcase_of(config: Config, dataset: str) -> str:
    """The cell whose scores for each category the report shows."""
    studies = studies_of(config, dataset)
    if studies[0] == "compare" and "auto" not in studies:
        return run_cells(config, dataset)[0]
    return cells_of(config, "auto" if "auto" in studies else studies[0])[0]


def check(config: Config) -> None:
    """What a schema cannot check: names that refer to other entries, and parameters."""
    grid = config["policies"]
    for name in (*grid["learners"], grid["sweep"]["learner"]):
        if name not in config["learners"]:
            raise InputError(f"`policies` names the learner {name!r}. Declare it under `learners`.")
    if (swept := recipe_of(config, grid["sweep"]["learner"])).ranked or swept.flat:
        raise InputError("The sweep's learner cannot be auto or flat. Choose one of the paper's.")
    for name, given in config["learners"].items():
        if misplaced := comparison.ON_THE_CORPUS & set(given):
            raise InputError(f"learners.{name} sets {min(misplaced)}. Set it on the corpus.")
    for dataset in {*config["datasets"], *config["corpora"]}:
        cells = [f"{name}/siblings" for name in config["learners"]] + compared_cells(config)
        cells += [f"{grid['sweep']['learner']}/{name}" for name in grid.get("parameters", {})]
        for path in (*cells, *cells_of(config, "policies"), *cells_of(config, "tradeoff")):
            try:
                cell_of(config, dataset, path)
            except InputError as error:
                raise InputError(f"For {dataset}/{path}: {error}") from None
        comparison.check(config, dataset)
