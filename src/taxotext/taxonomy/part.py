"""The part of a taxonomy that answers are limited to."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from taxotext._kernels.csr import offsets
from taxotext.errors import InputError
from taxotext.taxonomy.hierarchy import Hierarchy
from taxotext.taxonomy.labels import LabelSyntax, is_list
from taxotext.taxonomy.named import Taxonomy


@dataclass(frozen=True)
class Part:
    """Some nodes of a model's tree, and the edges that lead to the leaves among them."""

    allowed: np.ndarray  # boolean, shape (n_nodes,)
    child_starts: np.ndarray  # as a `Hierarchy` has them
    child_nodes: np.ndarray
    memo: dict[object, Any] = field(default_factory=dict)  # what scorers work out for it

    @classmethod
    def of(cls, tree: Hierarchy, allowed: np.ndarray) -> Part:
        kept = ((allowed & tree.is_leaf) @ tree.ancestors)[tree.child_nodes]
        return cls(allowed, offsets(kept)[tree.child_starts], tree.child_nodes[kept])


def listed(names: Any) -> list[Any]:
    """Return None, one name or several as a list."""
    return [] if names is None else list(names) if is_list(names) else [names]


def at_or_below(
    taxonomy: Taxonomy, syntax: LabelSyntax, names: list[Any], option: str
) -> np.ndarray:
    """Return whether each category is one of `names` or below one, shape (n_categories,).

    A name is written as a label is, or is a sequence of levels. An error begins with `option`.
    """
    named = np.zeros(taxonomy.size, bool)
    for name in names:
        paths = syntax.parse_levels(name) if is_list(name) else syntax.parse(name)
        if not paths:
            raise InputError(f"{option}: a category's name is blank. Give a path or a name.")
        rows = [(path,) for path in paths]  # one each: a row keeps only its most specific labels
        named[taxonomy.encode(rows, lambda row: option).indices] = True
    return taxonomy.ancestors @ named
