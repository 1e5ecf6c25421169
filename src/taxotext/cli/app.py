"""The commands and their options. Nothing heavy is imported until one runs."""

from pathlib import Path
from typing import Annotated

import typer

from taxotext.cli import train_options
from taxotext.cli.options import (
    Data,
    Encoding,
    Format,
    Header,
    Label,
    Map,
    ModelFile,
    Pool,
    Port,
    Sheet,
    TaxonomyLayout,
    Text,
    Threads,
    option,
)
from taxotext.threads import available_cores

app = typer.Typer(
    help="Sort text into a taxonomy.\n\nStart with: taxotext train examples.csv -o model.taxo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"taxotext {version('taxotext')}")
        raise typer.Exit


@app.callback()
def _(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


app.command(epilog=train_options.EPILOG)(train_options.train)


@app.command()
def predict(
    model: ModelFile,
    data: Data,
    output: Annotated[
        Path | None,
        option(
            "--output",
            "-o",
            value="OUT",
            help="A .csv, .tsv, .jsonl, .parquet or .xlsx file. By default standard output, as "
            "CSV or TSV for such input and otherwise JSON Lines.",
        ),
    ] = None,
    precision: Annotated[
        float | None,
        option(
            value="P",
            help="Mark each row accept or review, so that this share of the accepted, such as "
            "0.95, is right.",
        ),
    ] = None,
    audit: Annotated[
        int | None,
        option(value="ROWS", min=1, help="Mark so many random accepted rows for checking."),
    ] = None,
    top_k: Annotated[int | None, option(value="K", min=1, help="The K best guesses.")] = None,
    min_confidence: Annotated[
        float | None,
        option(
            value="P",
            min=0,
            max=1,
            help="Back off to the deepest category that is this sure, or to none.",
        ),
    ] = None,
    only: Annotated[
        list[str] | None, option(value="CATEGORY", help="Answer at or below it; may be repeated.")
    ] = None,
    exclude: Annotated[
        list[str] | None,
        option(value="CATEGORY", help="Never answer at or below it; may be repeated."),
    ] = None,
    text: Text = None,
    encoding: Encoding = None,
    format: Format = None,
    sheet: Sheet = None,
    threads: Threads = None,
) -> None:
    """Add labels and confidences to each row."""
    from taxotext.cli import predict as command
    from taxotext.cli.opening import open_model
    from taxotext.model.predictor import Predictor

    loaded, layout = open_model(model, data, [output], text, None, encoding, format, sheet)
    predictor, threads = Predictor(loaded, only, exclude), threads or available_cores()
    command.run(predictor, data, layout, output, top_k, min_confidence, threads, precision, audit)


@app.command()
def choose(
    model: ModelFile,
    pool: Pool,
    rows: Annotated[int, option("--rows", "-n", value="ROWS", min=1, help="How many to choose.")],
    output: Annotated[
        Path, option("--output", "-o", value="FILE", help="The table to review, such as an .xlsx.")
    ],
    text: Text = None,
    encoding: Encoding = None,
    format: Format = None,
    sheet: Sheet = None,
    threads: Threads = None,
) -> None:
    """Pick the rows that are most worth labelling."""
    from taxotext.cli import choose as command
    from taxotext.cli.opening import open_model

    loaded, layout = open_model(model, pool, [output], text, None, encoding, format, sheet)
    command.run(loaded, pool, layout, rows, output, threads or available_cores())


@app.command()
def evaluate(
    model: ModelFile,
    data: Data,
    json: Annotated[bool, typer.Option("--json", help="Print only the scores, as JSON.")] = False,
    report: Annotated[Path | None, option(value="PAGE.html", help="Also write a page.")] = None,
    categories: Annotated[
        Path | None, option(value="FILE.csv", help="Also write each category's scores.")
    ] = None,
    disagreements: Annotated[
        Path | None,
        option(
            value="FILE.csv",
            help="Also write the rows where the model is sure of another label: likely mislabels.",
        ),
    ] = None,
    map: Map = None,
    text: Text = None,
    label: Label = None,
    encoding: Encoding = None,
    format: Format = None,
    sheet: Sheet = None,
    threads: Threads = None,
) -> None:
    """Score a model on labelled texts that it was not trained on."""
    from taxotext.cli import evaluate as command
    from taxotext.cli.opening import open_model

    outputs = [report, categories, disagreements]
    loaded, layout = open_model(model, data, outputs, text, label, encoding, format, sheet)
    threads = threads or available_cores()
    command.run(
        loaded, model.name, data, layout, json, report, categories, disagreements, map, threads
    )


@app.command()
def compare(
    old: Annotated[Path, typer.Argument(metavar="OLD_MODEL", help="The model in use.")],
    new: Annotated[Path, typer.Argument(metavar="NEW_MODEL", help="The one to take its place.")],
    data: Data,
    output: Annotated[
        Path | None, option("--output", "-o", value="OUT", help="Also write the changed rows.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the comparison as JSON.")] = False,
    map: Map = None,
    text: Text = None,
    label: Label = None,
    encoding: Encoding = None,
    format: Format = None,
    sheet: Sheet = None,
    threads: Threads = None,
) -> None:
    """Compare two models on labelled texts that neither was trained on."""
    from taxotext.cli import compare as command
    from taxotext.cli.opening import open_model

    given = text, label, encoding, format, sheet
    opened = [open_model(model, data, [output], *given) for model in (old, new)]
    command.run(opened, data, output, json, map, threads or available_cores())


@app.command()
def score(
    data: Data,
    predictions: Annotated[
        Path,
        typer.Argument(
            metavar="PREDICTIONS",
            help="What predict or fastText wrote, or a line for each document with labels or "
            "label:score pairs. Matched by id or text if both files have them, or else by order.",
        ),
    ],
    taxonomy: Annotated[
        Path | None, option(value="FILE", help="By default the labels' paths make it.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print only the scores, as JSON.")] = False,
    train: Annotated[
        Path | None,
        option(value="DATA", help="The training data, for PSP@k and scores by category size."),
    ] = None,
    threshold: Annotated[
        float | None, option(value="SCORE", help="The least score of a predicted label.")
    ] = None,
    predicted: Annotated[
        str | None, option(value="COL", help="The column of predictions, where it is not clear.")
    ] = None,
    text: Annotated[str, option(value="COL", help="The texts, if both files have them.")] = "text",
    label: Label = None,
    level_separator: Annotated[str, option(value="TEXT", help="Between a label's levels.")] = ">",
    label_separator: Annotated[str, option(value="TEXT", help="Between a row's labels.")] = "|",
    list_is: Annotated[str | None, option(value="path|labels", help="As for train.")] = None,
    keep_unlabelled: Annotated[
        bool, typer.Option("--keep-unlabelled", help="Also score the rows with no label.")
    ] = False,
    encoding: Encoding = None,
    format: Format = None,
    sheet: Sheet = None,
) -> None:
    """Score any system's predictions against labelled data."""
    from taxotext.cli import score as command
    from taxotext.io.source import Layout
    from taxotext.taxonomy import LabelSyntax

    syntax = LabelSyntax(level_separator, label_separator, list_is)
    layout = Layout((), tuple(label or Layout.label), syntax, encoding, format, sheet=sheet)
    command.run(
        data,
        predictions,
        layout,
        taxonomy,
        train,
        threshold,
        keep_unlabelled,
        json,
        predicted,
        text,
    )


@app.command()
def explain(
    model: ModelFile,
    text: Annotated[
        str,
        typer.Argument(
            metavar="TEXT",
            help="The text, or - for standard input. For a model of numbered features, pairs "
            "such as '3:1 7:2'.",
        ),
    ],
    words: Annotated[int, option(value="N", min=1, help="Words to show on each side.")] = 6,
    json: Annotated[bool, typer.Option("--json", help="Print every word, as JSON.")] = False,
) -> None:
    """Show the path that a text takes, and the words for and against it."""
    from taxotext.cli import explain as command

    command.run(model, text, words, json)


@app.command()
def inspect(
    model: ModelFile,
    depth: Annotated[int | None, option(value="N", min=0, help="Levels to show.")] = None,
) -> None:
    """Show a model's settings and its taxonomy."""
    from taxotext.cli import inspect as command

    command.run(model, depth)


@app.command()
def serve(
    model: ModelFile,
    host: Annotated[str, option(value="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Port = 8000,
) -> None:
    """Answer over HTTP, with a page for trying a text."""
    from taxotext.cli import serve as command

    command.run(model, host, port)


@app.command("label")
def label_texts(
    pool: Pool,
    output: Annotated[
        Path,
        option(
            "--output", "-o", value="LABELS.csv", help="The table of labels, new or to go on with."
        ),
    ],
    taxonomy: Annotated[
        Path | None, option(value="FILE", help="By default the labels of --data make it.")
    ] = None,
    data: Annotated[
        list[Path] | None, option(value="FILE", help="Labels that you have; may be repeated.")
    ] = None,
    several: Annotated[
        bool, typer.Option("--several", help="Allow several labels, although no row has them yet.")
    ] = False,
    encoder: Annotated[str, option(value="NAME", help="As for train.")] = "auto",
    text: Text = None,
    label: Label = None,
    port: Port = 8000,
) -> None:
    """Label texts on a page, while a model learns and chooses the next ones."""
    from taxotext.cli import serve as command
    from taxotext.io.source import Layout

    layout = Layout(tuple(text or Layout.text), tuple(label or Layout.label))
    command.label(pool, output, taxonomy, data or [], layout, several, encoder, port)


@app.command()
def taxonomy(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A table, paths, JSON, YAML or SKOS.")
    ],
    output: Annotated[
        Path | None,
        option("--output", "-o", value="OUT", help="Also write it as a plain table of edges."),
    ] = None,
    id: Annotated[str | None, option(value="COL", help="The column of ids or codes.")] = None,
    parent: Annotated[str | None, option(value="COL", help="The column of parents.")] = None,
    name: Annotated[str | None, option(value="COL", help="The column of names.")] = None,
    description: Annotated[
        list[str] | None, option(value="COL", help="Definitions or synonyms; may be repeated.")
    ] = None,
    path: Annotated[str | None, option(value="COL", help="The column of paths.")] = None,
    level: Annotated[
        list[str] | None, option(value="COL", help="Repeat it for each level, from the top.")
    ] = None,
    layout: TaxonomyLayout = None,
    header: Header = None,
    language: Annotated[
        str | None, option(value="TAG", help="Of SKOS names, such as de. The default is English.")
    ] = None,
    level_separator: Annotated[str, option(value="TEXT", help="Between a path's levels.")] = ">",
    label_separator: Annotated[str, option(value="TEXT", help="Between a cell's paths.")] = "|",
    encoding: Encoding = None,
) -> None:
    """Show how a taxonomy file is read."""
    from taxotext.cli import taxonomy as command
    from taxotext.io.taxonomy_file import Columns
    from taxotext.taxonomy import LabelSyntax

    columns = Columns(id, parent, name, path, description or (), level or (), layout, header)
    syntax = LabelSyntax(level_separator, label_separator)
    command.run(file, output, columns, syntax, encoding, language)
