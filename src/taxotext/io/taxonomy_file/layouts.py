"""The ways in which a table gives a tree. Each must account for the whole table."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from taxotext.errors import InputError
from taxotext.io.tables.header import InputTable, missing_column
from taxotext.io.taxonomy_file.building import (
    OPTIONS,
    Entry,
    Placed,
    Reading,
    at,
    from_entries,
    from_placed,
    question,
)
from taxotext.io.taxonomy_file.codes import are_codes, is_flat, is_tree, parents_by_prefix
from taxotext.io.taxonomy_file.headings import Columns
from taxotext.io.taxonomy_file.table import Table
from taxotext.taxonomy import LabelSyntax, Taxonomy


class Layout:
    summary: ClassVar[str]

    def __init__(self, table: Table) -> None:
        self.table = table
        self.categories: list[object] = []  # what `read` made of each row

    def fits(self) -> bool:
        """Return whether the table states this layout or, failing that, proves it."""
        raise NotImplementedError

    def read(self) -> Taxonomy:
        raise NotImplementedError

    def check(self) -> None:
        """Raise `InputError` if a column that was not read holds part of the taxonomy."""
        table = self.table
        for column in table.unread:
            first: dict[object, str] = {}
            for row, category, cell in zip(table.rows, self.categories, table[column], strict=True):
                if first.setdefault(category, cell) != cell:
                    raise InputError(
                        f"{table.file}, row {row} repeats a category, and differs only in the "
                        f"column {column!r}, which is not read. {OPTIONS}"
                    )
            lists = any(isinstance(record.get(column), list) for record in table.records)
            if lists and table.holds_ids(column):
                raise InputError(
                    f"{table.file} has lists of categories in {column!r}. Rename it to children or "
                    "parents, or remove it."
                )


class Paths(Layout):
    summary = "paths"

    def fits(self) -> bool:
        # As `taxotext taxonomy` writes them, categories with no id have their paths for ids.
        table = self.table
        pairs = zip(table[table.id], table[table.full], strict=True)
        if any(own == whole and table.syntax.level_separator in own for own, whole in pairs):
            table.path, table.parent, table.name = table.full, None, None
        return bool(table.path)

    def read(self) -> Taxonomy:
        table, placed = self.table, []
        column, write = str(table.path), table.syntax.write
        for row, record, id, text in zip(
            table.rows, table.records, table[table.id], table.texts(), strict=True
        ):
            with at(f"{table.file}, row {row}"):
                if not (paths := table.syntax.parse([record.get(column)])):
                    raise InputError("it has no path. Fill it in, or remove the row.")
            placed += [Placed(row, path, id * (id != write(path)), text) for path in paths]
            self.categories.append(paths)
        return from_placed(table.file, placed)


class Levels(Layout):
    """Levels left empty at the start of a row are those of the row above."""

    summary = "one column a level"

    def fits(self) -> bool:
        return bool(self.table.levels)

    def read(self) -> Taxonomy:
        table = self.table
        # A level may have a column of codes and one of names.
        pairs = [sorted(level, key=lambda c: not are_codes(table[c])) for level in table.levels]
        keys, words = ([table[pair[end]] for pair in pairs] for end in (0, -1))
        named_codes = table.name and not table.id and all(map(are_codes, keys))
        placed, entries, above = list[Placed](), list[Entry](), list[tuple[str, str]]()
        cells = zip(table.rows, table[table.name], table[table.id], table.texts(), strict=True)
        for index, (row, name, id, text) in enumerate(cells):
            own = [(k[index], w[index] or k[index]) for k, w in zip(keys, words, strict=True)]
            filled = [level for level, (_, word) in enumerate(own) if word]
            if not filled or (filled[0] and not above):
                raise InputError(f"{table.file}, row {row} has no top level. Fill it in.")
            above = above[: filled[0]] + own[filled[0] : filled[-1] + 1]
            with at(f"{table.file}, row {row}"):
                (path,) = table.syntax.parse_levels(word for _, word in above)
            self.categories.append((path, name))
            if named_codes:
                steps = [key for key, _ in above]
                entries += [Entry(row, k, up) for up, k in zip(["", *steps], steps, strict=False)]
                entries.append(entries.pop()._replace(name=name, description=text))
                continue
            placed += [Placed(row, path[:end], k) for end, (k, w) in enumerate(above, 1) if k != w]
            placed.append(
                Placed(row, (*path, name) if name and name != path[-1] else path, id, text)
            )
        return from_entries(table.file, entries) if entries else from_placed(table.file, placed)


class _ById(Layout):
    """A row for each id. Subclasses say what its parents are."""

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self.ids = table[table.id or table.name]
        if all(re.fullmatch(r"\d+\.0", each) for each in self.ids):
            self.ids = [each[:-2] for each in self.ids]

    def parents(self) -> Sequence[Sequence[str]]:
        raise NotImplementedError

    def read(self) -> Taxonomy:
        table, entries = self.table, []
        if not (column := table.id or table.name):
            raise missing_column(table.file, "child", list(table.cells))
        if "" in self.ids:
            row = table.rows[self.ids.index("")]
            raise InputError(f"{table.file}, row {row} has no {column}. Fill it in.")
        for row, id, parents, name, text in zip(
            table.rows, self.ids, self.parents(), table[table.name], table.texts(), strict=True
        ):
            entries += [Entry(row, id, each, name, text) for each in parents or [""]]
        self.categories += self.ids
        # In a list of edges, a top category needs no row of its own.
        return from_entries(table.file, entries, whole="child" not in column.lower())

    def _listed(self, cell: str, known: set[str]) -> list[str]:
        several = [part.strip() for part in re.split(r"[|;,\n]", cell)]
        return several if cell not in known and known.issuperset(several) else [cell]


class Parents(_ById):
    summary = "ids with parents"

    def fits(self) -> bool:
        return bool(self.table.parent)

    def parents(self) -> list[list[str]]:
        known = set(self.ids)
        return [self._listed(cell, known) for cell in self.table[self.table.parent]]


class Children(_ById):
    summary = "ids with their children"

    def fits(self) -> bool:
        return bool(self.table.children)

    def parents(self) -> list[list[str]]:
        table, known = self.table, set(self.ids)
        found: dict[str, list[str]] = {id: [] for id in known}
        for row, id, cell in zip(table.rows, self.ids, table[table.children], strict=True):
            for child in filter(None, self._listed(cell, known)):
                if child not in known:
                    raise InputError(
                        f"{table.file}, row {row}: not every child in {child[:80]!r} has a row. "
                        "Add it, or correct the id."
                    )
                found[child].append(id)
        return [found[id] for id in self.ids]


class Outline(_ById):
    summary = "an outline, in which each row follows its parent"

    def fits(self) -> bool:
        cells = [each.removesuffix(".0") for each in self.table[self.table.depth]]
        if not all(re.fullmatch(r"\d\d?", each) for each in cells) or Codes(self.table).fits():
            return False
        depths = list(map(int, cells))  # sorted by depth, rows cannot follow their parents
        return depths != sorted(depths) and depths[0] == min(depths)

    def parents(self) -> list[list[str]]:
        above, parents = [(-1.0, "")], []
        for id, depth in zip(self.ids, map(float, self.table[self.table.depth]), strict=True):
            while above[-1][0] >= depth:
                above.pop()
            parents.append([above[-1][1]])
            above.append((depth, id))
        return parents


class Codes(_ById):
    summary = "codes that begin with their parents'"

    def fits(self) -> bool:
        return bool(self.table.id) and are_codes(self.ids) and is_tree(self.ids)

    def parents(self) -> list[list[str]]:
        found = parents_by_prefix(self.ids)
        return [[found[id]] for id in self.ids]


class Flat(_ById):
    summary = "a flat list"

    def fits(self) -> bool:
        """A column whose values repeat may group the rows, so the list is then not proven flat."""
        table = self.table
        sizes = (len(set(table[column])) for column in filter(None, [*table.unread, table.depth]))
        groups = any(1 < size < len(table.rows) for size in sizes) or any(
            map(table.holds_ids, table.unread)
        )
        coded = table.id and are_codes(self.ids)
        return bool(table.id or table.name) and not groups and (not coded or is_flat(self.ids))

    def parents(self) -> list[list[str]]:
        return [[""]] * len(self.ids)


# Those that a table states come before those that are inferred.
LAYOUTS: dict[str, type[Layout]] = {
    "paths": Paths,
    "parents": Parents,
    "children": Children,
    "levels": Levels,
    "outline": Outline,
    "codes": Codes,
    "flat": Flat,
}
_CHOICES = ("flat", "codes", "levels")  # that any table might have


def from_table(source: InputTable, given: Columns, syntax: LabelSyntax) -> Reading:
    """Return the reading in the layout that is given, or else in the first that fits."""
    if given.layout not in (None, *_CHOICES):
        raise InputError(f"There is no layout {given.layout!r}. Choose from {', '.join(_CHOICES)}.")
    rows = list(source.rows)

    def read(name: str | None) -> Reading | None:
        again = InputTable(source.name, source.columns, iter(rows))
        table = Table(again, replace(given, layout=name), syntax)
        layouts = (kind(table) for key, kind in LAYOUTS.items() if name in (None, key))
        if not (layout := next((each for each in layouts if name or each.fits()), None)):
            return None
        taxonomy = layout.read()
        if not name:
            layout.check()
        return Reading(taxonomy, f"{layout.summary} ({table.roles()})")

    if reading := read(given.layout):
        return reading
    shown = ", ".join(repr(column[:60]) for column in source.columns[:50])
    raise question(
        f"{source.name} has no column of parents, and its columns {shown} do not prove a layout.",
        {f"layout {name}": partial(read, name) for name in _CHOICES},
    )
