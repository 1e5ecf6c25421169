"""What a learner must do. A module with such a `fit` is one."""

from typing import Any, Protocol

from taxotext.errors import InputError
from taxotext.learners.family import Family, Fitted
from taxotext.task import Task


class Learner(Protocol):
    """It may also have `BATCH`: how many children it trains in one pass, by default 1.

    One that uses `family.sample_weight` sets `TAKES_WEIGHTS = True`. Any other refuses row weights.
    """

    def fit(self, family: Family, **parameters: Any) -> Fitted:
        """Return a linear classifier for each of `family.children`.

        `family.rows(view)` is CSR of shape (family.n_rows, family.width), and
        `family.roles(child)` has shape (family.n_rows, 1). The result's `weights` are CSR of shape
        (n_children, family.width), and its `bias` has shape (n_children,). A child's result must
        not depend on which of its siblings are in the same call.
        """
        ...


def check_weights(learner: Learner, task: Task) -> None:
    if task.sample_weight is not None and not getattr(learner, "TAKES_WEIGHTS", False):
        raise InputError("This learner cannot use row weights. Choose auto or svm, or give none.")
