"""The table that `taxotext label` fills. It is whole and on disk after every change."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from taxotext.dataset import Dataset
from taxotext.errors import InputError
from taxotext.features.duplicates import text_keys
from taxotext.files import signature
from taxotext.io.source import Layout, Places, concatenate, read_blocks
from taxotext.io.tables.header import Record, column_key
from taxotext.io.tables.writing import output_format, write_records
from taxotext.taxonomy import Labels


class LabelFile:
    """Whatever else the file holds, or another program puts in it meanwhile, is kept."""

    def __init__(self, path: Path, layout: Layout) -> None:
        if output_format(path) not in ("csv", "tsv"):
            raise InputError(f"The labels cannot go to {path}. Name a .csv or .tsv file.")
        self.path, self.layout = path, layout
        self._read()

    def _read(self) -> None:
        seen, layout = signature(self.path), self.layout
        blocks = list(read_blocks(self.path, layout)) if seen and self.path.stat().st_size else []
        rows = concatenate(block.dataset for block in blocks)
        assert isinstance(rows.documents, list)
        self._columns = blocks[0].columns if blocks else [*layout.text, *layout.label]
        self._records = [record for block in blocks for record in block.records]
        self.texts, self.labels, self._seen = rows.documents, list(rows.labels), seen
        self.keys: list[int] = text_keys(self.texts)[:, 0].tolist()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes of this kind from writing, and catch up with the file."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        folder = os.open(self.path.resolve().parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            # A file that has gone is written again from memory.
            if signature(self.path) not in (self._seen, None):
                self._read()
            yield
            os.fsync(folder)  # or a power cut could undo the renaming
        finally:
            os.close(folder)

    def add(self, text: str, labels: Labels) -> None:
        """Add a row. If it cannot be written, nothing changes."""
        layout, syntax = self.layout, self.layout.syntax
        cell: object = syntax.label_separator.join(map(syntax.write, labels))
        if syntax.parse(cell) != labels:  # a name holds a separator
            cell = [list(path) for path in labels]
        if len(layout.label) > 1 and len(labels) > 1:
            raise InputError("With a column for each level, a row takes one label. Pick one.")
        cells = labels[0] if len(layout.label) > 1 else [cell]
        record = {layout.text[0]: text} | dict(zip(layout.label, cells, strict=False))
        headed = {column_key(name): name for name in self._columns}
        self._write([*self._records, {headed[column_key(k)]: v for k, v in record.items()}])
        self.texts.append(text)
        self.labels.append(labels)
        self.keys.append(int(text_keys([text])[0, 0]))

    def remove(self, row: int) -> None:
        self._write(self._records[:row] + self._records[row + 1 :])
        del self.texts[row], self.labels[row], self.keys[row]

    def _write(self, records: list[Record]) -> None:
        write_records(self.path, records, self._columns)
        self._records, self._seen = records, signature(self.path)

    def dataset(self) -> Dataset:
        return Dataset(
            list(self.texts),
            list(self.labels),
            Places(f"{self.path}, row ", range(2, len(self.keys) + 2)),
        )
