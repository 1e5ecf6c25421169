"""scikit-learn's classifiers by name, and their parameters as plain values."""

import inspect
import json
import re
from ast import literal_eval
from importlib import import_module
from typing import Any

from taxotext.errors import InputError
from taxotext.parameters import Parameter

PREFIX = "sklearn."
_PUBLIC = re.compile(r"sklearn\.([a-z][a-z_]*)\.([A-Z]\w*)")
_WORDS = {"true": True, "false": False, "none": None, "null": None}
_EXAMPLE = "sklearn.linear_model.LogisticRegression"


def classifier_named(name: str) -> Any:
    """Return a classifier with its defaults. Nothing but scikit-learn is imported."""
    from sklearn.base import ClassifierMixin

    try:
        public = _PUBLIC.fullmatch(name)
        kind = public and getattr(import_module(PREFIX + public[1]), public[2])
    except ImportError, AttributeError:
        kind = None
    if not (isinstance(kind, type) and issubclass(kind, ClassifierMixin)):
        raise InputError(f"scikit-learn has no classifier {name!r}. Name one such as {_EXAMPLE}.")
    try:
        return kind()
    except TypeError:
        raise InputError(f"{name} wraps other estimators. Name one such as {_EXAMPLE}.") from None


def name_of(classifier: Any) -> str:
    """Return the public name of the classifier's class."""
    from sklearn.base import BaseEstimator, is_classifier

    if not (isinstance(classifier, BaseEstimator) and is_classifier(classifier)):
        raise InputError(
            f"The learner {classifier!r} is no scikit-learn classifier. Give a name such as "
            "'svm', or an object such as LogisticRegression()."
        )
    kind = type(classifier)
    return f"{kind.__module__.partition('._')[0]}.{kind.__name__}"


def declared_by(classifier: Any) -> dict[str, Parameter]:
    """Return the classifier's parameters, with its own values as the defaults."""
    return {
        name: Parameter(value, _read, "a number, a word, or a literal such as {0: 1, 1: 5}")
        for name, value in classifier.get_params(deep=False).items()
    }


def changed(classifier: Any) -> dict[str, Any]:
    """Return the parameters that are not at the class's defaults, as values for JSON."""
    signature = inspect.signature(type(classifier)).parameters
    return {
        name: json.loads(json.dumps(value, default=_plain, skipkeys=True))
        for name, value in classifier.get_params(deep=False).items()
        if repr(value) != repr(signature[name].default)
    }


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else type(value).__name__


def _read(given: Any) -> Any:
    if isinstance(given, dict):  # JSON has made text of the classes in `class_weight`
        return {_read(key): value for key, value in given.items()}
    if not isinstance(given, str):
        return given
    try:
        return _WORDS[given.lower()] if given.lower() in _WORDS else _read_literal(given)
    except ValueError, SyntaxError:
        return given


def _read_literal(text: str) -> Any:
    return float(text) if text == "inf" else literal_eval(text)
