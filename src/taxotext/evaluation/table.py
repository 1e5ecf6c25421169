"""A table, and its forms: text, Markdown, LaTeX and CSV. Every cell stays text in each."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from taxotext.files import write_text

_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
}
_LATEX_ROWS = 36  # what fits a page
# In points: a column and the whole text of a two-column paper, a digit, and a cell's padding.
_LATEX_COLUMN, _LATEX_TEXT, _LATEX_DIGIT, _LATEX_PADDING = 225, 465, 4.6, 6
_LATEX_WRAPPED = 50  # characters, from which a column of text is set as paragraphs
# Shrinks a table that is still too wide, if graphicx is loaded.
_LATEX_FIT = r"""\providecommand{\resizebox}[3]{#3}\setlength{\tabcolsep}{3pt}%
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"""
# So that the file compiles by itself, and can also be \input into a paper.
_LATEX_OPENING = r"""\expandafter\ifx\csname @nodocument\endcsname\relax\def\taxotextend{}\else
\documentclass{article}\usepackage[margin=2cm]{geometry}\usepackage{graphicx}
\def\taxotextend{\end{document}}\begin{document}\fi"""


@dataclass(frozen=True)
class Number:
    value: float
    style: str = ".3f"
    bold: bool = False
    reference: bool = False  # published, or a difference from that
    is_bound: bool = False  # the true value is under it

    def __str__(self) -> str:
        return "<" * self.is_bound + format(self.value, self.style)


Entry = str | Number


def count(value: float) -> Number:
    return Number(value, ",.0f")


def p_value(test: Mapping[str, Any], level: float) -> Number:
    """Return a test's corrected p. One that the number of samples limits is rounded up."""
    p, is_bound = test["corrected_p"], test["at_floor"] and test["corrected_p"] < 1
    shown = math.ceil(p * 1e4) / 1e4 if is_bound else p
    return Number(shown, ".4f", bold=p < level, is_bound=is_bound)


@dataclass(frozen=True)
class Table:
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    note: str = ""

    @property
    def numeric(self) -> list[bool]:
        return [
            any(isinstance(row[at], Number) for row in self.rows) for at in range(len(self.columns))
        ]

    def _widths(self) -> list[int]:
        return [
            max(map(len, map(str, cells))) for cells in zip(self.columns, *self.rows, strict=True)
        ]

    def text(self) -> str:
        styles = [
            f"{'>' if right else '<'}{width}"
            for right, width in zip(self.numeric, self._widths(), strict=True)
        ]
        rows = [self.columns, *self.rows] if any(self.columns) else self.rows
        lines = [
            "  " + "  ".join(map(format, map(str, row), styles, strict=False)).rstrip()
            for row in rows
        ]
        return "\n".join([self.caption, *lines, *filter(None, [self.note])])

    def markdown(self) -> str:
        def line(cells: Sequence[Entry]) -> str:
            written = (("**{}**" if _is_bold(c) else "{}").format(_markdown(c)) for c in cells)
            return "| " + " | ".join(written) + " |"

        rule = "|" + "|".join("--:" if right else "---" for right in self.numeric) + "|"
        lines = [_markdown(self.caption), "", line(self.columns), rule, *map(line, self.rows)]
        return "\n".join([*lines, "", _markdown(self.note)]).rstrip() + "\n"

    def _latex_points(self) -> float:
        """Return an estimate of the width in print, where headings take a word a line."""
        letters = (
            max(map(len, [*column.split(), *map(str, cells)]), default=0)
            for column, *cells in zip(self.columns, *self.rows, strict=True)
        )
        return sum(min(each, _LATEX_WRAPPED) * _LATEX_DIGIT + _LATEX_PADDING for each in letters)

    def _panels(self) -> list[Table]:
        """Return the table in parts that fit a page's width. Each repeats the leading text."""
        first, width = [*self.numeric, True].index(True), len(self.columns)
        panels = [self]
        for parts in range(2, width - first + 1):
            if max(panel._latex_points() for panel in panels) <= _LATEX_TEXT:
                break
            size = -(-(width - first) // parts)
            panels = [
                Table(
                    "",
                    [*self.columns[:first], *self.columns[at : at + size]],
                    [[*row[:first], *row[at : at + size]] for row in self.rows],
                )
                for at in range(first, width, size)
            ]
        return panels

    def _tabular(self, rows: slice) -> list[str]:
        def line(cells: Sequence[Entry]) -> str:
            written = (rf"\textbf{{{_latex(c)}}}" if _is_bold(c) else _latex(c) for c in cells)
            return " & ".join(written) + r" \\"

        kinds = [
            "r" if right else "l" if width < _LATEX_WRAPPED else r"p{.55\linewidth}"
            for right, width in zip(self.numeric, self._widths(), strict=True)
        ]
        # A word a line keeps the columns of numbers narrow.
        stacks = (r"\\".join(map(_latex, column.split())) for column in self.columns)
        headings = " & ".join(rf"\shortstack[r]{{\strut {stack}\strut}}" for stack in stacks)
        return [
            _LATEX_FIT,
            rf"\begin{{tabular}}{{{''.join(kinds)}}}\hline",
            headings + r" \\ \hline",
            *map(line, self.rows[rows]),
            r"\hline\end{tabular}}\par\smallskip",
        ]

    def latex(self, name: str = "table") -> str:
        """Return floats labelled `tab:name`, then `tab:name-2` and so on if the rows go on."""
        panels, label = self._panels(), "tab:" + re.sub(r"[^A-Za-z0-9]+", "-", name)
        environment = "table" if self._latex_points() <= _LATEX_COLUMN else "table*"
        caption = _latex(re.sub(r"^Table \d+\. ", "", self.caption))  # LaTeX numbers it
        lines, step = [_LATEX_OPENING], max(_LATEX_ROWS // len(panels), 1)
        for part, first in enumerate(range(0, max(len(self.rows), 1), step), 1):
            lines += [
                rf"\begin{{{environment}}}[tp]\centering\small",
                rf"\caption{{{caption}{' (continued)' * bool(first)}}}",
                rf"\label{{{label}{f'-{part}' * bool(first)}}}\smallskip",
                *(line for panel in panels for line in panel._tabular(slice(first, first + step))),
                rf"{{\footnotesize {_latex(self.note)}\par}}",
                rf"\end{{{environment}}}",
            ]
        return "\n".join([*lines, r"\taxotextend", ""])

    def write(self, path: Path) -> None:
        """As .md, .tex, or else the format of a table of data, with numbers unrounded."""
        if path.suffix in (".md", ".tex"):
            write_text(path, self.markdown() if path.suffix == ".md" else self.latex(path.stem))
            return
        from taxotext.io.tables.writing import write_records

        values = (map(_unrounded, row) for row in self.rows)
        write_records(
            path, [dict(zip(self.columns, row, strict=True)) for row in values], self.columns
        )


def _unrounded(cell: Entry) -> str | float:
    return cell.value if isinstance(cell, Number) and not cell.is_bound else str(cell)


def _is_bold(cell: Entry) -> bool:
    return isinstance(cell, Number) and cell.bold


def _markdown(cell: Entry) -> str:
    return re.sub(r"[\\`*_\[\]<|&$~]", r"\\\g<0>", " ".join(str(cell).split()))


def _latex(cell: Entry) -> str:
    text = "".join(_LATEX.get(character, character) for character in " ".join(str(cell).split()))
    return text.replace("-", "$-$", 1) if isinstance(cell, Number) and text[0] == "-" else text
