"""Labels as people type them: paths such as `Arts > Music`, several to a document."""

import math
import numbers
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from taxotext.errors import InputError
from taxotext.limits import MAX_DEPTH
from taxotext.taxonomy.literals import fields, name_of, read_literal

Path = tuple[str, ...]  # names from the top down, or one id
Labels = tuple[Path, ...]  # all that one document has

_ADDRESS = r"(?:[A-Za-z][\w+.-]{0,30}://|urn:)[^\s<>]+"
URI = re.compile(f"<{_ADDRESS}>|{_ADDRESS}")
_EXPORTED = re.compile(r"""\[\s*(?:[\[{(]\s*)*u?['"]|\{\s*u?['"]""")
_NUMBERS = re.compile(r"\[[\d\s.,]*\]")
_OBJECT_KEYS = {"id", "@id", "code", "name", "label", "position"}  # of one category
_LINK_KEYS = {"url", "href", "link"}


class Names(Labels):
    """A list of plain names: several labels, unless `settle_lists` finds that they are a path."""


class Links(Names):
    """`Names` that each came with a link, as breadcrumbs do."""


class Joined(Labels):
    """A list with whole paths in it. Among lists that are paths, its `names` are read again."""

    names: list[str]


def fold(name: str) -> str:
    """Return `name` for comparison: NFC, case-folded, with single spaces, a URI without <>."""
    if name.startswith("<") and URI.fullmatch(name):
        name = name[1:-1]
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def as_name(value: object) -> str:
    """Return a cell as text, so that 7, 7.0 and "7" match. A missing value gives ""."""
    if type(value) in (str, int):
        return str(value).strip()
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        if math.isnan(value):
            return ""
        if float(value).is_integer():
            return str(int(float(value)))
    return str(value).strip()


def is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes))


@dataclass(frozen=True)
class LabelSyntax:
    level_separator: str = ">"
    label_separator: str = "|"
    list_is: str | None = None  # what a list of plain names is: one "path", or "labels"

    def __post_init__(self) -> None:
        if self.list_is not in (None, "path", "labels"):
            raise InputError(f"A list cannot be read as {self.list_is!r}. Choose path or labels.")
        if not self.level_separator or not self.label_separator:
            raise InputError("A separator cannot be empty. Give one that no name contains.")
        if self.level_separator == self.label_separator:
            raise InputError(
                f"Levels and labels are both separated by {self.level_separator!r}. "
                "Set another level separator or label separator."
            )

    def parse(self, cell: object) -> Labels:
        """Return the labels in a cell: a path, several joined, a list, an object, or nothing."""
        if type(cell) is int:
            return ((str(cell),),)
        if isinstance(cell, Mapping):
            if (likely := _likely(cell)) is not None:
                return self._paths(likely)
            crumbs = fields(cell).get("itemlistelement")  # schema.org's BreadcrumbList
            is_crumbs = isinstance(crumbs, Iterable) and is_list(crumbs)
            return self.parse_levels(_names(crumbs if is_crumbs else [cell]))
        if isinstance(cell, Iterable) and is_list(cell):
            return self._parse_list(cell)
        return _parse_text(self, as_name(cell))

    def parse_levels(self, cells: Iterable[object]) -> Labels:
        """Return the one label whose levels are `cells`, or none. Lower levels may be empty."""
        path = _checked([as_name(cell) for cell in cells])
        return (path,) if path else ()

    def _parse_list(self, given: Iterable[object]) -> Labels:
        items = list(given)
        objects = [fields(item) for item in items if isinstance(item, Mapping)]
        if any("itemlistelement" in item for item in objects):  # beside a page's other objects
            trails = (item for item in objects if "itemlistelement" in item)
            return tuple(path for trail in trails for path in self.parse(trail))
        if objects and all("position" in item for item in objects):
            return self.parse_levels(_names(items))
        if any(is_list(item) and not isinstance(item, Mapping) for item in items):
            return self._paths(items)
        names = _names(items)
        # One name along a path may hold the separator, as "Size > 50" does.
        if self.list_is == "path" and not all(self.level_separator in name for name in names):
            return self.parse_levels(filter(None, names))
        labels = self._paths(items)
        if self.list_is or not labels:
            return labels
        if any(len(path) > 1 for path in labels):
            joined = Joined(labels)
            joined.names = names
            return joined
        if any(URI.fullmatch(name) for (name,) in labels):
            return labels
        return Links(labels) if any(_LINK_KEYS & set(item) for item in objects) else Names(labels)

    def _paths(self, items: Iterable[object]) -> Labels:
        """Return a path for each item. A list among them is a path that is already split."""
        paths = []
        for item in items:
            if isinstance(item, Mapping):
                paths.append(_names([item]))
            elif is_list(item):
                paths.append(_names(item))
            elif (words := as_name(item).split()) and all(map(URI.fullmatch, words)):
                paths += [[word] for word in words]
            else:
                paths.append([name.strip() for name in as_name(item).split(self.level_separator)])
        return tuple(filter(None, map(_checked, paths)))

    def write(self, path: Path) -> str:
        return (" > " if self.level_separator == ">" else self.level_separator).join(path)


