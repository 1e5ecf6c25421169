"""Policies: which documents are a category's negatives.

To add one, write a module with `select(task, vectors, threads, **parameters) -> Negatives` and
list it here. This table imports nothing heavy, since the Snakefile reads it.
"""

from typing import TYPE_CHECKING

from taxotext.parameters import Method, whole

if TYPE_CHECKING:
    from taxotext.policies.protocol import Policy

_BETA = {"beta": whole(None, 1)}

POLICIES: dict[str, Method[Policy]] = {
    "all": Method("taxotext.policies.all", "All"),
    "siblings": Method("taxotext.policies.siblings", "Siblings"),
    "best-global": Method("taxotext.policies.best_global", "BestGlobal", _BETA),
    "best-local": Method("taxotext.policies.best_local", "BestLocal", {"k": whole(1, 1)} | _BETA),
}
