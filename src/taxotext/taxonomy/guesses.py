"""What only a whole column of labels can tell: whether its lists are paths, and if it is usable."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple

from taxotext.errors import InputError
from taxotext.taxonomy.labels import Joined, Labels, LabelSyntax, Links, Names, Path, fold
from taxotext.taxonomy.named import Taxonomy

_MARKS = {"0", "1", "0.0", "1.0", "True", "False"}
_NEARLY_ALWAYS = 0.9
_FEWEST_IDS, _MOST_COMPARED = 20, 20_000


class Settled(NamedTuple):
    labels: Sequence[Labels]
    syntax: LabelSyntax  # which reads later files in the same way
    notes: tuple[str, ...] = ()


def settle_lists(
    labels: Sequence[Labels],
    syntax: LabelSyntax,
    taxonomy: Taxonomy | None,
    where: Callable[[int], str] = "Document {}".format,
) -> Settled:
    """Return the labels with every list of names read as one path, or every one as labels."""
    _refuse_indicators(labels, where)
    lists = Counter(_path(row) for row in labels if isinstance(row, Names))
    first = next((at for at, r in enumerate(labels) if isinstance(r, Names) and len(r) > 1), None)
    if syntax.list_is or first is None:
        return Settled(labels, syntax)
    example = _path(labels[first])
    shown, joined = str(list(example))[:200], syntax.write(example)[:200]
    list_is = (
        _by_whole_paths(labels, lists)
        or _by_taxonomy(lists, taxonomy)
        or _by_order(lists, isinstance(labels[first], Links))
    )
    if list_is is None:
        raise InputError(
            f"{where(first)}: {shown} may be the path {joined!r} or {len(example)} labels, and the "
            "other rows leave it open. Add --list-is path or --list-is labels (in Python and in "
            "the workflow, list_is)."
        )
    syntax = replace(syntax, list_is=list_is)
    if list_is == "path":
        labels = [(_path(row),) if isinstance(row, Names) else row for row in labels]
        labels = [syntax.parse(row.names) if isinstance(row, Joined) else row for row in labels]
        note = f"Read each list as one path, such as {joined!r}. If not, add --list-is labels."
    else:
        note = f"Read each list, such as {shown}, as several labels. If not, add --list-is path."
    return Settled(labels, syntax, (note,))


def known_path(row: Labels, taxonomy: Taxonomy) -> Labels:
    """Return a test row's unsettled list as one path if `taxonomy` has it, or else as it is."""
    is_path = isinstance(row, Names) and taxonomy.find(_path(row), by_name=False) is not None
    return (_path(row),) if is_path else row


def _path(row: Labels) -> Path:
    return tuple(name for (name,) in row)


def _by_whole_paths(labels: Sequence[Labels], lists: Counter[Path]) -> str | None:
    """Return "labels" if more than a stray list has whole paths as its items."""
    joined = sum(isinstance(row, Joined) for row in labels)
    return "labels" if lists.total() < _NEARLY_ALWAYS * (lists.total() + joined) else None


def _by_taxonomy(lists: Counter[Path], taxonomy: Taxonomy | None) -> str | None:
    if taxonomy is None:
        return None
    if all(taxonomy.find(path) is not None for path in lists):
        return "path"
    known = all(taxonomy.find((name,)) is not None for path in lists for name in path)
    return "labels" if known else None


