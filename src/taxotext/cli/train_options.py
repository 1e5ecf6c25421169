"""The options of taxotext train. Nothing heavy is imported until it runs."""

from pathlib import Path
from typing import Annotated

import typer

from taxotext.cli.options import (
    DATA_HELP,
    Encoding,
    Format,
    Header,
    Label,
    Map,
    Sheet,
    TaxonomyLayout,
    Text,
    Threads,
    option,
)
from taxotext.policies import POLICIES
from taxotext.recipes import GENERAL, RECIPES
from taxotext.threads import available_cores

_PARAMETERS = "\n".join(
    f"  {owner}: "
    + ", ".join(
        name + ("" if each.default is None else f" ({each.shown})") for name, each in table.items()
    )
    for owner, table in [
        *((name, recipe.parameters) for name, recipe in RECIPES.items()),
        *((name, policy.parameters) for name, policy in POLICIES.items()),
        ("any", GENERAL),
    ]
    if table
)
_LEARNERS = "\n".join(f"  {name}: {method.summary}" for name, method in RECIPES.items())
_LEARNERS += "\n  sklearn.linear_model.LogisticRegression, or any linear classifier of scikit-learn"
EPILOG = f"\b\nLearners:\n{_LEARNERS}\n\n\b\nParameters for --set, with defaults:\n{_PARAMETERS}"


def train(
    output: Annotated[Path, option("--output", "-o", value="MODEL", help="The model to write.")],
    data: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[DATA...]", help=f"{DATA_HELP} With --taxonomy there may be none."),
    ] = None,
    text: Text = None,
    label: Label = None,
    weight: Annotated[
        str | None, option(value="COL", help="The column of row weights. 0 leaves a row out.")
    ] = None,
    taxonomy: Annotated[
        Path | None,
        option(
            value="FILE",
            help="Any file that the command taxonomy reads. Labels may then be ids or names.",
        ),
    ] = None,
    taxonomy_layout: TaxonomyLayout = None,
    header: Header = None,
    like: Annotated[
        Path | None,
        option(value="OLD_MODEL", help="Reuse its columns, taxonomy and settings, unless given."),
    ] = None,
    corrections: Annotated[
        list[Path] | None,
        option(
            value="FILE", help="A reviewed file from predict or choose. Repeat it, oldest first."
        ),
    ] = None,
    pool: Annotated[
        Path | None,
        option(value="FILE", help="Texts without labels, to learn from and to forecast on."),
    ] = None,
    map: Map = None,
    learner: Annotated[str | None, option(value="NAME", help="See below. By default auto.")] = None,
    policy: Annotated[
        str | None,
        option(
            value="NAME",
            help=f"How to choose negative examples: {', '.join(POLICIES)}. By default siblings.",
        ),
    ] = None,
    parameters: Annotated[
        list[str] | None, option("--set", value="PARAM=VALUE", help="Such as C=2. See below.")
    ] = None,
    language: Annotated[
        str | None,
        option(
            value="LANG",
            help="Stem, and drop stop words: english, de, ... By default words are kept whole, "
            "in any script.",
        ),
    ] = None,
    holdout: Annotated[
        float | None,
        option(
            value="SHARE",
            help="Also print scores on this share, such as 0.1, from a model trained without it.",
        ),
    ] = None,
    seed: Annotated[
        int | None, option(value="N", help="For --holdout and --fine-tune. By default 0.")
    ] = None,
    level_separator: Annotated[
        str | None, option(value="TEXT", help="Between a label's levels. By default >.")
    ] = None,
    label_separator: Annotated[
        str | None, option(value="TEXT", help="Between a row's labels. By default |.")
    ] = None,
    list_is: Annotated[
        str | None,
        option(
            value="path|labels",
            help='What a list such as ["Home", "Lamps"] is. By default the data decide.',
        ),
    ] = None,
    keep_unlabelled: Annotated[
        bool,
        typer.Option(
            "--keep-unlabelled",
            help="A row with no label belongs to no category. By default it is left out.",
        ),
    ] = False,
    encoder: Annotated[
        str | None,
        option(
            value="NAME",
            help="auto (the default) adds english or multilingual where validation shows a gain; "
            "none is words alone; a hub name or a folder gives another encoder.",
        ),
    ] = None,
    fine_tune: Annotated[
        bool,
        typer.Option(
            "--fine-tune",
            help="Tune the encoder on the labelled rows, which takes minutes. It needs the extra "
            "transformers.",
        ),
    ] = False,
    keep_examples: Annotated[
        bool,
        typer.Option(
            "--keep-examples",
            help="Store which training rows have which words, so that explain can point to the "
            "most similar. Guard such a model as you would the data.",
        ),
    ] = False,
    encoding: Encoding = None,
    format: Format = None,
    sheet: Sheet = None,
    threads: Threads = None,
) -> None:
    """Learn from labelled texts, and write a model."""
    from taxotext.cli import train as command
    from taxotext.cli.like import read_recipe, read_syntax
    from taxotext.io import taxonomy_file
    from taxotext.io.lshtc import has_weights
    from taxotext.io.source import Layout
    from taxotext.io.streams import open_stream
    from taxotext.model.conventions import Columns
    from taxotext.model.file import load_model

    old = load_model(like) if like else None
    columns = old.columns if old else Columns()
    syntax = read_syntax(level_separator, label_separator, list_is, old)
    layout = Layout(
        tuple(text or columns.text),
        tuple(label or columns.label),
        syntax,
        encoding,
        format,
        sheet=sheet,
        weight=columns.weight if weight is None else weight or None,
    )
    files = filter(Path.is_file, data or [])
    pairs = (
        ["weighting=none"] * any(has_weights(open_stream(path).head) for path in files)
        + ["keep_examples=yes"] * keep_examples
        + ["fine_tune=yes"] * fine_tune
        + [f"encoder={encoder}"] * bool(encoder)
        + (parameters or [])
    )
    recipe = read_recipe(learner, policy, language, pairs, old)
    if recipe.fine_tunes and seed is not None:
        recipe = read_recipe(learner, policy, language, [f"seed={seed}", *pairs], old)
    command.run(
        data or [],
        output,
        layout,
        taxonomy,
        recipe,
        keep_unlabelled or bool(old and old.style.keep_unlabelled),
        holdout,
        seed or 0,
        threads or available_cores(),
        old,
        corrections or [],
        map,
        taxonomy_file.Columns(layout=taxonomy_layout, header=header),
        pool,
    )
