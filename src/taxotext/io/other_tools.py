"""The corpora of fastText, Annif and HiAGM, as tables."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from taxotext.io.streams import Stream
from taxotext.io.tables.header import InputTable, Record, keys
from taxotext.taxonomy.labels import URI

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_SUBJECT_ENDINGS = (".tsv", ".key")  # in Annif's order of preference


def _fasttext(line: str) -> tuple[str, list[str]]:
    return _FASTTEXT_LABEL.sub("", line).strip(), _FASTTEXT_LABEL.findall(line)


def _annif(line: str) -> tuple[str, list[str]]:
    text, _, subjects = line.partition("\t")
    if "\t" in subjects.strip() and not all(map(URI.fullmatch, subjects.split())):
        text, _, subjects = line.rstrip().rpartition("\t")  # the text holds a tab
    return text.strip(), subjects.split()


LINE_FORMATS: dict[str, Callable[[str], tuple[str, list[str]]]] = {
    "fasttext": _fasttext,
    "annif": _annif,
}


def line_format(lines: Sequence[str], columns: Sequence[str]) -> str | None:
    """Return the one of `LINE_FORMATS` that most `lines` have, unless `columns` head them."""
    lines = [line for line in lines[:200] if line.strip()]
    if not lines or lines[0].lstrip().startswith(('{"', '[{"')):
        return None
    if any(keys(columns) & keys(re.split('[,;\t|"]', line, maxsplit=200)) for line in _head(lines)):
        return None
    if 2 * sum(bool(_fasttext(line)[1]) for line in lines) >= len(lines):
        return "fasttext"
    # Bare addresses after a tab may be any table's links, so those must start on the first line.
    found = [_annif(line)[1] for line in lines]
    uris = [row for row in found if row and all(map(URI.fullmatch, row))]
    if 2 * len(uris) >= len(lines) and (uris[0] is found[0] or uris[0][0].startswith("<")):
        return "annif"
    return None


def _head(lines: Sequence[str]) -> Iterator[str]:
    """Yield the lines above the first labelled one. Only they could be a header."""
    for line in lines:
        if "__label__" in line or any(map(URI.fullmatch, _annif(line)[1])):
            return
        yield line


def read_labelled_lines(stream: Stream, kind: str) -> InputTable:
    """Return a row for each line that is not blank, with a list of labels."""

    def rows() -> Iterator[tuple[int, Record]]:
        for number, line in enumerate(stream.lines(), 1):
            if line.strip():
                text, labels = LINE_FORMATS[kind](line)
                yield number, {"id": number, "text": text, "label": labels}

    return InputTable(stream.name, ["id", "text", "label"], rows())


def has_subject_files(folder: Path) -> bool:
    """Return whether the folder is Annif's: `a.txt` with its subjects in `a.tsv` or `a.key`."""
    texts = folder.glob("*.txt")
    return any(text.with_suffix(end).is_file() for text in texts for end in _SUBJECT_ENDINGS)


def with_subjects(files: InputTable) -> InputTable:
    """Return the texts among a folder's `files`, labelled from their subject files."""

    def rows() -> Iterator[tuple[int, Record]]:
        subjects: dict[str, list[str]] = {}
        for number, record in files.rows:  # by name, so .key, then .tsv, then .txt
            stem, dot, ending = str(record["id"]).rpartition(".")
            if dot + ending in _SUBJECT_ENDINGS:
                lines = str(record["text"]).splitlines()
                subjects[stem] = [line.split("\t")[0].strip() for line in lines if line.strip()]
            elif ending == "txt":
                yield number, record | {"label": subjects.pop(stem, [])}

    return InputTable(files.name, files.columns, rows())
