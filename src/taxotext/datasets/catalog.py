"""Opening and checking a corpus that the workflow's config declares."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from taxotext.dataset import Dataset
from taxotext.datasets import bgc, pydocs, rcv1, reuters
from taxotext.datasets.archives import check_zip, zip_members
from taxotext.datasets.formats import FORMATS, Spec, listed, spec_files
from taxotext.errors import InputError
from taxotext.io.lshtc import looks_like_lshtc
from taxotext.io.source import Layout, Places, read_blocks, read_dataset, read_pool
from taxotext.io.streams import Stream, open_stream
from taxotext.io.tables.header import column_key
from taxotext.io.tables.reading import READERS, table_format
from taxotext.io.taxonomy_file import read_taxonomy
from taxotext.model.conventions import Columns, LabelStyle
from taxotext.taxonomy import LabelSyntax, Taxonomy
from taxotext.taxonomy.guesses import settle_lists
from taxotext.taxonomy.labels import as_name
from taxotext.training.data import TrainingData
from taxotext.training.pool import with_pool
from taxotext.training.split import cross_validation, hold_out

__all__ = ["Corpus", "open_corpus", "read_through", "spec_files", "training_data", "verify"]

_REQUIRED = {
    "reuters21578": ["archive"],
    "lyrl2004": ["train", "qrels", "taxonomy"],
    "lshtc": ["train"],
    "bgc": ["train", "taxonomy"],
    "table": ["train"],
}


@dataclass(frozen=True)
class Corpus:
    train: Dataset
    taxonomy: Taxonomy | None  # None if the labels' paths make it
    layout: Layout
    test_blocks: Callable[[], Iterator[Dataset]]
    held_out: bool  # the test set is a seeded split of the training files
    held: np.ndarray | None  # if so, its documents' places in them
    test_ids: Callable[[], list[str] | None]  # what a file of predictions calls its documents
    pool: list[str] | None


def _layout(spec: Spec) -> Layout:
    if spec.get("format") not in FORMATS:
        raise InputError(
            f"A corpus has the format {spec.get('format')!r}. Choose from {', '.join(FORMATS)}."
        )
    for key in _REQUIRED.get(spec["format"], []):
        if not spec.get(key):
            raise InputError(f"A corpus of the format {spec['format']} needs `{key}`. Add it.")
    if spec.get("weight") and spec["format"] != "table":
        raise InputError("Only a corpus of the format table can have `weight`. Remove it.")
    separators = {key: spec[key] for key in ("level_separator", "label_separator") if key in spec}
    return Layout(
        text=tuple(listed(spec, "text")) or Layout.text,
        label=tuple(listed(spec, "label")) or Layout.label,
        syntax=LabelSyntax(**separators, list_is=spec.get("list_is")),
        encoding=spec.get("encoding"),
        sheet=spec.get("sheet"),
        format="lshtc" if spec["format"] == "lshtc" else None,
        drop_feature_zero=spec.get("drop_feature_zero"),
    )


def open_corpus(spec: Spec, files: Mapping[str, Path], *, threads: int = 1) -> Corpus:
    """Return the corpus with its training set read. `test_blocks` reads the test set lazily.

    A run's `spec` may also have `fold`, as (number from 1, count); `validation`, a share of the
    training set that takes the test set's place; and `shuffle`. `seed` decides all three.
    """
    layout = _layout(spec)

    def paths(role: str) -> list[Path]:
        return [Path(files[name]) for name in listed(spec, role)]

    def sources(role: str) -> Iterator[Path | Stream]:
        if not spec.get("archive"):
            yield from paths(role)
            return
        for pattern in listed(spec, role):
            yield from zip_members(paths("archive")[0], pattern, layout.encoding)

    def given_taxonomy() -> Taxonomy | None:
        found = [
            read_taxonomy(each, layout.syntax, layout.encoding) for each in sources("taxonomy")
        ]
        if len(found) > 1:
            raise InputError(
                f"{len(found)} files match the taxonomy {spec['taxonomy']!r}. Name one."
            )
        return found[0] if found else None

    def from_files() -> Iterator[Dataset]:
        for source in sources("test"):
            if spec["format"] == "bgc":
                yield bgc.read_books([source])
                continue
            blocks = (block.dataset for block in read_blocks(source, layout, threads=threads))
            yield from filter(len, blocks)

    def trimmed(dataset: Dataset) -> Dataset:
        if not spec.get("first_label_only"):
            return dataset
        return replace(dataset, labels=[labels[:1] for labels in dataset.labels])

    test: Dataset | None = None
    streamed: Callable[[], Iterator[Dataset]] = from_files
    taxonomy: Taxonomy | None
    if spec["format"] == "reuters21578":
        train, test, taxonomy = reuters.read_reuters(paths("archive")[0])
    elif (taxonomy := given_taxonomy()) and spec["format"] == "lyrl2004":
        train, streamed, taxonomy = rcv1.read_rcv1(
            paths("train"), paths("test"), paths("qrels")[0], taxonomy
        )
    elif spec["format"] == "bgc":
        train = bgc.read_books(sources("train"))
    elif spec.get("train"):
        weighted = replace(layout, weight=spec.get("weight"))  # test files need no such column
        train = read_dataset(sources("train"), weighted, threads=threads)
    else:
        records = list(pydocs.docstrings())
        labels = [LabelSyntax().parse(record["label"]) for record in records]
        train = Dataset([str(record["text"]) for record in records], labels)

    settled = settle_lists(train.labels, layout.syntax, taxonomy, train.where)
    layout = replace(layout, syntax=settled.syntax)  # the test files are read alike
    train = trimmed(replace(train, labels=settled.labels, notes=(*train.notes, *settled.notes)))
    held_out = test is None and not spec.get("test")
    seed, held = int(spec.get("seed", 0)), None
    if held_out:
        if "fold" in spec:
            kept, held = cross_validation(train, spec["fold"][1], seed)[spec["fold"][0] - 1]
        else:
            kept, held = hold_out(train, float(spec.get("holdout", 0.1)), seed)
        train, test = train.take(kept), train.take(held)
    if "validation" in spec or (held_out and "shuffle" in spec):
        spec = {**spec, "expect": None}  # its counts are for the split that was declared
    _check_count(spec, "train", len(train))
    if "validation" in spec:
        kept, aside = hold_out(train, spec["validation"], seed)
        train, test, held = train.take(kept), train.take(aside), None
    if spec.get("shuffle"):
        train = train.take(np.random.default_rng(seed).permutation(len(train)))

    def own_ids(role: str) -> list[str] | None:
        if spec["format"] == "lyrl2004":
            return [str(id) for path in paths(role) for id, _ in rcv1.read_tokens(path)]
        ids: list[str] = []
        for source in sources(role) if spec["format"] == "table" else ():
            for block in read_blocks(source, layout):
                column = next((name for name in block.columns if column_key(name) == "id"), None)
                if column is None:
                    return None
                ids += (as_name(record.get(column)) for record in block.records)
        return ids or None

    def test_ids() -> list[str] | None:
        if spec["format"] == "reuters21578" and test and isinstance(test.where, Places):
            return list(map(str, test.where.suffixes))
        if held is None:
            return own_ids("test") if test is None else None
        ids = own_ids("train")
        return [ids[row] if ids else str(row + 1) for row in held.tolist()]

    def test_blocks() -> Iterator[Dataset]:
        count = 0
        for block in streamed() if test is None else [test]:
            count += len(block)
            yield trimmed(block)
        _check_count(spec, "test", count)

    pool = read_pool(paths("pool")[0], layout, threads) if spec.get("pool") else None
    return Corpus(train, taxonomy, layout, test_blocks, held_out, held, test_ids, pool)


def training_data(spec: Spec, corpus: Corpus) -> TrainingData:
    layout = corpus.layout
    style = LabelStyle.of(layout.syntax, spec.get("keep_unlabelled", False))
    columns = Columns(layout.text, layout.label, spec.get("weight"))
    return with_pool(TrainingData.of(corpus.train, corpus.taxonomy, style, columns), corpus.pool)


def _check_count(spec: Spec, role: str, count: int) -> None:
    expected = (spec.get("expect") or {}).get(role)
    names = ", ".join(listed(spec, role) or spec_files(spec)) or spec["format"]
    if expected is not None and count != int(expected):
        raise InputError(
            f"{names} gave {count:,} {role} documents, and {int(expected):,} were expected. "
            "Get the files again, or correct `expect`."
        )
    if not count:
        raise InputError(f"{names} has no documents. Get or save the file again.")


def read_through(spec: Spec, files: Mapping[str, Path]) -> None:
    """Raise `InputError` unless the whole corpus can be read, and its labels fit its taxonomy."""
    corpus = open_corpus(spec, files)
    training_data(spec, corpus)
    deque(corpus.test_blocks(), maxlen=0)


def verify(spec: Spec, name: str, path: Path) -> None:
    """Raise `InputError` unless `path` could be the corpus's file `name`, whole and undamaged."""
    layout, kind = _layout(spec), spec["format"]
    if kind == "reuters21578":
        reuters.read_sgml(path)
    elif name == spec.get("archive"):
        check_zip(path)
        for role in ("train", "test", "taxonomy"):
            for pattern in listed(spec, role):
                deque(zip_members(path, pattern, layout.encoding), maxlen=0)
    elif name == spec.get("taxonomy"):
        read_taxonomy(path, layout.syntax, layout.encoding)
    elif not path.is_dir():
        stream = open_stream(path, layout.encoding)
        if kind == "lyrl2004":
            next(rcv1.read_qrels(path) if name == spec["qrels"] else rcv1.read_tokens(path), None)
        elif kind == "lshtc" and not looks_like_lshtc(stream.preview()):
            raise InputError(f"{path} has no lines like `4, 9 3:1 7:2`. Get the file again.")
        elif (table := table_format(stream)) in ("xlsx", "parquet", "jsonl"):
            again = open_stream(path, layout.encoding)
            again.sheet = layout.sheet
            READERS[str(table)](again, layout.text)
        deque(stream.blocks(), maxlen=0)  # a compressed file's checksum is at its end
