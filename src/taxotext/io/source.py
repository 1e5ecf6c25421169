"""The one way in for users' data, whatever its format."""

import os
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np

from taxotext import limits
from taxotext._kernels.csr import CSR, offsets
from taxotext.dataset import Dataset
from taxotext.errors import InputError
from taxotext.files import PathLike
from taxotext.io import exports, other_tools
from taxotext.io.lshtc import looks_like_lshtc, read_lshtc, without_row_numbers
from taxotext.io.pipes import Pipe
from taxotext.io.streams import Stream, batches, endings, open_stream, too_long
from taxotext.io.tables.delimited import SEPARATORS, is_prose, readings
from taxotext.io.tables.header import InputTable, Record, column_key, keys
from taxotext.io.tables.plain import read_folder, read_lines
from taxotext.io.tables.reading import READERS, table_format
from taxotext.sample_weight import read_weights
from taxotext.taxonomy import Labels, LabelSyntax
from taxotext.taxonomy.labels import as_name, is_list

FORMATS = (*READERS, *other_tools.LINE_FORMATS, "lshtc", "text", "folder")
_ALIASES = {"excel": "xlsx", "json": "jsonl", "svmlight": "lshtc", "libsvm": "lshtc", "txt": "text"}


@dataclass(frozen=True)
class Layout:
    """Where a file keeps its texts and labels."""

    text: tuple[str, ...] = ("text",)  # joined by line breaks
    label: tuple[str, ...] = ("label",)  # several are levels, from the top down
    syntax: LabelSyntax = field(default_factory=LabelSyntax)
    encoding: str | None = None
    format: str | None = None
    drop_feature_zero: bool | None = None  # for `read_dataset`; None detects row numbers
    sheet: str | None = None
    weight: str | None = None  # the column of row weights


@dataclass
class Block:
    dataset: Dataset
    columns: list[str]
    records: list[Record]  # the input's own cells


@dataclass(frozen=True)
class Places:
    """A `Dataset.where` that joins a prefix, such as "a.csv, row ", to a document's suffix."""

    prefix: str
    suffixes: Sequence[object] | np.ndarray

    def __call__(self, row: int) -> str:
        return f"{self.prefix}{self.suffixes[row]}"


def detect_format(source: PathLike | Stream, layout: Layout) -> str:
    """Return the source's format, one of `FORMATS`. A stream can still be read afterwards."""
    if isinstance(source, Stream):
        return _format(source, layout)
    return (
        "folder" if Path(source).is_dir() else _format(open_stream(source, layout.encoding), layout)
    )


def _format(stream: Stream, layout: Layout) -> str:
    if layout.format is not None:
        kind = _ALIASES.get(layout.format, layout.format)
        if kind not in FORMATS or kind == "folder":
            raise InputError(
                f"{stream.name} cannot be read as {kind!r}. Choose from {', '.join(FORMATS[:-1])}."
            )
        return kind
    known = table_format(stream)
    if known in (None, "csv", "tsv"):
        known = other_tools.line_format(stream.preview(), layout.text + layout.label) or known
    if known:
        return known
    extension = endings(stream.name)[0]
    if extension == ".zip" or stream.head[257:262] == b"ustar":
        raise InputError(f"{stream.name} is an archive. Unpack it, and name what it holds.")
    lines = stream.preview()
    if extension in (".svm", ".libsvm", ".svmlight", ".lshtc") or looks_like_lshtc(lines):
        return "lshtc"
    # A line of prose may hold a column's name, so a header comes first or has them all.
    needed, telling = keys(layout.text + layout.label), keys((*layout.label, "id"))
    for separator, rows in zip(SEPARATORS, readings(lines), strict=True):
        names = [found for found in map(keys, rows) if found] or [set()]
        if (
            (keys(layout.text) <= names[0] and not is_prose(rows, lines[0], separator))
            or (len(names[0]) > 1 and telling & names[0])
            or any(needed <= found for found in names)
        ):
            return "tsv" if separator == "\t" else "csv"
    return "text"


def read_blocks(
    path: PathLike | Stream, layout: Layout, *, labelled: bool = True, threads: int = 1
) -> Iterator[Block]:
    """Yield the file in blocks of bounded size. Without `labelled`, every label is `()`.

    A table with a header and no rows gives one empty block, so that its columns are known.
    """
    if not isinstance(path, Stream) and Path(path).is_dir():
        _refuse_weights(path, layout)
        yield from _folder_blocks(Path(path), layout, labelled)
        return
    stream = path if isinstance(path, Stream) else open_stream(path, layout.encoding)
    stream.sheet = layout.sheet
    kind = _format(stream, layout)
    if kind not in READERS:
        _refuse_weights(stream.name, layout)
    if kind == "lshtc":
        yield from _vector_blocks(stream, layout, labelled, threads)
    elif kind in other_tools.LINE_FORMATS:
        table = other_tools.read_labelled_lines(stream, kind)
        yield from _listed_blocks(table, layout, labelled, stream.pipe)
    elif kind == "text" and not labelled:
        yield from _table_blocks(read_lines(stream), ["text"], [], layout.syntax, stream.pipe)
    else:
        # Plain text has no labels. Read as a table, it is refused with the columns that it has.
        table, text, label = _read_table(stream, kind, layout, labelled)
        weight = layout.weight and table.column(layout.weight)
        for block in _table_blocks(table, text, label, layout.syntax, stream.pipe):
            if weight:
                # A row with no label is often blank throughout, and needs no weight.
                rows = zip(block.records, block.dataset.labels, strict=True)
                cells = [
                    record.get(weight) if labels or as_name(record.get(weight)) else 1
                    for record, labels in rows
                ]
                weights = read_weights(cells, block.dataset.where)
                block.dataset = replace(block.dataset, weights=weights)
            yield block


