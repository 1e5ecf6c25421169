"""Recipes: what to train, checked once for all three fronts. Imports nothing heavy."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

from taxotext.errors import InputError, nearest
from taxotext.learners import LEARNERS, SCIKIT_LEARN, classifiers
from taxotext.parameters import Parameter, choice, switch, text, whole
from taxotext.policies import POLICIES
from taxotext.scorers import ENCODER, LINEAR, SCORERS

if TYPE_CHECKING:
    from taxotext.features.vectors import Vectors
    from taxotext.policies.negatives import Negatives
    from taxotext.task import Task

# The values of the parameter `encoder` that are no encoder's name.
BY_VALIDATION, WORDS_ALONE = "auto", "none"

# The parameters that belong to no one learner or policy.
GENERAL = {
    "beam": whole(None, 1, 10_000),
    "search": choice("from-data", "threshold", "best"),
    "weighting": choice("ltc", "ltc-log2", "none"),
    "digits": switch(True),
}


@dataclass(frozen=True)
class Recipe:
    """A line of `RECIPES`, with the user's choices once `resolve` has filled them in."""

    name: str  # what users give as the learner
    summary: str
    learner: str  # a line of `LEARNERS`
    fixed: Mapping[str, Any] = field(default_factory=dict)  # arguments that users cannot set
    tree: str = "given"  # or "flat", or "clustered": with a hidden tree under each wide family
    phrases: bool = False  # word pairs are terms too and, in short texts, so are words' beginnings
    category_texts: bool = False  # each leaf's own text is a document that is never held out
    hard_negatives: int = 0  # the leaves that each document is offered to, by nearest centroid
    scorers: tuple[str, ...] = (LINEAR,)
    # The scorers whose leaves a ranker orders. With none, the linear scorer's search decides.
    proposers: tuple[str, ...] = ()
    ignored_signals: tuple[str, ...] = ()
    size_weights: bool = False
    options: Mapping[str, Parameter] = field(default_factory=dict)  # its own parameters

    policy: str = "siblings"
    language: str | None = None
    values: Mapping[str, Any] = field(default_factory=dict)  # of every parameter that applies

    @staticmethod
    def resolve(
        learner: Any = "auto",
        policy: str = "siblings",
        language: str | None = None,
        given: Mapping[str, Any] | None = None,
    ) -> Recipe:
        """Return the named recipe. Names and values, which may be text, are checked.

        `learner` may also be a scikit-learn classifier, or the full name of one's class.
        """
        recipe = _unresolved(learner)
        policy = _name(policy, POLICIES, "policy")
        declared = recipe.parameters | POLICIES[policy].parameters | GENERAL
        spelled = {name.lower(): name for name in declared}
        values = {name: parameter.default for name, parameter in declared.items()}
        for key, value in (given or {}).items():
            if (name := spelled.get(key.lower())) is None:
                raise InputError(_why_undeclared(key, recipe.name, policy, declared))
            values[name] = declared[name].value_of(name, value)
        recipe = recipe._chosen(policy, language, values)
        if recipe.learner == SCIKIT_LEARN:
            import_module(LEARNERS[SCIKIT_LEARN].module).check(recipe.fixed["classifier"])
        return recipe

    def _chosen(self, policy: str, language: str | None, values: Mapping[str, Any]) -> Recipe:
        scorers = self.scorers + ("examples",) * bool(values.get("keep_examples"))
        chosen = replace(self, scorers=scorers, policy=policy, language=language, values=values)
        return chosen._with_classifier() if self.learner == SCIKIT_LEARN else chosen

    def _with_classifier(self) -> Recipe:
        """Return the recipe with `values` set on its classifier, less those at their defaults."""
        own = {k: self.options[k].read(v) for k, v in self.values.items() if k in self.options}
        classifier = copy(self.fixed["classifier"]).set_params(**own)
        others = {k: v for k, v in self.values.items() if k not in own}
        values = classifiers.changed(classifier) | others
        return replace(self, fixed={"classifier": classifier}, values=values)

    def with_encoder(self) -> Recipe:
        """Return the recipe with the encoder's scorer, which only training can decide to add."""
        return replace(self, scorers=(*self.scorers, ENCODER), proposers=(*self.proposers, ENCODER))

    @property
    def ranked(self) -> bool:
        """Whether a ranker, fitted by validation, decides and gives the confidences."""
        return bool(self.proposers)

    @property
    def parameters(self) -> dict[str, Parameter]:
        """The parameters that users may set: the learner's, and the recipe's own."""
        declared = LEARNERS[self.learner].parameters
        free = {name: each for name, each in declared.items() if name not in self.fixed}
        return free | dict(self.options)

    @property
    def weighting(self) -> str | None:
        return None if self.values["weighting"] == "none" else self.values["weighting"]

    @property
    def modules(self) -> list[str]:
        """The modules that training loads by name."""
        names = self.with_encoder().scorers if "encoder" in self.options else self.scorers
        scorers = (SCORERS[name].partition(":")[0] for name in names)
        return [LEARNERS[self.learner].module, POLICIES[self.policy].module, *scorers]

    def select_negatives(self, task: Task, vectors: Vectors, threads: int) -> Negatives:
        """Return the negatives that the policy chooses."""
        policy = POLICIES[self.policy]
        given = {name: self.values[name] for name in policy.parameters}
        return policy.load().select(task, vectors, threads, **given)

    @property
    def learner_arguments(self) -> dict[str, Any]:
        given = {**self.values, **self.fixed}
        return {name: given[name] for name in (*LEARNERS[self.learner].parameters, *self.fixed)}

    @staticmethod
    def from_json(given: Mapping[str, Any]) -> Recipe:
        values = dict(given)
        recipe, policy = _unresolved(values.pop("learner")), values.pop("policy")
        return recipe._chosen(policy, values.pop("language"), values)

    def as_json(self) -> dict[str, Any]:
        named = {"learner": self.name, "policy": self.policy, "language": self.language}
        return named | dict(self.values)


