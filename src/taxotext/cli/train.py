"""taxotext train"""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from taxotext.cli.console import collected_notes, counted, say, show
from taxotext.cli.paths import check_outputs
from taxotext.cli.taxonomy import examples
from taxotext.dataset import Dataset
from taxotext.errors import InputError
from taxotext.evaluation.report import summary_table
from taxotext.evaluation.result import run_test
from taxotext.io.source import Layout, read_dataset, read_pool
from taxotext.io.streams import endings
from taxotext.io.taxonomy_file import Columns as TaxonomyColumns
from taxotext.io.taxonomy_file import read_file
from taxotext.model.conventions import Columns, LabelStyle
from taxotext.model.file import save_model
from taxotext.model.model import Model
from taxotext.model.predictor import Predictor
from taxotext.progress import progress
from taxotext.recipes import Recipe
from taxotext.review.names import folded
from taxotext.review.outsiders import describe_outsiders
from taxotext.review.revision import revise
from taxotext.review.splits import write_split_rows
from taxotext.taxonomy import ROOT
from taxotext.taxonomy.guesses import likely_slips, refuse_non_labels
from taxotext.taxonomy.labels import fold
from taxotext.training.data import TrainingData, usable
from taxotext.training.fitting import fit
from taxotext.training.pool import with_pool
from taxotext.training.split import hold_out

_ODD_SHARE, _SHOWN_SLIPS = 0.25, 5
_DATA_ENDINGS = (".csv", ".tsv", ".xlsx", ".xls", ".json", ".jsonl", ".parquet", ".txt")


def run(
    data: list[Path],
    output: Path,
    layout: Layout,
    taxonomy_file: Path | None,
    recipe: Recipe,
    keep_unlabelled: bool,
    holdout: float | None,
    seed: int,
    threads: int,
    old: Model | None = None,
    corrections: Sequence[Path] = (),
    map_file: Path | None = None,
    said: TaxonomyColumns | None = None,
    pool_file: Path | None = None,
) -> None:
    began = time.perf_counter()
    has_taxonomy = taxonomy_file or (old and old.style.given_taxonomy)
    if not data and not corrections and (not has_taxonomy or holdout is not None):
        raise InputError(
            "Name the labelled data. Only --taxonomy can do without, and not --holdout."
        )
    check_outputs([output], [*data, *corrections, taxonomy_file, map_file, pool_file])
    if str(output) == "-" or (output.exists() and endings(output)[0] in _DATA_ENDINGS):
        raise InputError(f"The model cannot go to {output}. Name a file such as model.taxo.")
    if pool_file and not recipe.ranked:
        raise InputError(f"The learner {recipe.name} cannot use a pool. Leave one of them out.")
    taxonomy = None
    if taxonomy_file:
        taxonomy, how = read_file(taxonomy_file, layout.syntax, layout.encoding, said)
        say(f"Read {taxonomy_file} as {how}.")
    with progress("Reading") as advance:
        read = read_dataset(data, layout, threads=threads, progress=advance).without_weightless()
        pool = read_pool(pool_file, layout, threads, advance) if pool_file else None
    known = taxonomy or (old.taxonomy if old and has_taxonomy else None)
    dataset, style = usable(read, known, LabelStyle.of(layout.syntax, keep_unlabelled))
    notes = _what_was_read(read, dataset) if data else []
    del read
    revision = None
    if old or corrections or map_file:
        layout = replace(layout, syntax=style.syntax)
        revision = revise(dataset, layout, taxonomy, corrections, map_file, old)
        dataset, taxonomy = revision.dataset, revision.taxonomy
        style = replace(style, map_stamp=revision.map_stamp)
        notes += revision.notes
        notes += revision.describe_forgotten(old, bool(data)) if old else []
        if not len(dataset) and not taxonomy:
            raise InputError(
                "No row was reviewed, so there is nothing to learn. Name labelled data."
            )
    if taxonomy is None:
        refuse_non_labels(dataset.labels, style.syntax, dataset.where)
    columns = Columns(layout.text, layout.label, layout.weight)

    def train(doing: str, dataset: Dataset) -> Model:
        rows = TrainingData.of(dataset, taxonomy, style, columns)
        if revision and revision.stands_for:
            counts = [revision.stands_for.get(fold(str(text)), 1.0) for text in rows.documents]
            rows = replace(rows, stands_for=np.array(counts))
        with progress(doing, total=1, lines=recipe.fine_tunes) as advance:
            return fit(with_pool(rows, pool), recipe, threads=threads, progress=advance)

    if holdout is not None:
        kept, held = hold_out(dataset, holdout, seed, not isinstance(dataset.documents, list))
        trial = Predictor(train("Training without the held-out share", dataset.take(kept)))
        show(summary_table(run_test(trial, [dataset.take(held)], threads), "held-out").text())
        notes.append(f"Scored {len(held):,} held-out documents, and then trained on all.")
        del trial
    with collected_notes() as chosen:
        model = train("Training", dataset)
    if revision and len(revision.undecided):
        file = write_split_rows(revision, model, output, threads)
        notes.append(
            f"Left out {counted(len(revision.undecided), 'row')} of split categories. Review "
            f"{file}, and train again with --corrections {file}."
        )
    save_model(model, output)
    seconds, megabytes = time.perf_counter() - began, output.stat().st_size / 1e6
    notes += [
        *_what_was_learned(model),
        *chosen,
        *(model.validation.describe() if model.validation else ()),
        *describe_outsiders(dataset, model),
        *_odd_rows(dataset, model),
        *_slips(dataset, model),
        f"Wrote {output} ({megabytes:.2f} MB) in {seconds:.1f} s.",
    ]
    say("\n".join(notes))