def _read_table(
    stream: Stream, kind: str, layout: Layout, labelled: bool
) -> tuple[InputTable, list[str], list[str]]:
    """Return the table with its columns of text and of labels, whichever tool exported it."""

    def columns(header: Sequence[str]) -> tuple[list[str], list[str]]:
        label = exports.own_columns(header, layout.label * labelled, "label")
        return exports.own_columns(header, layout.text, "text"), label

    splits = readings(stream.preview()[:1]) if kind in ("csv", "tsv") else []
    first = max((list(map(str, rows[0])) for rows in splits if rows), key=len, default=[])
    table = READERS.get(kind, READERS["csv"])(stream, [*chain(*columns(first))])
    if labelled or not stream.pipe:  # a pipe's first line is answered before the next comes
        table = exports.without_questions(table)
    table = exports.with_task_data(table)
    text, label = columns(table.columns)
    if label:
        table, label = exports.with_labels(table, label, layout.syntax)
    return table, text, label


def _refuse_weights(name: object, layout: Layout) -> None:
    if layout.weight:
        raise InputError(f"{name} has no column {layout.weight!r}. Weights need a table.")


def _listed_blocks(
    table: InputTable, layout: Layout, labelled: bool, pipe: Pipe | None = None
) -> Iterator[Block]:
    """Yield the blocks of a format whose lists are several labels, unless the user says not."""
    syntax = replace(layout.syntax, list_is=layout.syntax.list_is or "labels")
    return _table_blocks(table, ["text"], ["label"] * labelled, syntax, pipe)


def _vector_blocks(stream: Stream, layout: Layout, labelled: bool, threads: int) -> Iterator[Block]:
    syntax = layout.syntax
    for rows, labels, lines in read_lshtc(stream, syntax, threads):
        typed = {row: syntax.label_separator.join(map(syntax.write, row)) for row in set(labels)}
        records: list[Record] = [
            {"id": line, "label": typed[row]}
            for line, row in zip(lines.tolist(), labels, strict=True)
        ]
        where = Places(f"{stream.name}, line ", lines)
        yield Block(
            Dataset(rows, labels if labelled else [()] * rows.size, where), ["id", "label"], records
        )


def _folder_blocks(folder: Path, layout: Layout, labelled: bool) -> Iterator[Block]:
    table = read_folder(folder, layout.encoding, layout.syntax.write(("", "")))
    if other_tools.has_subject_files(folder):
        for block in _listed_blocks(other_tools.with_subjects(table), layout, labelled):
            where = Places(f"{folder}{os.sep}", [record["id"] for record in block.records])
            yield replace(block, dataset=replace(block.dataset, where=where))
        return
    for block in _table_blocks(table, ["text"], [], layout.syntax):
        names = [str(record["id"]) for record in block.records]
        if not names:
            raise InputError(f"{folder} holds no files. Put each text in its category's folder.")
        # From the path and not the record, since a folder's name may hold a separator.
        labels = [
            layout.syntax.parse_levels(name.split("/")[:-1] if labelled else ()) for name in names
        ]
        block.dataset = replace(
            block.dataset, labels=labels, where=Places(f"{folder}{os.sep}", names)
        )
        yield block