# docs/methods.md describes it.
AUTO = Recipe(
    "auto",
    "the most accurate, and calibrated",
    "svm",
    fixed={"loss": "squared-hinge", "prune": 0.1, "term_weights": True, "tolerance": 0.15},
    tree="clustered",
    phrases=True,
    category_texts=True,
    hard_negatives=10,
    scorers=(LINEAR, "centroids", "names", "sizes", "vocabulary"),
    proposers=(LINEAR, "centroids"),
    size_weights=True,
    options={"keep_examples": switch(False), "encoder": text(BY_VALIDATION)},
)

RECIPES = {
    "auto": AUTO,
    # Each learner alone on the given tree, as in the papers' cells.
    **{
        name: Recipe(name, method.summary, name)
        for name, method in LEARNERS.items()
        if name != SCIKIT_LEARN
    },
    # The workflow trains a cell's families itself, on the given tree as it is.
    "svm": Recipe("svm", LEARNERS["svm"].summary, "svm", tree="clustered"),
    "flat": Recipe("flat", "one-vs-rest SVMs that ignore the hierarchy", "svm", tree="flat"),
}


def ablations(whole: Recipe) -> dict[str, Recipe]:
    """Return `whole`, a resolved `auto`, with each of its parts taken out in turn."""

    def without(scorer: str) -> Recipe:
        return replace(whole, scorers=tuple(name for name in whole.scorers if name != scorer))

    return {
        "word pairs": replace(whole, phrases=False),
        "term weights": replace(whole, fixed={**whole.fixed, "term_weights": False}),
        "hard negatives": replace(whole, hard_negatives=0),
        "the shortlist": replace(whole, proposers=(LINEAR,)),
        "centroid signals": replace(
            whole, ignored_signals=("centroid", "log centroid", "log path centroids")
        ),
        "category texts": replace(without("names"), category_texts=False),
        "sizes and depth": without("sizes"),
        "size weights": replace(whole, size_weights=False),
    }


def _unresolved(learner: Any) -> Recipe:
    if isinstance(learner, str):
        if not learner.startswith(classifiers.PREFIX):
            more = ", or a class such as sklearn.linear_model.LogisticRegression"
            return RECIPES[_name(learner, RECIPES, "learner", more)]
        learner = classifiers.classifier_named(learner)
    return Recipe(
        classifiers.name_of(learner),
        LEARNERS[SCIKIT_LEARN].summary,
        SCIKIT_LEARN,
        fixed={"classifier": learner},
        options=classifiers.declared_by(learner),
    )


def _name(given: object, table: Mapping[str, object], kind: str, more: str = "") -> str:
    name = str(given).lower().replace("_", "-")
    if name not in table:
        raise InputError(f"There is no {kind} {given!r}. Choose from {', '.join(table)}{more}.")
    return name


def _why_undeclared(key: str, learner: str, policy: str, declared: Mapping[str, Parameter]) -> str:
    tables: dict[str, Mapping[str, Any]] = {"learner": RECIPES, "policy": POLICIES}
    owners = [
        f"the {kind} {name}"
        for kind, table in tables.items()
        for name, method in table.items()
        if key.lower() in map(str.lower, method.parameters)
    ]
    hint = f"It belongs to {' and '.join(owners)}" if owners else ""
    return (
        f"The learner {learner} with the policy {policy} has no parameter {key!r}. "
        f"{hint or f'The nearest is {nearest(key, declared)}'}. "
        f"Here you can set {', '.join(declared)}."
    )
