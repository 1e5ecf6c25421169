"""Sort text into a taxonomy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from taxotext.errors import InputError
    from taxotext.estimator.classifier import HierarchicalClassifier, load
    from taxotext.estimator.revising import revise
    from taxotext.estimator.taxonomy import Taxonomy

__all__ = ["HierarchicalClassifier", "InputError", "Taxonomy", "load", "revise"]

# Imported on first use: the estimator brings scikit-learn, which the other fronts do without.
_HOMES = {
    "HierarchicalClassifier": "taxotext.estimator.classifier",
    "load": "taxotext.estimator.classifier",
    "revise": "taxotext.estimator.revising",
    "InputError": "taxotext.errors",
    "Taxonomy": "taxotext.estimator.taxonomy",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'taxotext' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
