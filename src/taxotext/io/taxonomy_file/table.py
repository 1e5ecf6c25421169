"""A taxonomy's table: its cells as text, and the role of each column."""

import re
from collections.abc import Iterable, Sequence

from taxotext.errors import InputError
from taxotext.io.tables.cells import unguarded
from taxotext.io.tables.header import Cells, InputTable
from taxotext.io.taxonomy_file.building import OPTIONS, is_footer, joined
from taxotext.io.taxonomy_file.codes import are_codes
from taxotext.io.taxonomy_file.headings import Columns, having, levels_among
from taxotext.taxonomy import LabelSyntax
from taxotext.taxonomy.labels import as_name


def _text(cell: object) -> str:
    return "\n".join(map(as_name, cell)) if isinstance(cell, list) else unguarded(as_name(cell))


def as_table(name: str, header: Cells, rows: Sequence[tuple[int, Cells]]) -> InputTable:
    """Return numbered rows that are already read as a table under `header`."""
    columns = [as_name(cell) or f"column {place}" for place, cell in enumerate(header, 1)]
    records = ((number, dict(zip(columns, cells, strict=False))) for number, cells in rows)
    return InputTable(name, columns, records)


class Table:
    """A column has the role that the user gave it, or else the one that its heading says.

    A role that no column has is None, whose cells are all empty. `unread` has the other columns.
    """

    def __init__(self, source: InputTable, given: Columns, syntax: LabelSyntax) -> None:
        records = list(source.rows)
        grid = [[_text(record.get(column)) for column in source.columns] for _, record in records]
        while is_footer(grid):
            del grid[-1], records[-1]
        self.file, self.syntax, self.rows = source.name, syntax, [number for number, _ in records]
        self.records = [record for _, record in records]
        self.cells = {name: [row[at] for row in grid] for at, name in enumerate(source.columns)}
        self.unread = [c for c in source.columns if c not in map(source.column, given.named)]
        self.id, self.parent, self.name, self.path = (
            column and source.column(column)
            for column in (given.id, given.parent, given.name, given.path)
        )
        self.levels = [[source.column(column)] for column in given.level]
        self.described = [*map(source.column, given.description)] or self._take("description")
        self.synonyms = [] if given.description else self._take("synonyms")
        self._find_structure(given.layout)
        self._find_names(bool(given.description))

    def __getitem__(self, column: str | None) -> list[str]:
        return self.cells[column] if column else [""] * len(self.rows)

    def _take(self, role: str, most: int | None = None) -> list[str]:
        found = [c for c in having(role, self.unread) if role == "parent" or any(self[c])]
        return self._use(found[:most])

    def _use(self, columns: Sequence[str]) -> list[str]:
        self.unread = [column for column in self.unread if column not in columns]
        return list(columns)

    def _first(self, columns: Iterable[str]) -> str | None:
        """Return the first of `columns`, if any, which then counts as read."""
        return next(iter(self._use(list(columns)[:1])), None)

    def _find_structure(self, layout: str | None) -> None:
        stated, parents = self.parent or self.path or self.levels, self._take("parent")
        self.parent = self.parent if stated else self._first(parents)
        self.children = self._first(self._take("children"))
        if not (stated or self.children or self.parent):
            headed_first = [*having("path", self.unread), *self.unread]
            self.path = self._first(filter(self._has_paths, headed_first))
        self.full = self._first(self._take("path", 1)) if self.parent else None
        levels = [level for level in levels_among(self.unread) if any(any(self[c]) for c in level)]
        self._use([column for level in levels for column in level])
        # Beside a name for each code, `Section` and `Division` say no more than the codes.
        if not (stated or self.parent or self.path or (self.id and self.name)):
            self.levels = levels
        self.depth = self._first(self._take("depth", 1))
        if not self.id:
            self.id = self._first(having("id", self.unread) if self.parent else self._take("id", 1))
        if not (self.parent or self.path or self.levels):
            self._infer_structure(layout)

    def _infer_structure(self, layout: str | None) -> None:
        """Find ids, parents or levels by what the cells hold, where no heading names them."""
        self.id = self.id or self._first(c for c in self.unread[:1] if are_codes(self[c]))
        self.parent = self._first(filter(self._holds_parents, self.unread))
        # Beside ids and no names, words that repeat from left to right are levels.
        words = [c for c in self.unread if any(self[c]) and not are_codes(self[c])]
        nested = len(words) > 1 and len(set(self[words[0]])) < len(self.rows)
        unnamed = self.id and not (self.name or self.parent or having("name", self.unread))
        if layout == "levels" or (nested and unnamed and self._nest(words)):
            self.levels = [[column] for column in self._use(words)]

    def _nest(self, columns: Sequence[str]) -> bool:
        """Return whether each row is a path of its own, and later columns divide earlier ones."""
        sizes = [len(set(filter(None, self[column]))) for column in columns]
        rows = set(zip(*map(self.__getitem__, columns), strict=True))
        return len(rows) == len(self.rows) and sizes[0] <= sizes[1]

    def _find_names(self, keeps_descriptions: bool) -> None:
        if self.path or self.name:
            return
        unheaded = [c for c in self.unread if not Columns.heading(c) and all(self[c])]
        self.name = self._first(self._take("name", 1) or unheaded)
        keys = [level[0] for level in self.levels] or [self.id or ""]
        is_coded = all(key and are_codes(self[key]) for key in keys)
        has_level_names = any(len(level) > 1 for level in self.levels)
        if self.name or has_level_names or not all(keys) or not (is_coded or self.parent):
            return
        # Codes need names: any column of mostly distinct words could hold them.
        words = [c for c in self.unread if all(self[c]) and not are_codes(self[c])]
        found = [c for c in words if 2 * len(set(self[c])) > len(self.rows)]
        if len(found) > 1 or (found and not is_coded):
            raise InputError(
                f"{self.file} may have its names in {' or '.join(map(repr, found))}. {OPTIONS}"
            )
        self.name = self._first(found)
        if is_coded and not self.name and self.described and not keeps_descriptions:
            self.name = self.described.pop(0)

    def _has_paths(self, column: str) -> bool:
        if having("path", [column]) and all(isinstance(r.get(column), list) for r in self.records):
            return True
        filled, mark = list(filter(None, self[column])), self.syntax.level_separator
        parents = [cell.rpartition(mark)[0].strip() for cell in filled if mark in cell]
        # A few paths could be names such as "Age > 65", unless their parents have rows.
        return 3 * len(parents) > len(filled) or (bool(parents) and set(filled) >= set(parents))

    def _holds_parents(self, column: str) -> bool:
        """Single ids that repeat are the parents of siblings. Any others could be children."""
        filled = [cell for cell in self[column] if cell not in ("", "0")]
        is_listed = any(isinstance(record.get(column), list) for record in self.records)
        return len(set(filled)) < len(filled) and not is_listed and self.holds_ids(column)

    def holds_ids(self, column: str) -> bool:
        """Return whether `column` holds the ids of other rows."""
        ids, pairs = set(self[self.id]), zip(self[column], self[self.id], strict=True)
        others = [cell.removesuffix(".0") for cell, own in pairs if cell not in ("", "0", own)]
        return bool(others) and all(ids.issuperset(cell.split("\n")) for cell in others)

    def texts(self) -> list[str]:
        """Return each row's description, with a line for each synonym."""
        split = [[re.sub(r"\s*[,;|]\s*", "\n", cell) for cell in self[c]] for c in self.synonyms]
        described = map(self.__getitem__, [None, *self.described])
        return list(map(joined, zip(*described, *split, strict=True)))

    def roles(self) -> str:
        """Return the columns that are read, in words."""
        roles: dict[str, Sequence[str | None]] = {
            role: [getattr(self, role)] for role in ("id", "parent", "children", "name", "path")
        }
        roles["levels"] = [column for level in self.levels for column in level]
        roles["description"] = self.described + self.synonyms
        return "; ".join(f"{k}: {', '.join(map(repr, cs))}" for k, cs in roles.items() if any(cs))