def _what_was_read(read: Dataset, kept: Dataset) -> list[str]:
    notes = [f"Read {counted(len(read), 'document')}."]
    if left_out := len(read) - len(kept):
        first = read.where(list(read.labels).index(()))
        notes.append(f"Left out {counted(left_out, 'row')} with no label (the first: {first}).")
    if isinstance(read.documents, list) and (
        empty := sum(not text.strip() for text in read.documents)
    ):
        notes.append(f"{counted(empty, 'document has', 'documents have')} no text.")
    return [*notes, *kept.notes]


def _what_was_learned(model: Model) -> list[str]:
    taxonomy, settings = model.taxonomy, model.settings
    notes = [
        f"Learned {counted(taxonomy.size - 1, 'category', 'categories')} on "
        f"{counted(int(taxonomy.depth.max()), 'level')}, from "
        f"{counted(int(model.counts[ROOT]), 'document')} and "
        f"{counted(len(model.featurizer.idf), 'feature')}.",
        f"Learner {settings['learner']}, policy {settings['policy']}, "
        f"{'any number of labels' if model.multilabel else 'one label'} a document.",
    ]
    used = taxonomy.is_leaf & (model.documents_under > 0)
    shown = np.flatnonzero(used if used.any() else taxonomy.is_leaf).tolist()
    notes += ["Some of the categories:", *examples(taxonomy, shown, 3)]
    if taxonomy.depth.max() == 1 and all("/" in name for name in taxonomy.names[1:]):
        notes.append("Every name has a '/'. If that separates levels, add --level-separator /.")
    if not model.counts[ROOT]:
        notes.append("With no examples to check them on, its confidences are estimates.")
    leaves = taxonomy.is_leaf & (model.documents_under == 0)
    named = int(np.count_nonzero(leaves[model.answerable]))
    for number, fate in (
        (named, "will be predicted from the taxonomy's words alone"),
        (int(leaves.sum()) - named, "will never be predicted"),
    ):
        if number:
            have = counted(number, "category has", "categories have")
            notes.append(f"{have} no training document, and {fate}.")
    return notes


def _odd_rows(dataset: Dataset, model: Model) -> list[str]:
    """Return a note on the rows with several labels, where those are the exception."""
    several = [row for row, labels in enumerate(dataset.labels) if len(labels) > 1]
    if not several or len(several) > _ODD_SHARE * len(dataset):
        return []
    note = (
        f"{counted(len(several), 'row has', 'rows have')} several labels (the first: "
        f"{dataset.where(several[0])}). If a name holds {model.style.label_separator!r}, give "
        "another --label-separator."
    )
    return [note + " To predict several, add --set search=threshold." * (not model.multilabel)]


def _slips(dataset: Dataset, model: Model) -> list[str]:
    """Return a note on each rare category that looks like a misspelling of a common one."""
    taxonomy, notes = model.taxonomy, []
    found = likely_slips(taxonomy, model.documents_under.tolist())
    for rare, common in islice(found, 0 if model.style.given_taxonomy else _SHOWN_SLIPS):
        path = folded(taxonomy.path(rare))
        rows = (
            at
            for at, row in enumerate(dataset.labels)
            for each in row
            if folded(each[: len(path)]) == path
        )
        notes.append(
            f"{dataset.where(next(rows))} makes the category {taxonomy.names[rare]!r}. If "
            f"{taxonomy.names[common]!r} is meant, correct it."
        )
    return notes
