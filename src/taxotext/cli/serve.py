"""taxotext serve, and taxotext label"""

import logging
import shlex
from importlib.util import find_spec
from pathlib import Path

from taxotext.cli.console import Saying, counted, say
from taxotext.cli.paths import check_outputs
from taxotext.errors import InputError
from taxotext.io.source import Layout, read_dataset, read_pool
from taxotext.io.taxonomy_file import read_file


def _prepare() -> None:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError(
            "Serving needs FastAPI and Uvicorn. In taxotext's folder, run: pip install '.[serve]'"
        )
    logging.getLogger("taxotext").handlers = [Saying()]  # the server's log has more than warnings


def run(path: Path, host: str, port: int) -> None:
    _prepare()
    from taxotext.server.running import serve

    serve(path, host, port)


def label(
    pool: Path,
    output: Path,
    taxonomy_file: Path | None,
    data: list[Path],
    layout: Layout,
    several: bool,
    encoder: str,
    port: int,
) -> None:
    _prepare()
    from taxotext.server.labelling import Labelling
    from taxotext.server.running import serve_labelling

    if not (taxonomy_file or data):
        raise InputError("Labelling needs categories. Give --taxonomy, or --data with labels.")
    check_outputs([output], [pool, taxonomy_file, *data])
    taxonomy = None
    if taxonomy_file:
        taxonomy, how = read_file(taxonomy_file, layout.syntax)
        say(f"Read {taxonomy_file} as {how}.")
    texts, known = read_pool(pool, layout), read_dataset(data, layout)
    labelling = Labelling(texts, output, layout, taxonomy, known, several, encoder)
    words = [
        "taxotext",
        "train",
        *data,
        output,
        *["--taxonomy", taxonomy_file] * bool(taxonomy_file),
    ]
    for option, columns, usual in (
        ("--text", layout.text, Layout.text),
        ("--label", layout.label, Layout.label),
    ):
        words += [word for column in columns * (columns != usual) for word in (option, column)]
    say(
        f"{output} has {counted(len(labelling.file.labels), 'row')}, and each decision is saved at "
        f"once. Stop with Ctrl-C. Then train with:\n  "
        + shlex.join(map(str, [*words, "--pool", pool, "-o", "model.taxo"]))
    )
    serve_labelling(labelling, port)