@lru_cache(maxsize=1 << 17)
def _parse_text(syntax: LabelSyntax, text: str) -> Labels:
    if text[:1] + text[-1:] in ("[]", "{}"):
        value = read_literal(text)
        # "[None]" may be a list, but "[Other]" and "[1 2]" are names.
        spaced = _NUMBERS.fullmatch(text) and "," not in text and set(text) - set("[01. \n]")
        if value is not None and not (spaced and len(text[1:-1].split()) > 1):
            return syntax.parse(value)
    if _EXPORTED.match(text):
        raise InputError(
            f"The label {text[:80]} looks like a list but is not JSON, and may be cut short. Put "
            f"each label in double quotes, or join them with {syntax.label_separator!r}."
        )
    return syntax._paths(split_labels(text, syntax.label_separator))


def split_labels(text: str, separator: str) -> list[str]:
    """Return the labels joined in `text`. After a backslash, a comma is part of a name."""
    if separator.strip() != ",":
        return text.split(separator)
    return [each.replace("\\,", ",") for each in re.split(rf"(?<!\\){separator}", text)]


def _likely(scores: Mapping[object, object]) -> list[object] | None:
    """Return the labels at 0.5 or more of spaCy's `cats`, or None for another object."""
    try:
        values = [float(str(+v if isinstance(v, bool) else v)) for v in scores.values()]
    except ValueError:
        return None
    if not all(0 <= value <= 1 for value in values) or _OBJECT_KEYS & set(fields(scores)):
        return None
    return [name for name, value in zip(scores, values, strict=True) if value >= 0.5]


def _names(items: Any) -> list[str]:
    """Return the names along a path of names or objects, in the order of any `position`."""
    items = list(items)
    places = [as_name(fields(i).get("position")) if isinstance(i, Mapping) else "" for i in items]
    if all(place.isdecimal() and len(place) < 10 for place in places):
        items = [items[at] for at in sorted(range(len(items)), key=lambda at: int(places[at]))]
    names = [name_of(item) if isinstance(item, Mapping) else item for item in items]
    if any(map(is_list, names)):
        raise InputError("A label has lists three deep. Give a path, or a list of paths.")
    return list(map(as_name, names))


def _checked(names: list[str]) -> Path:
    while names and not names[-1]:
        names.pop()
    if len(names) > MAX_DEPTH:
        raise InputError(
            f"A label has {len(names):,} levels, and the limit is {MAX_DEPTH}. "
            "Check the label column and the level separator."
        )
    if "" in names:
        raise InputError(
            f"The label {' > '.join(names)[:200]!r} has an empty level above a named one. "
            "Fill that level in."
        )
    return tuple(names)


# Labels that are no category: the text belongs nowhere, or the reviewer could not tell.
NONE: Path = ("(none)",)
SKIP: Path = ("(skip)",)
