"""Learners: each turns a family into linear scores.

To add one, write a module that follows `protocol.Learner` and list it here. This table imports
nothing heavy, since the Snakefile reads it.
"""

from typing import TYPE_CHECKING, Any

from taxotext.parameters import Method, Parameter, choice, real, whole

if TYPE_CHECKING:
    from taxotext.learners.protocol import Learner

LAST_LEVEL = "last-level"
SCIKIT_LEARN = "sklearn"  # users name one of its classifiers, and never this line


def _read_tau(given: Any) -> Any:
    if isinstance(given, str):
        if given == LAST_LEVEL:
            return given
        given = given.strip("[]").split(",")
    levels = [real(0, 0).read(tau) for tau in (given if hasattr(given, "__iter__") else [given])]
    if not levels:
        raise ValueError(given)
    return levels


def line_of(name: str) -> str:
    """Return the line of `LEARNERS` that a learner's name stands for."""
    return SCIKIT_LEARN if name.startswith(f"{SCIKIT_LEARN}.") else name


def _mixed(default: str) -> Parameter:
    def read(given: Any) -> str:
        name = str(given) if line_of(str(given)) == SCIKIT_LEARN else str(given).lower()
        if line_of(name) not in LEARNERS or LEARNERS[line_of(name)].mixes or name == SCIKIT_LEARN:
            raise ValueError(given)
        return name

    return Parameter(default, read, "a learner such as svm, liblinear, boost or nb")


_SVM = {
    "C": real(1.0, 1e-6, 1e6),
    "loss": choice("squared-hinge", "hinge"),
    "prune": real(0.1, 0, 1),
}
_TAU = Parameter([30.0], _read_tau, f"a number from 0 to inf, one a level (60,30), or {LAST_LEVEL}")
_VARIANT = choice("textbook", "as-described", "as-published", "no-rejection")

LEARNERS: dict[str, Method[Learner]] = {
    "svm": Method("taxotext.learners.svm", "a linear SVM for each category", _SVM),
    "liblinear": Method(
        "taxotext.learners.liblinear",
        "the same SVM, by LIBLINEAR",
        _SVM | {"solver": choice("dual", "primal")},
    ),
    "boost": Method("taxotext.learners.boost", "MP-Boost", {"rounds": whole(1000, 1, 10**7)}),
    "nb": Method(
        "taxotext.learners.naive_bayes", "naive Bayes", {"variant": _VARIANT}, needs_counts=True
    ),
    "adaptive": Method(
        "taxotext.learners.adaptive",
        "one of two learners, node by node",
        {"tau": _TAU, "below": _mixed("svm"), "above": _mixed("nb")},
        needs_counts=True,
        mixes=("below", "above"),
    ),
    SCIKIT_LEARN: Method(
        "taxotext.learners.scikit_learn", "a scikit-learn classifier", {"prune": real(0.0, 0, 1)}
    ),
}
