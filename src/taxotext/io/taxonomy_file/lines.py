"""A taxonomy from lines with no header."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import dropwhile, pairwise

from taxotext.errors import InputError
from taxotext.io.streams import endings
from taxotext.io.tables.delimited import SEPARATORS, split_rows
from taxotext.io.tables.header import Cells, column_key
from taxotext.io.taxonomy_file.building import OPTIONS, Placed, Reading, at, from_placed, is_footer
from taxotext.io.taxonomy_file.codes import are_codes
from taxotext.io.taxonomy_file.headings import Columns, is_heading
from taxotext.io.taxonomy_file.layouts import from_table
from taxotext.io.taxonomy_file.table import as_table
from taxotext.taxonomy import LabelSyntax, Taxonomy
from taxotext.taxonomy.labels import URI, as_name, fold

_HEADING = re.compile(
    r"(path|label|name|nom|nombre|nome|topic|themen?|thema|th[eè]me|tema|rubri(k|que)|class)s?|"
    r"[ck]at[eé]gor(y|ie[sn]?|[ií]as?)|категори[яи]|тем[аы]|类别|分类|カテゴリー?"
)
_SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_SKIPPED = ("#", "sep=", "```")
_RCV1 = re.compile(r"\s*parent:\s*(\S+)\s+child:\s*(\S+)(?:\s+child-description:(.*))?")
_ID_FIRST = re.compile(r'\s*"?([^\s,;|"]+)(?:"?[\t,;|]|\s+[-:=\u2013]\s|:?\s)\s*(\S.*)')
_CODE_FIRST = re.compile(r'\s*"?[^\s,;]*\d[^\s,;]*([\t,;]| [-:] )')

Lines = list[tuple[int, str]]


class FirstRowInDoubt(InputError):
    """The first row could be a header or a title."""


def numbered_lines(lines: Iterable[str]) -> Lines:
    """Return the lines that are neither blank nor comments."""
    numbered = ((number, line.strip("\r\n")) for number, line in enumerate(lines, 1))
    return [(n, s) for n, s in numbered if s.strip().strip(",;\t ") and not s.startswith(_SKIPPED)]


def _check_first(rows: Sequence[Sequence[str]], given: Columns, is_sheet: bool = False) -> None:
    """Raise `FirstRowInDoubt` if the first row is tied to no other, while most of those are.

    In a spreadsheet's one column, nothing could show that the first row is a category.
    """
    if given.header is not None or len(rows) < 2 or not rows[0]:
        return
    first, heads = rows[0], [row[0] for row in rows[1:] if row and row[0]]
    counts = Counter(cell for row in rows[1:] for cell in row)
    if first[0] in counts or not set(first).isdisjoint(heads) or (not first[1:] and not rows[1][0]):
        return
    tied = 5 * sum(counts[head] > 1 for head in heads) >= 3 * len(heads)
    alone = {row[0] for row in rows[1:] if len(row) == 1}  # the tops that have a row to themselves
    only_top_without = bool(alone) and alone.issuperset(heads)
    unlike = only_top_without if len(first) > 1 else (is_sheet or not alone)
    if (
        tied
        or unlike
        or any(map(is_heading, first[1:] and first))
        or (are_codes(heads) and not are_codes(first[:1]))
    ):
        raise FirstRowInDoubt


def from_lines(name: str, lines: Lines, syntax: LabelSyntax, given: Columns) -> Reading:
    level = syntax.level_separator
    if lines and _RCV1.match(lines[0][1]):
        return Reading(_from_rcv1(name, lines), "RCV1's hierarchy")
    words = [line.split() for _, line in lines]
    if all(word.isdecimal() for line in words for word in line):
        edges = [edge for line in words for edge in pairwise(line if line[1:] else ["", *line])]
        return Reading(_from_edges(name, edges), "numbers, each the parent of the next")
    if any(level in re.sub(r"^<\S+>", "", line) for _, line in lines):
        return _with_ids(name, lines, syntax, given) or _from_paths(name, lines, syntax, given)
    indented = [line[0] in " \t" for _, line in lines]
    if any(indented) and not indented[0] and (outline := _from_outline(name, lines, given)):
        return outline
    for separator in sorted(SEPARATORS, key=lambda each: each != "\t"):
        if 2 * sum(separator in line for _, line in lines) > len(lines):
            rows = [next(split_rows(name, [line], separator, n, padded=True)) for n, line in lines]
            return from_cells(name, rows, syntax, given)
    # Names of two words are pairs only if they join up.
    joins = {len(line) for line in words} == {2} and len(set().union(*words)) < 2 * len(words)
    if joins and not (are_codes([w[0] for w in words]) and not are_codes([w[1] for w in words])):
        return Reading(_from_edges(name, words), "pairs of a parent and a child")
    return _with_ids(name, lines, syntax, given) or _from_paths(name, lines, syntax, given)


def _with_ids(name: str, lines: Lines, syntax: LabelSyntax, given: Columns) -> Reading | None:
    """Return the reading of lines that each begin with an id of their own, or None."""
    first = next((at for at, (_, line) in enumerate(lines[:6]) if _CODE_FIRST.match(line)), 0)
    if 2 * first < len(lines) and not any(syntax.level_separator in x for _, x in lines[:first]):
        lines = lines[first:]  # under a title
    found = [(n, match) for n, line in lines if (match := _ID_FIRST.match(_unquoted(line)))]
    ids = [match[1] for _, match in found]
    if len(found) < max(2, 0.9 * len(lines)) or 10 * len(set(ids)) < 9 * len(ids):
        return None
    if not are_codes(ids) and not all(re.match(r"\S+( [-:] |\t)", line) for _, line in lines):
        return None
    if any(match[2].startswith(syntax.level_separator) for _, match in found):
        return None
    if strays := {n for n, _ in lines if n > found[0][0]} - {n for n, _ in found}:
        raise InputError(f"{name}, row {min(strays)} has no id, and the others have. Give it one.")
    rows: list[tuple[int, Cells]] = [(n, [match[1], _unquoted(match[2])]) for n, match in found]
    return _headed(name, ["id", "name"], rows, syntax, given)


def _headed(
    name: str,
    header: list[str],
    rows: Sequence[tuple[int, Cells]],
    syntax: LabelSyntax,
    given: Columns,
) -> Reading:
    table = as_table(name, header, rows)
    taxonomy, layout = from_table(table, given, syntax)
    return Reading(taxonomy, f"{layout.partition(' (')[0]}{', with ids' * (header[0] == 'id')}")


def from_cells(
    name: str, grid: Sequence[tuple[int, Cells]], syntax: LabelSyntax, given: Columns
) -> Reading:
    """Return the reading of rows with no header: edges, levels, or ids with either."""
    rows = [(number, list(map(as_name, cells))) for number, cells in grid]
    for _, cells in rows:
        while cells and not cells[-1]:
            cells.pop()
    rows = [(number, cells) for number, cells in rows if cells]
    while is_footer([cells for _, cells in rows]):
        rows.pop()
    width = max((len(cells) for _, cells in rows), default=0)
    if width < 2:
        return _from_paths(name, [(number, cells[0]) for number, cells in rows], syntax, given)
    body = list(dropwhile(lambda row: len(row[1]) == 1 and not are_codes(row[1]), rows))
    if are_codes([cells[0] for _, cells in body]):
        rows = body  # under a title
    heads = [cells[0] for _, cells in rows]
    below = Counter(cell for _, cells in rows for cell in cells[1:])
    linked, distinct = sum(head in below for head in heads), len(set(heads)) == len(heads)
    levels = [f"level {level}" for level in range(1, width + 1)]
    _check_first([cells for _, cells in rows], given)
    if given.layout == "levels":
        return _headed(name, levels, rows, syntax, given)
    if width == 3 and all(head.startswith("<") and URI.fullmatch(head) for head in heads):
        rows = [(number, [cells[0].strip("<>"), *cells[1:]]) for number, cells in rows]
        if len({cells[1] for _, cells in rows if cells[1:]}) == len(rows):  # Annif's subjects
            return _headed(
                name, ["id", "name", "description"], rows, syntax, replace(given, layout="flat")
            )
    if distinct and are_codes(heads) and not are_codes(below) and not linked:
        rows = [(number, [cells[0].strip("<>"), *cells[1:]]) for number, cells in rows]
        seconds = [cells[1] for _, cells in rows if cells[1:]]
        if width == 2 or len(set(seconds)) < len(seconds):
            rest = levels[:-1] if width > 2 else ["name"]
            return _headed(name, ["id", *rest], rows, syntax, given)
    if (
        width > 2
        and linked >= len(heads) - 1
        and (heads[0].lower() == "root" or (distinct and len(rows[0][1]) > 2))
    ):
        edges = [(cells[0], child) for _, cells in rows for child in cells[1:]]
        return Reading(_from_edges(name, edges), "a parent and its children on each line")
    if distinct and not linked and len(rows) > 2:
        raise InputError(
            f"{name} begins with {', '.join(map(repr, rows[0][1][:6]))}, and it is not clear what "
            f"the columns hold. If they are levels, give --layout levels. {OPTIONS}"
        )
    # A name under two parents, with nothing below either, is two categories, like `Other`.
    shared = len(set(map(fold, below))) < below.total() and not are_codes(below)
    ragged = width > 2 or min(len(cells) for _, cells in rows) == 1
    tops = {cells[0] for _, cells in rows if cells[0] and cells[0] not in cells[1:]}
    if not tops & below.keys() and (ragged or shared):
        return _headed(name, levels, rows, syntax, given)
    for number, cells in rows:
        if len(cells) != 2:
            raise InputError(
                f"{name}, row {number} is not a parent and a child. Give two cells on each row, "
                "or a header such as parent,child or Level 1,Level 2,Level 3."
            )
    pairs = [("" if up == own else up, own) for _, (up, own) in rows]
    return Reading(_from_edges(name, pairs), "pairs of a parent and a child")


def _from_outline(name: str, lines: Lines, given: Columns) -> Reading | None:
    above: list[tuple[int, str]] = []
    placed = []
    for number, line in lines:
        indent, text = len(line) - len(line.lstrip()), line.strip().lstrip("-*• ") or line.strip()
        if "\t" in text or (line[0] == " " and indent == 1):
            return None  # cells, or a stray space
        above = [*(each for each in above if each[0] < indent), (indent, text)]
        placed.append(Placed(number, tuple(text for _, text in above)))
    tops = Counter(each.path[0] for each in placed[1:])
    if len(tops) > 2 and min(tops.values()) > 1:  # every other top has children
        _check_first([each.path for each in placed], given)
    return Reading(from_placed(name, placed), "an indented outline")


def _unquoted(line: str) -> str:
    """Return `line` without the quotes that a spreadsheet puts around a row of one cell."""
    line = line.strip().rstrip(",;")
    whole = len(line) > 1 and line[0] == line[-1] == '"' and '"' not in line[1:-1].replace('""', "")
    return line[1:-1].replace('""', '"') if whole else line


def _from_paths(name: str, lines: Lines, syntax: LabelSyntax, given: Columns) -> Reading:
    placed, first = [], column_key(_unquoted(lines[0][1])) if lines else ""
    headed = given.header is None and bool(_HEADING.fullmatch(first))
    for number, line in lines[headed:]:
        with at(f"{name}, row {number}"):
            placed += [Placed(number, path) for path in syntax.parse([_unquoted(line)])]
    placed = placed[:-1] if is_footer([each.path for each in placed]) else placed
    taxonomy = from_placed(name, placed)
    if taxonomy.depth.max() == 1:
        for mark in ("/", "::", "\\", "»", "\u203a", "→"):
            if 2 * sum(mark in each for each in taxonomy.names) >= max(taxonomy.size - 1, 3):
                raise InputError(
                    f"{name} would be a flat list of names such as {taxonomy.names[-1]!r}. Give "
                    f"--level-separator '{mark}', or for a flat list the header id,parent."
                )
    if not headed and len(placed[0].path) == 1 and not are_codes(placed[0].path):
        _check_first([each.path for each in placed], given, endings(name)[0] in _SHEETS)
    return Reading(taxonomy, "one path a line")


def _from_edges(name: str, edges: Sequence[Sequence[object]], *texts: dict[str, str]) -> Taxonomy:
    with at(name):
        return Taxonomy.from_edges(edges, *texts)


def _from_rcv1(name: str, lines: Lines) -> Taxonomy:
    edges, titles = [], {}
    for number, line in lines:
        if not (match := _RCV1.match(line)):
            raise InputError(
                f"{name}, row {number} is not like `parent: CCAT child: C11`. Correct it."
            )
        if match[1] != "None":
            edges.append((match[1], match[2]))
            titles[match[2]] = (match[3] or "").strip()
    return _from_edges(name, edges, titles)