def _by_order(lists: Counter[Path], links: bool) -> str | None:
    """Return "path" if names keep to one predecessor, "labels" if they do not, or else None."""
    before: dict[str, Counter[str]] = defaultdict(Counter)
    for path, count in lists.items():
        for above, name in pairwise(["", *map(fold, path)]):
            before[name][above] += count
    lower = [seen for seen in before.values() if set(seen) != {""}]
    # A name's first row cannot disagree with anything, so it is no evidence.
    repeats = sum(seen.total() - 1 for seen in lower)
    agreement = sum(max(seen.values()) - 1 for seen in lower) / repeats if repeats else 1
    tops_stay_first = not any("" in seen for seen in lower)
    one_top = sum("" in seen for seen in before.values()) == 1
    if links and (tops_stay_first or one_top or agreement >= 0.5):
        return "path"
    if 2 * sum(count for path, count in lists.items() if len(path) > 1) < lists.total():
        return "labels"
    if tops_stay_first and agreement >= _NEARLY_ALWAYS:
        return "path"
    return None if tops_stay_first or one_top or agreement >= _NEARLY_ALWAYS else "labels"


def _refuse_indicators(labels: Sequence[Labels], where: Callable[[int], str]) -> None:
    widths = set()
    for row in filter(None, labels):
        if not all(len(path) == 1 and path[0] in _MARKS for path in row):
            return
        widths.add(len(row))
    if len(widths) == 1 and min(widths) > 1:
        at = next(at for at, row in enumerate(labels) if row)
        raise InputError(
            f"{where(at)}: [{', '.join(_path(labels[at]))[:80]}] marks categories with 0 and 1, "
            "and does not name them. List each row's labels by name, or in Python give y as a "
            "matrix of numbers."
        )


def refuse_non_labels(
    labels: Sequence[Labels], syntax: LabelSyntax, where: Callable[[int], str]
) -> None:
    """Raise `InputError` if the rows all have the same labels, or each a number of its own."""
    if len(labels) > 1 and labels[0] and all(row == labels[0] for row in labels):
        shown = syntax.label_separator.join(map(syntax.write, labels[0]))[:200]
        raise InputError(
            f"{where(0)} and every other row have the same label, {shown!r}. Name the column of "
            "categories with --label, or add rows of another category."
        )
    rows = set(labels)
    if len(rows) == len(labels) >= _FEWEST_IDS and all(
        row and row[0][-1].isdecimal() for row in rows
    ):
        raise InputError(
            f"{where(0)} and every other row have a number of their own for a label, as ids do. "
            "Name the column of categories with --label, or give their --taxonomy."
        )


def refuse_joined(
    labels: Sequence[Labels], syntax: LabelSyntax, where: Callable[[int], str]
) -> None:
    """Raise `InputError` if labels such as `music#sport` are made of other rows' labels."""
    rows = set(labels) - {()}
    if syntax.list_is or syntax.label_separator != "|" or any(len(row) > 1 for row in rows):
        return
    for mark in "#,;":
        parts = {row: set(map(fold, syntax.write(row[0]).split(mark))) for row in rows}
        seen = Counter(part for each in parts.values() for part in each)
        several = [row for row, each in parts.items() if len(each) > 1]
        joined = {row for row in several if all(seen[part] > 1 for part in parts[row])}
        if joined and 2 * len(joined) >= len(several):
            at = next(at for at, row in enumerate(labels) if row in joined)
            raise InputError(
                f"{where(at)}: {syntax.write(labels[at][0])[:200]!r} may be several labels: "
                f"others have its parts. If so, give --label-separator '{mark}'. If it is "
                "one, give --list-is path (in Python or the workflow, list_is)."
            )


def likely_slips(taxonomy: Taxonomy, counts: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Yield each category of one or two rows, and a common sibling that is spelt nearly alike.

    `counts` has the rows in or below each category.
    """
    compared = 0
    for parent in taxonomy.families.tolist():
        worded = [
            n for n in taxonomy.children(parent).tolist() if not re.search(r"\d", taxonomy.names[n])
        ]
        common = {fold(taxonomy.names[node]): node for node in worded if counts[node] >= 8}
        for node in (node for node in worded if common and 0 < counts[node] <= 2):
            if (compared := compared + len(common)) > _MOST_COMPARED:
                return
            for name in get_close_matches(fold(taxonomy.names[node]), common, 1, 0.85):
                yield node, common[name]