def _table_blocks(
    table: InputTable,
    text: Sequence[str],
    label: Sequence[str],
    syntax: LabelSyntax,
    pipe: Pipe | None = None,
) -> Iterator[Block]:
    text, label = [table.column(name) for name in text], [table.column(name) for name in label]
    others = [name for name in table.columns if name not in text]
    prefix = f"{table.name}, row "
    joints = [" " if name in exports.TOKEN_COLUMNS else "\n" for name in text]
    heading = column_key(label[0]) if label else None

    def is_header(record: Record) -> bool:
        """Files that were joined end to end repeat their header, which is no category."""
        cell = record.get(label[0])
        return (
            isinstance(cell, str)
            and column_key(cell[:200]) == heading
            and all(
                keys([str(record.get(name)).lstrip("\ufeff")]) == keys([name])
                for name in (*text, *label)
            )
        )

    def labels_of(record: Record) -> Labels:
        if len(label) == 1:
            return syntax.parse(_decoded(record.get(label[0])))
        return syntax.parse_levels(_decoded(record.get(name)) for name in label)

    def documents() -> Iterator[tuple[int, Record, str, Labels]]:
        seen: dict[str, Labels] = {}
        for number, record in table.rows:
            if label and is_header(record):
                continue
            document = "\n".join(map(_as_text, map(record.get, text), joints, strict=False))
            if len(document) > limits.MAX_DOCUMENT_CHARACTERS:
                raise too_long(f"{prefix}{number}")
            cells = repr([*map(record.get, label)])  # a cell may be a list, which has no hash
            if cells not in seen:
                if len(seen) > 1 << 16:
                    seen.clear()
                try:
                    seen[cells] = labels_of(record)
                except InputError as error:
                    raise InputError(f"{prefix}{number}: {error}") from None
            yield number, record, document, seen[cells]

    def characters(item: tuple[int, Record, str, Labels]) -> int:
        size = len(item[2])
        for cell in map(item[1].get, others):
            if isinstance(cell, (str, bytes)):
                size += len(cell)
        return size

    batch = None
    for batch in batches(documents(), characters, pipe):
        numbers, records, texts, labels = map(list, zip(*batch, strict=True))
        where = Places(prefix, array("q", numbers))
        yield Block(Dataset(texts, labels, where, tuple(table.notes)), list(table.columns), records)
    if batch is None:
        yield Block(Dataset([], []), table.columns, [])


def _decoded(cell: object) -> object:
    return cell.decode(errors="replace") if isinstance(cell, bytes) else cell


def _as_text(cell: object, joint: str) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Iterable) and is_list(cell):
        parts = cell.values() if isinstance(cell, dict) else cell
        return joint.join(as_name(_decoded(part)) for part in parts)
    return as_name(_decoded(cell))


def read_dataset(
    paths: PathLike | Iterable[PathLike | Stream],
    layout: Layout,
    *,
    threads: int = 1,
    progress: Callable[[int], None] = lambda documents: None,
) -> Dataset:
    """Return all documents of `paths` with their labels, without LSHTC1's row numbers."""

    def parts() -> Iterator[Dataset]:
        for path in [paths] if isinstance(paths, (str, os.PathLike)) else paths:
            size = 0
            for block in read_blocks(path, layout, threads=threads):
                size += len(block.dataset)
                progress(len(block.dataset))
                yield block.dataset
            if not size:
                name = path.name if isinstance(path, Stream) else path
                raise InputError(f"{name} has no documents. Get or save the file again.")

    return without_row_numbers(concatenate(parts()), layout.drop_feature_zero)


def read_pool(
    path: PathLike,
    layout: Layout,
    threads: int = 1,
    progress: Callable[[int], None] = lambda count: None,
) -> list[str]:
    """Return the texts of a file, in the layout's columns. Any labels in it are ignored."""
    texts: list[str] = []
    for block in read_blocks(path, Layout(layout.text), labelled=False, threads=threads):
        if not isinstance(block.dataset.documents, list):
            raise InputError(f"{path} has numbered features, and a pool needs texts. Give texts.")
        texts += block.dataset.documents
        progress(len(block.dataset))
    return texts


def concatenate(parts: Iterable[Dataset]) -> Dataset:
    """Return one dataset with the documents of `parts` in order, and each of their notes once."""
    notes: dict[str, None] = {}
    texts: list[str] = []
    labels: list[Labels] = []
    firsts: list[int] = []
    weighted: dict[int, np.ndarray] = {}  # by a part's first row
    places: list[Callable[[int], str]] = []
    # These grow in place, where joining the blocks at the end would need the memory twice.
    lengths, indices, data = bytearray(), bytearray(), bytearray()
    for part in parts:
        if isinstance(part.documents, CSR):
            lengths += np.diff(part.documents.indptr).data
            indices += part.documents.indices.data
            data += part.documents.data.data
        else:
            texts += part.documents
        if texts and lengths:
            raise InputError(
                f"{part.where(0)}: texts and feature vectors cannot be mixed. Give one kind."
            )
        if part.weights is not None:
            weighted[len(labels)] = part.weights
        firsts.append(len(labels))
        places.append(part.where)
        labels += part.labels
        notes |= dict.fromkeys(part.notes)

    def where(row: int) -> str:
        part = bisect_right(firsts, row) - 1
        return places[part](row - firsts[part])

    weights = None
    if weighted:
        weights = np.ones(len(labels))
        for first, own in weighted.items():
            weights[first : first + len(own)] = own
    if not lengths:
        return Dataset(texts, labels, where, tuple(notes), weights)
    indptr = offsets(np.frombuffer(lengths, np.int64))
    rows = CSR(indptr, np.frombuffer(indices, np.int32), np.frombuffer(data, np.float32))
    return Dataset(rows, labels, where, tuple(notes), weights)
