"""Adaptive selection (Babbar et al., section 2.2): one learner where r >= tau, another below."""

from collections.abc import Sequence
from typing import Any

from taxotext.learners import LAST_LEVEL, LEARNERS, SCIKIT_LEARN, classifiers, line_of, svm
from taxotext.learners.family import Family, Fitted
from taxotext.learners.protocol import check_weights
from taxotext.taxonomy import Hierarchy

BATCH = svm.BATCH
TAKES_WEIGHTS = True  # if both of its learners do


def feature_ratio(family: Family) -> float:
    """Return r, the family's number of distinct features divided by its number of documents."""
    return family.n_features / max(len(family.documents), 1)


def is_above(tree: Hierarchy, parent: int, ratio: float, tau: Sequence[float] | str) -> bool:
    """Return whether `parent`'s family gets the learner `above`, which is naive Bayes in the paper.

    `tau` has a threshold for each level from the root's, and its last serves those below.
    """
    if tau == LAST_LEVEL:
        return bool(tree.is_leaf[tree.children(parent)].all())
    return ratio >= float(tau[min(tree.depth[parent], len(tau) - 1)])


def fit(
    family: Family, tau: Sequence[float] | str, below: str, above: str, **parameters: Any
) -> Fitted:
    """Return the chosen learner's result. `parameters` are those of both learners."""
    choice = int(is_above(family.task.tree, family.parent, feature_ratio(family), tau))
    line = line_of(name := (below, above)[choice])
    learner, own = (
        LEARNERS[line].load(),
        {key: parameters[key] for key in LEARNERS[line].parameters},
    )
    if line == SCIKIT_LEARN:
        own["classifier"] = classifiers.classifier_named(name)
    check_weights(learner, family.task)
    fitted = learner.fit(family, **own)
    return fitted._replace(scoring=fitted.scoring._replace(choice=choice))
