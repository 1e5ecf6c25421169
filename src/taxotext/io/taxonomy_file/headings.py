"""What a taxonomy table's columns hold, by their usual headings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from taxotext.io.tables.header import Cells, column_key
from taxotext.taxonomy.labels import as_name

_ID = r"(id|code|key|uri|notation|number|no)"
_RANK = (
    r"((sub ?)*|main |top |major |minor |broad |detailed |unit |sub major |product )"
    r"(category|group|class|family|segment|commodity|department|division|section|sector|chapter|"
    r"heading|type|topic|occupation|aisle|shelf|domain|area|industry|brick|genre)"
)
_LEVEL = rf"(\w+ )?(level|tier|lvl|l|cat|category) ?\d\d?|{_RANK}"
# Each role's patterns, the surest first.
_ROLES = {
    "parent": (rf"(parent|broader) ?\w* ?{_ID}s?", r"(parents?|broader)( \w+)?"),
    "children": (rf"children( {_ID}s?)?|child {_ID}s|narrower|sub ?(categories|topics|classes)",),
    "id": (
        rf"child( {_ID})?",
        "(unique )?id",
        _ID,
        r"(\w+ ){1,3}(id|code)|\w{1,8}code|(category|cat|node|term)id",
    ),
    "name": (
        "name|title",
        r"(pref(erred)? )?(label|term)",
        r"(\w+ ){1,3}(name|title)",
        "category(name)?",
    ),
    "path": (r"(\w+ )?(path|breadcrumbs?)|full name|hierarchy",),
    "description": (r"(\w+ )?(description|definition)|desc|scope notes?|includes|inclusions",),
    "synonyms": (r"synonyms?|alias(es)?|keywords|examples|alt(ernative)? (label|name)s?",),
    "depth": ("level|depth",),
    "level": (rf"({_LEVEL})( ({_ID}|name|title))?",),
}


@dataclass(frozen=True)
class Columns:
    """What the user has said of a file. Other columns are known by their headings."""

    id: str | None = None
    parent: str | None = None
    name: str | None = None
    path: str | None = None
    description: Sequence[str] = ()
    level: Sequence[str] = ()
    layout: str | None = None  # where the table proves none
    header: bool | None = None  # whether a first row with no known heading is no category

    @property
    def named(self) -> list[str]:
        given = [self.id, self.parent, self.name, self.path, *self.description, *self.level]
        return [column for column in given if column]

    @staticmethod
    def heading(column: str) -> str:
        """Return the heading as the file has it: empty where the table reader made one up."""
        return "" if re.fullmatch(r"column \d+", column) else column


def _key(heading: str) -> str:
    return column_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:80]))


def having(role: str, headings: Sequence[str]) -> list[str]:
    """Return the headings that usually mean `role`, the surest first."""
    found = (each for rule in _ROLES[role] for each in headings if re.fullmatch(rule, _key(each)))
    return list(dict.fromkeys(found))


def is_heading(cell: str) -> bool:
    return any(having(role, [cell]) for role in _ROLES)


def levels_among(headings: Sequence[str]) -> list[list[str]]:
    """Return the columns of each level, such as `Family` and `Family Title`, from the top down."""
    levels: dict[str, list[str]] = {}
    for heading in having("level", headings):
        levels.setdefault(re.sub(rf" ({_ID}|name|title)$", "", _key(heading)), []).append(heading)
    numbers = {stem: re.findall(r"\d+", stem) for stem in levels}
    order = sorted(levels, key=lambda s: int(numbers[s][-1])) if all(numbers.values()) else levels
    if len({re.sub("^(sub ?)+", "", stem) for stem in levels}) == 1:
        order = sorted(levels, key=lambda stem: stem.count("sub"))
    return [levels[stem] for stem in order] if len(levels) > 1 else []


def header_among(readings: Sequence[Sequence[Cells]]) -> tuple[int, list[str]] | None:
    """Return the index and known headings of the row that is a header, or None.

    One known word could be a category, so alone most count only in the first row.
    """
    found = []
    for rows in readings:
        for row, cells in enumerate(rows):
            names = list(dict.fromkeys(filter(None, map(as_name, cells[:200]))))
            if len(names) < 2:
                continue
            known = list(dict.fromkeys(each for role in _ROLES for each in having(role, names)))
            sure = {"parent", "parent id", "path", "label", "category", "id", "code", "name"}
            if (len(known) > 1 and (not row or 3 * len(known) >= len(names))) or (
                (sure if not row else {"code", "id"}) & set(map(_key, known))
            ):
                found.append((row, known))
            # Under two full rows that are no header, known words are categories.
            if sum(sum(map(bool, map(as_name, above))) >= len(names) for above in rows[:row]) > 2:
                break
    return min(found, key=lambda each: (len(each[1]) < 2, each[0], -len(each[1])), default=None)
