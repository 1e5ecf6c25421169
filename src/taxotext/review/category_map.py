"""A table of old and new categories: renames, merges, moves, splits and additions."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from taxotext.errors import InputError
from taxotext.files import PathLike
from taxotext.io.streams import open_stream
from taxotext.io.tables.reading import READERS, table_format
from taxotext.review.names import Finder, folded
from taxotext.taxonomy import LabelSyntax, Path, Taxonomy
from taxotext.taxonomy.labels import fold


@dataclass(frozen=True)
class Change:
    old: Path  # empty for a new category
    new: Path
    place: str


def read_map(path: PathLike, syntax: LabelSyntax) -> list[Change]:
    """Return a change for each pair in the columns `old` and `new`."""
    stream = open_stream(path, None)
    table = READERS[table_format(stream) or "csv"](stream, ("old", "new"))
    columns = table.column("old"), table.column("new")
    changes = []
    for number, record in table.rows:
        place = f"{table.name}, row {number}"
        try:
            olds, news = (syntax.parse(record.get(column)) for column in columns)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        if olds and not news:
            raise InputError(f"{place} has no new category. Say where the old one's rows go.")
        changes += [Change(old, new, place) for old in olds or [()] for new in news]
    return changes


class CategoryMap:
    """Where each old category goes. All changes apply at once, so two names can be swapped.

    `before` finds the old categories, in order of trust. `after` is the new taxonomy, if given.
    """

    def __init__(
        self, changes: Sequence[Change], before: Sequence[Finder], after: Finder | None
    ) -> None:
        self.before, self.after, self.changes = before, after, changes
        self.targets: dict[Path, list[Path]] = {}
        self.added: list[Path] = []
        self.unknown = [c for c in changes if c.old and not self._known(c.old)]
        # From the top down, so that a category renamed in place follows its renamed parent.
        for change in sorted(changes, key=lambda change: len(self._whole(change.old))):
            new = self._target(change)
            if not change.old:
                self.added.append(new)
            for key in self._keys(change.old):
                if folded(new) not in map(folded, self.targets.setdefault(key, [])):
                    self.targets[key].append(new)

    def _known(self, path: Path) -> list[Path]:
        return [whole for finder in self.before if path and (whole := finder.path(path))]

    def _whole(self, path: Path) -> Path:
        return next(iter(self._known(path)), path)

    def _keys(self, path: Path) -> list[Path]:
        return list(dict.fromkeys(map(folded, self._known(path) or [path] * bool(path))))

    def _target(self, change: Change) -> Path:
        if self.after:
            return self.after.taxonomy.path(self.after.require(change.new, change.place))
        new, old, first = change.new, self._whole(change.old), self.before[0]
        node = first.find(old) if old else None
        own = bool(node and fold(new[-1]) in (fold(first.taxonomy.title(node)), fold(old[-1])))
        if own and len(new) == 1 and len(change.old) > 1:  # moved to the top
            return old[-1:]
        if known := self._known(new):
            return known[0]
        if len(new) == 1 and len(change.old) == 1 and len(old) > 1:  # renamed where it is
            return (*self.destinations(old[:-1])[0], *new)
        name = old[-1] if own else new[-1]
        return (*self._whole(new[:-1]), name)

    def _listed(self, path: Path) -> list[Path] | None:
        return next((self.targets[key] for key in self._keys(path) if key in self.targets), None)

    def destinations(self, path: Path) -> list[Path]:
        """Return what a label becomes: itself, one other or, after a split, several."""
        if listed := self._listed(path):
            return listed
        if self.after and self.after.find(path):
            return [path]
        whole = self._whole(path)
        for depth in range(len(whole) - 1, 0, -1):
            if listed := self.targets.get(folded(whole[:depth])):
                return [(*new, *whole[depth:]) for new in listed]
        return [path]

    @property
    def stamp(self) -> str:
        """A short name for these changes, whatever their order and letter case."""
        pairs = sorted({(folded(change.old), folded(change.new)) for change in self.changes})
        return f"map-{zlib.crc32(repr(pairs).encode()):08x}"

    @property
    def new_paths(self) -> list[Path]:
        return [*self.added, *(new for listed in self.targets.values() for new in listed)]

    def applied_to(self, taxonomy: Taxonomy) -> Taxonomy:
        """Return `taxonomy` after the changes. Categories keep their titles and descriptions."""
        if not taxonomy.is_tree:
            raise InputError(
                "A category of the old taxonomy has several parents, so a map cannot say what it "
                "becomes. Give the new taxonomy too."
            )
        moved = {node: self.destinations(taxonomy.path(node)) for node in range(1, taxonomy.size)}
        leaves = (path for node, paths in moved.items() if taxonomy.is_leaf[node] for path in paths)
        changed = Taxonomy.from_paths([*leaves, *self.new_paths])
        titles, descriptions = [""] * changed.size, [""] * changed.size
        retitled = {folded(change.old[-1:]) for change in self.changes}
        # In a merge, the category that keeps its name is written last.
        for node in sorted(moved, key=lambda node: moved[node][0][-1] == taxonomy.names[node]):
            for path in moved[node]:
                same = path[-1] == taxonomy.names[node]
                if (same or len(moved[node]) == 1) and (new := changed.find(path, False)):
                    title = taxonomy.titles[node] if taxonomy.titles else ""
                    titles[new] = title if same or (fold(title),) not in retitled else ""
                    descriptions[new] = taxonomy.description(node)
        texts = (each if any(each) else None for each in (titles, descriptions))
        return Taxonomy(changed.parent, changed.child, changed.names, *texts)
