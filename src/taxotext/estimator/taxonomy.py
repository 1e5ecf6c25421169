"""`taxotext.Taxonomy`. The readers build on the library's class, so `read` is added here."""

from collections.abc import Sequence
from typing import Self

from taxotext import taxonomy as library
from taxotext.files import PathLike
from taxotext.io.taxonomy_file import Columns, read_file
from taxotext.taxonomy import LabelSyntax


class Taxonomy(library.Taxonomy):
    """A tree or DAG of categories. Build one with `read`, `from_paths` or `from_edges`."""

    @classmethod
    def read(
        cls,
        file: PathLike,
        *,
        id: str | None = None,
        parent: str | None = None,
        name: str | None = None,
        path: str | None = None,
        description: str | Sequence[str] = (),
        level: Sequence[str] = (),
        layout: str | None = None,
        header: bool | None = None,
        language: str | None = None,
        level_separator: str = ">",
        label_separator: str = "|",
        encoding: str | None = None,
    ) -> Self:
        """Return the taxonomy in a file. The options are those of `taxotext taxonomy`."""
        described = [description] if isinstance(description, str) else description
        columns = Columns(id, parent, name, path, described, level, layout, header)
        syntax = LabelSyntax(level_separator, label_separator)
        return cls.copy_of(read_file(file, syntax, encoding, columns, language).taxonomy)

    @classmethod
    def copy_of(cls, taxonomy: library.Taxonomy) -> Self:
        copy = cls.__new__(cls)
        vars(copy).update(vars(taxonomy))
        return copy
