"""The taxonomy: a hierarchy whose categories have names."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from taxotext._kernels.csr import offsets
from taxotext.errors import InputError, nearest
from taxotext.limits import MAX_CATEGORIES, MAX_DEPTH
from taxotext.taxonomy.hierarchy import ROOT, Hierarchy
from taxotext.taxonomy.labels import Labels, LabelSyntax, Path, as_name, fold

_AMBIGUOUS = -1


class Taxonomy(Hierarchy):
    """A tree or DAG of categories. Build one with `from_paths` or `from_edges`.

    Categories are numbered, so two of them may share a name under different parents. `titles`
    are optional words for categories whose names are codes, and `descriptions` say at more length
    what belongs in each, synonyms included.
    """

    listed_as_paths = False  # so, with no labels to follow, answers are paths and not ids
    aliases: Mapping[str, str] = {}  # ids by URIs that do not end with them

    def __init__(
        self,
        parent: ArrayLike,
        child: ArrayLike,
        names: list[str],
        titles: list[str] | None = None,
        descriptions: list[str] | None = None,
    ) -> None:
        super().__init__(parent, child, len(names))
        if self.depth.max() > MAX_DEPTH:
            raise InputError(f"The taxonomy has more than {MAX_DEPTH} levels, the limit.")
        self.names = names
        self.titles, self.descriptions = titles or [], descriptions or []

    def __repr__(self) -> str:
        return f"<Taxonomy of {self.size - 1:,} categories, {self.depth.max()} deep>"

    @classmethod
    def from_paths(cls, paths: Iterable[Path | str]) -> Taxonomy:
        """The tree of all the paths, each a string such as `a > b` or a tuple of names.

        A category gets its most frequent spelling.
        """
        syntax, folded = LabelSyntax(), lru_cache(maxsize=None)(fold)
        given = Counter(path if isinstance(path, str) else tuple(path) for path in paths)
        spellings: dict[Path, dict[str, int]] = defaultdict(dict)
        for item, count in given.items():
            key: Path = ()
            for name in chain.from_iterable(syntax.parse([item])):
                key += (folded(name),)
                seen = spellings[key]
                seen[name] = seen.get(name, 0) + count
            if len(spellings) > MAX_CATEGORIES:
                break  # the constructor refuses it
        # Sorted, so that the order of the rows does not show in the numbering.
        keys = sorted(spellings)
        number = {(): ROOT} | {key: node for node, key in enumerate(keys, 1)}
        names = ["", *(_commonest(spellings[key]) for key in keys)]
        return cls([number[key[:-1]] for key in keys], range(1, len(names)), names)

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[Sequence[object]],
        titles: Mapping[str, str] | None = None,
        descriptions: Mapping[str, str] | None = None,
    ) -> Taxonomy:
        """The graph of (parent, child) pairs, in which each name stands for one category.

        An empty parent puts the child at the top. A category that is above all others, and has
        no such empty parent, is the root itself.
        """
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        parents: dict[str, list[str]] = {}
        for edge in edges:
            pair = [] if isinstance(edge, str) else [as_name(end) for end in edge]
            if len(pair) != 2 or not pair[1]:
                raise InputError(f"{edge!r} is not an edge. Give a parent and a child.")
            parent, child = map(fold, pair)
            spellings[parent][pair[0]] += 1
            spellings[child][pair[1]] += 1
            if parent not in parents.setdefault(child, []):
                parents[child].append(parent)
            if len(parents) > MAX_CATEGORIES:
                break  # the constructor refuses it
        if not parents:
            raise InputError("The taxonomy has no edge. Give (parent, child) pairs.")
        try:
            TopologicalSorter(parents).prepare()
        except CycleError as error:
            cycle = " > ".join(_commonest(spellings[key]) for key in error.args[1])
            raise InputError(f"The taxonomy has a cycle: {cycle}. Remove one edge of it.") from None

        tops = [key for key in spellings if key not in parents]
        root = tops[0] if len(tops) == 1 else ""
        parents |= {key: [root] for key in tops if key != root}
        keys = [root, *sorted(parents)]
        number = {key: node for node, key in enumerate(keys)}

        def by_node(given: Mapping[str, str] | None) -> list[str] | None:
            texts = {fold(as_name(name)): text for name, text in (given or {}).items()}
            return [texts.get(key, "") for key in keys] if texts else None

        return cls(
            [number[parent] for key in keys[1:] for parent in parents[key]],
            [number[key] for key in keys[1:] for _ in parents[key]],
            [_commonest(spellings[key]) if key else "" for key in keys],
            by_node(titles),
            by_node(descriptions),
        )

    def path(self, node: int) -> Path:
        return tuple(self.names[step] for step in self.lineage(node) or [ROOT])

    def titled_path(self, node: int) -> Path:
        return tuple(map(self.title, self.lineage(node) or [ROOT]))

    def title(self, node: int) -> str:
        """Return the category's title, or its name if it has none."""
        return (self.titles[node] if self.titles else "") or self.names[node]

    def description(self, node: int) -> str:
        return self.descriptions[node] if self.descriptions else ""

    def text(self, node: int) -> str:
        """Return the category's title, those above it and its description, as one document."""
        titles = dict.fromkeys(map(self.title, reversed(self.lineage(node))))
        return "\n".join([*titles, self.description(node)])

    @cached_property
    def _keys(self) -> list[str]:
        return [fold(name) for name in self.names]

    @cached_property
    def _child_named(self) -> dict[tuple[int, str], int]:
        edges = zip(self.parent.tolist(), self.child.tolist(), strict=True)
        named = {(parent, self._keys[child]): child for parent, child in edges}
        edges = zip(self.parent.tolist(), self.child.tolist(), strict=True)
        titled = (((up, fold(self.title(own))), own) for up, own in edges if self.titles)
        return _unique(titled) | named

    @cached_property
    def _named(self) -> dict[str, int]:
        return _unique((key, node) for node, key in enumerate(self._keys))

    @cached_property
    def _titled(self) -> dict[str, int]:
        return _unique((fold(title), node) for node, title in enumerate(self.titles) if title)

    def _anywhere(self, name: str) -> int:
        """Return the one category with this id or title, with both, or with this URI."""
        key = fold(self.aliases.get(name.strip("<>"), name))
        if key not in self._named and key not in self._titled and "://" in key:
            key = key.strip("<>")
            key = key if key in self._named else re.split("[/#]", key)[-1]
        if key not in self._named and key not in self._titled:  # such as "C04 Neoplasms"
            id, _, title = key.partition(" ")
            node = self._named.get(id.rstrip(":"), self._named.get(id.rstrip("."), _AMBIGUOUS))
            return (
                node
                if node > 0 and fold(self.title(node)) == title.lstrip("-\u2013: ")
                else _AMBIGUOUS
            )
        return self._named.get(key, self._titled.get(key, _AMBIGUOUS))

    @property
    def has_unique_names(self) -> bool:
        return len(self._named) == self.size

    def _follow(self, path: Path, by_name: bool) -> tuple[int, Path]:
        """Return the last known category along `path`, and the names that are left."""
        node = ROOT
        for level, name in enumerate(path):
            child = self._child_named.get((node, fold(name)), _AMBIGUOUS)
            if child == _AMBIGUOUS and level == 0 and by_name:
                child = self._anywhere(name)
            if child == _AMBIGUOUS:
                return node, path[level:]
            node = child
        return node, ()

    def find(self, path: Path, by_name: bool = True) -> int | None:
        """Return the node at `path`, or None. With `by_name`, it may start at any unique name."""
        node, rest = self._follow(path, by_name)
        return None if rest else node

    def encode(
        self,
        labels: Sequence[Labels],
        where: Callable[[int], str] = "Document {}".format,
        by_name: bool = True,
    ) -> sparse.csr_array:
        """Return the indicator matrix of the most specific labels, shape (n_documents, n_nodes).

        `where` names a document's place, for the error about an unknown label.
        """
        distinct: dict[Labels, int] = {}
        kinds = np.array([distinct.setdefault(row, len(distinct)) for row in labels], np.int64)
        nodes = {path: self.find(path, by_name) for path in set(chain.from_iterable(distinct))}
        for row, kind in distinct.items():
            for path in row:
                if nodes[path] is None:
                    place = where(int(np.argmax(kinds == kind)))
                    raise InputError(f"{place}: {self.why_unknown(path)}")
        indices = np.array([nodes[path] for row in distinct for path in row], np.int32)
        indptr = offsets([len(row) for row in distinct]).astype(np.int32)
        shape = (len(distinct), self.size)
        indicator = sparse.csr_array((np.ones(len(indices), bool), indices, indptr), shape=shape)
        indicator.sum_duplicates()
        return self.most_specific(indicator)[kinds]

    def why_unknown(self, path: Path) -> str:
        node, rest = self._follow(path, by_name=True)
        label = " > ".join(path)
        if self._child_named.get((node, fold(rest[0]))) == _AMBIGUOUS:
            return f"several categories have the path {label!r}. Give the id of one."
        if rest == path and (fold(path[0]) in self._named or fold(path[0]) in self._titled):
            return f"several categories are named {path[0]!r}. Give the whole path of {label!r}."
        near = self.children(node) if len(path) > 1 and not self.is_leaf[node] else range(self.size)
        known = nearest(rest[0], (n for each in near for n in (self.names[each], self.title(each))))
        return (
            f"the taxonomy has no category {label!r}. The nearest name is {known!r}. "
            "Correct the label, or add it to the taxonomy."
        )

    def extended(self, paths: Iterable[Path], by_name: bool = True) -> Taxonomy:
        """Return this taxonomy with the `paths` that it lacks. Old nodes keep their numbers."""
        added: dict[tuple[int, str], int] = {}
        names = list(self.names)
        for path in sorted(set(paths)):
            node, rest = self._follow(path, by_name)
            for name in rest:
                node = added.setdefault((node, fold(name)), len(names))
                if node == len(names):
                    names.append(name)
        if not added:
            return self
        larger = Taxonomy(
            [*self.parent, *(parent for parent, _ in added)],
            [*self.child, *added.values()],
            names,
            *(texts and texts + [""] * len(added) for texts in (self.titles, self.descriptions)),
        )
        larger.aliases = self.aliases
        return larger


def _unique[Key](pairs: Iterable[tuple[Key, int]]) -> dict[Key, int]:
    """Return each key's node, or `_AMBIGUOUS` for a key that several have."""
    nodes: dict[Key, int] = {}
    for key, node in pairs:
        nodes[key] = node if nodes.get(key, node) == node else _AMBIGUOUS
    return nodes


def _commonest(spellings: Mapping[str, int]) -> str:
    return min(spellings, key=lambda name: (-spellings[name], name))
