"""A new model's settings: the options given, then those of `--like`, then the defaults."""

from collections.abc import Mapping
from typing import Any

from taxotext.errors import InputError
from taxotext.model.conventions import LabelStyle
from taxotext.model.model import Model
from taxotext.recipes import Recipe
from taxotext.taxonomy import LabelSyntax


def read_recipe(
    learner: str | None,
    policy: str | None,
    language: str | None,
    pairs: list[str],
    old: Model | None,
) -> Recipe:
    given = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--set {pair} has no value. Write PARAM=VALUE, such as C=2.")
        given[name.strip()] = value.strip()
    settings: Mapping[str, Any] = old.settings_again if old else {}
    was = settings.get("learner", "auto"), settings.get("policy", "siblings")
    language = None if language == "none" else language or settings.get("language")
    chosen = learner or was[0], policy or was[1], language
    # Only what was set carries over, and only if it still applies: defaults differ by learner.
    defaults, plain = Recipe.resolve(*was).as_json(), Recipe.resolve(*chosen)
    applies = {*plain.values, *plain.parameters}
    if chosen[:2] == was:  # with the parameters of the learners that it mixes
        applies |= settings.keys() - {"learner", "policy", "language"}
    kept = {k: v for k, v in settings.items() if k in applies and v not in (None, defaults.get(k))}
    return Recipe.resolve(*chosen, kept | given)


def read_syntax(
    level_separator: str | None, label_separator: str | None, list_is: str | None, old: Model | None
) -> LabelSyntax:
    style = old.style if old else LabelStyle()
    return LabelSyntax(
        style.level_separator if level_separator is None else level_separator,
        style.label_separator if label_separator is None else label_separator,
        list_is or style.list_is,
    )
