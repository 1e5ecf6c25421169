"""The two forms that every layout comes down to: ids with parents, and paths."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from taxotext.errors import InputError
from taxotext.taxonomy import Path, Taxonomy
from taxotext.taxonomy.labels import fold

OPTIONS = (
    "Name the columns with `taxotext taxonomy FILE -o plain.csv` and --id, --parent, --name, "
    "--description, --path or --level, and use the file that it writes."
)
_NOTE = re.compile(r"(?i)(source|notes?):|\*|©|```")
_TOTAL = re.compile(
    r"(?i)((grand )?tota(ls?|le|al)|sum(me)?|(ins)?gesamt|итого|合计|合計)\W*\d*( categories)?"
)
_NO_PARENT = {"0", "-1", "-", "null", "none", "nan", "na", "n/a", "\\n"}


class Reading(NamedTuple):
    taxonomy: Taxonomy
    layout: str  # in words, for the user to check


class Entry(NamedTuple):
    row: int
    id: str
    parent: str = ""
    name: str = ""
    description: str = ""


class Placed(NamedTuple):
    row: int
    path: Path
    id: str = ""
    description: str = ""


@contextmanager
def at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def question(doubt: str, options: Mapping[str, Callable[[], Reading | None]]) -> InputError:
    """Return an error that shows the first categories as each option would read them."""
    lines, seen = [doubt], set()
    for option, read in options.items():
        with suppress(InputError):
            if reading := read():
                tree = reading.taxonomy
                paths = [
                    " > ".join(tree.titled_path(node))[:100] for node in tree.preorder() if node
                ]
                if (key := tuple(paths)) not in seen:
                    seen.add(key)
                    shown = "; ".join(paths[:6]) + "; ..." * (len(paths) > 6)
                    lines.append(f"  With --{option}: {len(paths):,} categories: {shown}")
    chooses = "Give one of these options to `taxotext taxonomy` or `train`. " * bool(seen)
    return InputError(
        "\n".join([*lines, chooses + OPTIONS.replace("Name", "Or name" if seen else "Name")])
    )


def is_footer(rows: Sequence[Sequence[str]]) -> bool:
    """Return whether the last row is a note or a total, and not a category that others name."""
    first, *rest = [cell for cell in rows[-1] if cell] or [""] if len(rows) > 1 else [""]
    is_total = _TOTAL.fullmatch(first) and all(
        re.fullmatch(r"[\d.,]+( \w+)?", cell) for cell in rest
    )
    is_note = _NOTE.match(first) and not rest and len(rows[-2]) > 1
    return bool(is_note or (is_total and not any(first in row for row in rows[:-1])))


def joined(texts: Iterable[str]) -> str:
    """Return the distinct texts, each on a line."""
    return "\n".join(dict.fromkeys(filter(None, texts)))


def from_entries(file: str, entries: Sequence[Entry], whole: bool = False) -> Taxonomy:
    """With `whole`, a parent needs a row, unless it is above all others or all tops are names."""
    ids = {fold(entry.id) for entry in entries}
    # A parent may be given by its name, or as a number that lost its zeros or gained a ".0".
    spellings: dict[str, set[str]] = {}
    first: dict[str, Entry] = {}
    texts: dict[str, list[str]] = {}
    for entry in entries:
        for spelling in (fold(entry.name), _as_number(entry.id)):
            spellings.setdefault(spelling, set()).add(entry.id)
        texts.setdefault(entry.id, []).append(entry.description)
        if entry.name and fold(first.setdefault(entry.id, entry).name) != fold(entry.name):
            raise _repeated(file, entry.row, entry.id, first[entry.id].name, entry.name)

    def parent(entry: Entry) -> str:
        key = fold(entry.parent)
        if not key or key in ids:
            return "" if key == fold(entry.id) else entry.parent
        meant = spellings.get(key, set()) | spellings.get(_as_number(key), set())
        if len(others := meant - {entry.id}) > 1:
            raise InputError(
                f"{file}, row {entry.row}: the parent {entry.parent!r} could be "
                f"{' or '.join(sorted(others)[:3])}. Give its id."
            )
        if meant:
            return next(iter(others), "")
        return "" if _as_number(key) in _NO_PARENT else re.sub(r"^(\d+)\.0$", r"\1", entry.parent)

    edges = [(parent(entry), entry.id) for entry in entries]
    tops = {
        fold(up): entry
        for (up, _), entry in zip(edges, entries, strict=True)
        if fold(up) not in ids
    }
    are_names = "" not in tops and not any(map(str.isdigit, "".join(tops)))
    if whole and len(tops) > 1 and (first or "" in tops) and not are_names:
        entry = next(entry for up, entry in reversed(tops.items()) if up)
        raise InputError(
            f"{file}, row {entry.row}: the parent {entry.parent!r} has no row. "
            "Add one, or correct it."
        )
    titles = _unmarked({id: entry.name for id, entry in first.items() if entry.name != id})
    descriptions = {id: text for id, each in texts.items() if (text := joined(each))}
    with at(file):
        return Taxonomy.from_edges(edges, titles, descriptions)


def _as_number(id: str) -> str:
    match = re.fullmatch(r"(-?\d{1,18})(\.0)?", id)
    return str(int(match[1])) if match else fold(id)


def _unmarked(names: dict[str, str]) -> dict[str, str]:
    """Return `names` without a footnote's letter, which many end with once it is not raised."""
    marked = {id: name[-1] for id, name in names.items() if re.search(r"[a-z)][A-Z]$", name)}
    for mark, count in Counter(marked.values()).most_common(1):
        if count > max(10, len(names) / 5):
            return names | {id: names[id][:-1] for id in marked if marked[id] == mark}
    return names


def from_placed(file: str, rows: Sequence[Placed]) -> Taxonomy:
    if not rows:
        raise InputError(f"{file} names no category. Give one path or one edge on each line.")
    with at(file):
        tree = Taxonomy.from_paths(row.path for row in rows)
    ids: dict[int, str] = {}
    owners: dict[str, Placed] = {}
    texts: dict[int, list[str]] = {}
    for row in rows:
        if not (row.id or row.description):
            continue
        node = tree.find(row.path, by_name=False) or 0
        texts.setdefault(node, []).append(row.description)
        if not row.id:
            continue
        if tree.find(other := owners.setdefault(fold(row.id), row).path, by_name=False) != node:
            raise _repeated(file, row.row, row.id, " > ".join(other), " > ".join(row.path))
        if ids.setdefault(node, row.id) != row.id:
            raise InputError(
                f"{file}, row {row.row}: {' > '.join(row.path)!r} has the ids {ids[node]} and "
                f"{row.id}. Keep one, or name the columns with `taxotext taxonomy --id --level`."
            )
    names = [ids.get(node, name) for node, name in enumerate(tree.names)]
    descriptions = [joined(texts.get(node, ())) for node in range(tree.size)]
    described = descriptions if any(descriptions) else None
    taxonomy = Taxonomy(tree.parent, tree.child, names, tree.names if ids else None, described)
    taxonomy.listed_as_paths = True
    return taxonomy


def _repeated(file: str, row: int, id: str, one: str, other: str) -> InputError:
    return InputError(
        f"{file}, row {row}: the id {id!r} stands for both {one!r} and {other!r}. "
        "Give each its own, or name the column of ids with `taxotext taxonomy --id`."
    )
