"""Recipes: what to train, checked once for all three fronts. Imports nothing heavy."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

from taxotext import priors
from taxotext.errors import InputError, nearest
from taxotext.learners import LEARNERS, SCIKIT_LEARN, classifiers, line_of
from taxotext.parameters import Parameter, choice, switch, text, whole
from taxotext.policies import POLICIES

if TYPE_CHECKING:
    from taxotext.features.vectors import Vectors
    from taxotext.policies.negatives import Negatives
    from taxotext.task import Task

LINEAR = "linear"  # the scorer that every model has
ENCODER = "encoder"
# Two values of a stage's parameter. Any other keeps the stage, whatever validation shows.
BY_VALIDATION, LEFT_OUT = "auto", "none"
_WHETHER = choice(BY_VALIDATION, "always", LEFT_OUT)
_SECOND_PARENTS_NEGATIVES = 10_000_000  # in a large DAG they would run to billions

# The parameters that belong to no one learner or policy.
GENERAL = {
    "beam": whole(None, 1, 10_000),
    "search": choice("from-data", "threshold", "best"),
    "weighting": choice("ltc", "ltc-log2", "none"),
    "digits": switch(True),
    "stop_leaves": switch(True),
}


@dataclass(frozen=True)
class Stage:
    """Scorers, and a ranker that weighs their signals and those of the earlier stages.

    A stage answers the documents that it is confident of, and passes the others on. Any after the
    first has a parameter of its `name`, which leaves it out or has validation decide.
    """

    scorers: tuple[str, ...]  # lines of `SCORERS`
    proposers: tuple[str, ...] = ()  # those of them whose leaves become candidates
    prior: priors.Prior | None = None  # with none, there is no ranker: the linear search decides
    pool_prior: priors.Prior | None = None  # in its place, with pseudo-labels and few examples
    ignored_signals: tuple[str, ...] = ()
    # How much text it reads in about a quarter of a minute. More must earn its time.
    cheap_characters: float = 2e6
    title: str = ""  # in messages, with the name of what it prepared in place of any braces
    parameter: Parameter = _WHETHER
    options: Mapping[str, Parameter] = field(default_factory=dict)  # its other parameters

    @property
    def name(self) -> str:
        return self.scorers[0]

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {self.name: self.parameter, **self.options}


@dataclass(frozen=True)
class Recipe:
    """A line of `RECIPES`, with the user's choices once `resolve` has filled them in."""

    name: str  # what users give as the learner
    summary: str
    learner: str  # a line of `LEARNERS`
    fixed: Mapping[str, Any] = field(default_factory=dict)  # arguments that users cannot set
    flat: bool = False  # every answer is a child of the root
    phrases: bool = False  # word pairs are terms too and, in short texts, so are words' beginnings
    category_texts: bool = False  # each leaf's own text is a document that is never held out
    hard_negatives: int = 0  # the leaves that each document is offered to, by nearest centroid
    stages: tuple[Stage, ...] = (Stage((LINEAR,)),)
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
        recipe, lowered = _unresolved(learner), {k.lower(): v for k, v in (given or {}).items()}
        # The learners that it mixes come first, since they bring parameters of their own.
        named = [key for key in LEARNERS[recipe.learner].mixes if key in lowered]
        mixed = {key: recipe.parameters[key].value_of(key, lowered[key]) for key in named}
        recipe = replace(recipe, values=mixed)
        policy = _name(policy, POLICIES, "policy")
        declared = recipe.parameters | POLICIES[policy].parameters | GENERAL
        spelled = {name.lower(): name for name in declared}
        values = {name: parameter.default for name, parameter in declared.items()}
        for key, value in (given or {}).items():
            if (name := spelled.get(key.lower())) is None:
                raise InputError(_why_undeclared(key, recipe.name, policy, declared))
            values[name] = declared[name].value_of(name, value)
        recipe = recipe._chosen(policy, language, values)
        if recipe.fine_tunes and values[ENCODER].lower() == LEFT_OUT:
            raise InputError("With the encoder none there is nothing to tune. Set fine_tune=no.")
        if recipe.learner == SCIKIT_LEARN:
            import_module(LEARNERS[SCIKIT_LEARN].module).check(recipe.fixed["classifier"])
        return recipe

    def _chosen(self, policy: str, language: str | None, values: Mapping[str, Any]) -> Recipe:
        first, *later = self.stages
        examples = ("examples",) * bool(values.get("keep_examples"))
        stages = (
            replace(first, scorers=first.scorers + examples),
            *(stage for stage in later if values[stage.name].lower() != LEFT_OUT),
        )
        chosen = replace(self, stages=stages, policy=policy, language=language, values=values)
        return chosen._with_classifier() if self.learner == SCIKIT_LEARN else chosen

    def _with_classifier(self) -> Recipe:
        """Return the recipe with `values` set on its classifier, less those at their defaults."""
        own = {k: self.options[k].read(v) for k, v in self.values.items() if k in self.options}
        classifier = copy(self.fixed["classifier"]).set_params(**own)
        others = {k: v for k, v in self.values.items() if k not in own}
        values = classifiers.changed(classifier) | others
        return replace(self, fixed={"classifier": classifier}, values=values)

    def with_defaults(self) -> Recipe:
        """Return the recipe with the same stages, and every other choice at its default."""
        plain = Recipe.resolve(self.name, given=self.stage_settings)
        return replace(plain, stages=(plain.stages[0], *self.stages[1:]))

    def self_trained(self) -> Recipe:
        """Return the recipe with the priors for a model that has pseudo-labels."""
        stages = (replace(stage, prior=stage.pool_prior or stage.prior) for stage in self.stages)
        return replace(self, stages=tuple(stages))

    def is_optional(self, stage: Stage) -> bool:
        """Return whether validation decides if the model gets this stage."""
        return self.values.get(stage.name, "").lower() == BY_VALIDATION

    @property
    def fine_tunes(self) -> bool:
        return bool(self.values.get("fine_tune"))

    @property
    def stage_settings(self) -> dict[str, Any]:
        """The values of the parameters that decide what the later stages prepare."""
        later = RECIPES[self.name].stages[1:]
        return {name: self.values[name] for stage in later for name in stage.parameters}

    @property
    def approximates(self) -> bool:
        """Whether a wide family gets a hidden tree, and a large DAG a sample of its negatives."""
        return self.policy == "siblings" and self.values.get("hidden_tree", False)

    @property
    def ranked(self) -> bool:
        """Whether a ranker, fitted by validation, decides and gives the confidences."""
        return self.stages[0].prior is not None

    @property
    def learners(self) -> list[str]:
        """The lines of `LEARNERS` that it trains with: its own, and any that this one mixes."""
        method = LEARNERS[self.learner]
        names = (self.values.get(key, method.parameters[key].default) for key in method.mixes)
        return [self.learner, *map(line_of, names)]

    @property
    def _learner_parameters(self) -> dict[str, Parameter]:
        return {k: v for line in self.learners for k, v in LEARNERS[line].parameters.items()}

    @property
    def parameters(self) -> dict[str, Parameter]:
        """The parameters that users may set: the learner's, the stages' and the recipe's own."""
        free = {k: v for k, v in self._learner_parameters.items() if k not in self.fixed}
        stages = {k: v for stage in self.stages[1:] for k, v in stage.parameters.items()}
        return free | stages | dict(self.options)

    @property
    def weighting(self) -> str | None:
        return None if self.values["weighting"] == "none" else self.values["weighting"]

    def select_negatives(self, task: Task, vectors: Vectors, threads: int) -> Negatives:
        """Return the negatives that the policy chooses."""
        policy = POLICIES[self.policy]
        given = {name: self.values[name] for name in policy.parameters}
        if self.approximates:
            given["budget"] = _SECOND_PARENTS_NEGATIVES
        return policy.load().select(task, vectors, threads, **given)

    @property
    def learner_arguments(self) -> dict[str, Any]:
        given = {**self.values, **self.fixed}
        return {name: given[name] for name in (*self._learner_parameters, *self.fixed)}

    @staticmethod
    def from_json(given: Mapping[str, Any]) -> Recipe:
        values = dict(given)
        recipe, policy = _unresolved(values.pop("learner")), values.pop("policy")
        return recipe._chosen(policy, values.pop("language"), values)

    def as_json(self) -> dict[str, Any]:
        named = {"learner": self.name, "policy": self.policy, "language": self.language}
        return named | dict(self.values)


