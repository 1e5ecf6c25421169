"""How the training data was written down, so that later input and output can match it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from taxotext.taxonomy import LabelSyntax, Path, Taxonomy

BEFORE_NAME = ": "  # in "111110: Soybean Farming"


@dataclass(frozen=True)
class Columns:
    """Where a table keeps its texts and labels."""

    text: tuple[str, ...] = ("text",)
    label: tuple[str, ...] = ("label",)
    weight: str | None = None


@dataclass(frozen=True)
class LabelStyle:
    """How labels are written, and what they mean."""

    level_separator: str = ">"
    label_separator: str = "|"
    keep_unlabelled: bool = False  # a row with no label belongs to no category
    given_taxonomy: bool = False  # so a label may be any category's unique name
    bare_names: bool = False  # the labels were such names, and not paths
    joint: str | None = None  # what stood between a path's names, spaces included
    list_is: str | None = None  # as in `LabelSyntax`
    titled: bool = False  # the labels were the categories' titles, and not their ids
    around_id: str = "{}"  # the labels were URIs, with an id in place of the braces
    map_stamp: str = ""  # of the last map that they went through, for files of review to carry

    @classmethod
    def of(cls, syntax: LabelSyntax, keep_unlabelled: bool) -> Self:
        return cls(
            syntax.level_separator, syntax.label_separator, keep_unlabelled, list_is=syntax.list_is
        )

    @cached_property
    def syntax(self) -> LabelSyntax:
        return LabelSyntax(self.level_separator, self.label_separator, self.list_is)

    def path(self, taxonomy: Taxonomy, category: int) -> Path:
        return taxonomy.titled_path(category) if self.titled else taxonomy.path(category)

    def write(self, taxonomy: Taxonomy, category: int) -> str:
        """Return the category's label, as the training data would have it."""
        path = self.path(taxonomy, category)
        if self.bare_names:
            return self.around_id.replace("{}", path[-1])
        return self.syntax.write(path) if self.joint is None else self.joint.join(path)

    def hides_names(self, taxonomy: Taxonomy) -> bool:
        """Return whether labels are ids, of categories that also have names in words."""
        pairs = zip(taxonomy.titles, taxonomy.names, strict=False)
        return not self.titled and any(title and title != name for title, name in pairs)

    def write_named(self, taxonomy: Taxonomy, category: int) -> str:
        """Return the category's label and, after an id, its name."""
        label, title = self.write(taxonomy, category), taxonomy.title(category)
        plain = self.titled or title == taxonomy.names[category]
        return label if plain else f"{label}{BEFORE_NAME}{title}"


@dataclass(frozen=True)
class PythonTypes:
    """The forms that the estimator was given, and gives back: see `estimator/labels.py`."""

    shape: str = "file"
    kind: str = "str"
    n_columns: int | None = None  # of a matrix of documents
    unnamed: bool = False  # the documents came without column names
    indicators: tuple[str, ...] = ()  # the label of each column of a 0/1 matrix
    marks_ancestors: bool = False  # in that matrix, a label's ancestors were marked too


class Spellings(dict[int, str]):
    """`LabelStyle.write`, or `write_named`, for each category, worked out when first asked for."""

    def __init__(self, taxonomy: Taxonomy, style: LabelStyle, named: bool = False) -> None:
        self.taxonomy, self.style = taxonomy, style
        self._write = style.write_named if named else style.write

    def __missing__(self, category: int) -> str:
        self[category] = self._write(self.taxonomy, category)
        return self[category]
