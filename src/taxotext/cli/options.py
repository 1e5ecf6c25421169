"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def option(*names: str, value: str, help: str, **more: Any) -> Any:
    return typer.Option(*names, metavar=value, help=help, **more)


DATA_HELP = (
    "CSV, TSV, Excel, JSON Lines, Parquet or LSHTC/svmlight (text formats may be compressed), "
    "a tree of folders, or - for standard input."
)
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model that train wrote.")]
Data = Annotated[Path, typer.Argument(metavar="DATA", help=DATA_HELP)]
Pool = Annotated[Path, typer.Argument(metavar="POOL", help="A file of texts. Labels are ignored.")]
Text = Annotated[
    list[str] | None,
    option(
        value="COL",
        help="The column of text; repeat it to join several. The default is 'text', or what the "
        "model was trained with.",
    ),
]
Label = Annotated[
    list[str] | None,
    option(
        value="COL",
        help="The column of labels such as 'Arts > Music'; repeat it for one column a level. The "
        "default is 'label', or what the model was trained with.",
    ),
]
Encoding = Annotated[
    str | None, option(value="NAME", help="Such as cp1250, in place of the guess.")
]
Format = Annotated[
    str | None,
    option(
        value="NAME",
        help="The input's format, in place of the guess: csv, tsv, jsonl, xlsx, parquet, lshtc, "
        "fasttext, annif or text.",
    ),
]
Map = Annotated[
    Path | None, option(value="FILE", help="A table of categories, with columns old and new.")
]
TaxonomyLayout = Annotated[
    str | None,
    option("--layout", value="levels|codes|flat", help="How to read a taxonomy, if in doubt."),
]
Header = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header", help="Whether a taxonomy's first row is a header or a title."
    ),
]
Port = Annotated[int, option(value="N", min=0, max=65535, help="0 takes a free one.")]
Sheet = Annotated[str | None, option(value="NAME", help="The sheet of a workbook to read.")]
Threads = Annotated[
    int | None, option(value="N", min=1, max=1024, help="The default is one for each core.")
]