_HIDDEN_TREE = {"hidden_tree": switch(True)}

# docs/methods.md describes it.
AUTO = Recipe(
    "auto",
    "the most accurate, and calibrated",
    "svm",
    fixed={"loss": "squared-hinge", "prune": 0.1, "term_weights": True, "tolerance": 0.15},
    phrases=True,
    category_texts=True,
    hard_negatives=10,
    stages=(
        Stage(
            scorers=(LINEAR, "centroids", "names", "sizes", "vocabulary"),
            proposers=(LINEAR, "centroids"),
            prior=priors.WORDS,
            pool_prior=priors.POOL_WORDS,
        ),
        Stage(("parts",), ("parts",), priors.PARTS, priors.POOL_PARTS, title="parts of words"),
        Stage(
            (ENCODER,),
            (ENCODER,),
            priors.ENCODER,
            priors.POOL_ENCODER,
            title="the encoder {}",
            parameter=text(BY_VALIDATION),
            options={"fine_tune": switch(False), "seed": whole(0, 0)},
        ),
        Stage(
            ("windows",),
            ("windows",),
            priors.with_windows(priors.ENCODER),
            priors.with_windows(priors.POOL_ENCODER),
            cheap_characters=5e5,
            title="the later windows of long texts",
        ),
    ),
    size_weights=True,
    options={"keep_examples": switch(False), "spelling": switch(True)} | _HIDDEN_TREE,
)

RECIPES = {
    "auto": AUTO,
    # Each learner alone, as in the papers' cells.
    **{
        name: Recipe(name, method.summary, name, options=_HIDDEN_TREE if name == "svm" else {})
        for name, method in LEARNERS.items()
        if name != SCIKIT_LEARN
    },
    "flat": Recipe("flat", "one-vs-rest SVMs that ignore the hierarchy", "svm", flat=True),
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
