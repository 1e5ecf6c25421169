"""The mirror's corpora, as the workflow's config declares them, and scores on them."""

from functools import cache
from pathlib import Path

import yaml
from made_up import trained
from needs import missing

from taxotext.datasets.catalog import open_corpus, spec_files
from taxotext.evaluation.result import run_test
from taxotext.evaluation.scores import scores
from taxotext.io.source import Layout, concatenate, read_dataset
from taxotext.io.taxonomy_file import read_taxonomy
from taxotext.model.predictor import Predictor
from taxotext.taxonomy import LabelSyntax

PROJECT = Path(__file__).parent.parent
MIRROR = PROJECT.parent / "shared/corpora"
SPECS = {
    name: spec
    for file in ("config.yaml", "samples.yaml")
    for name, spec in yaml.safe_load((PROJECT / "config" / file).read_text())["corpora"].items()
}


@cache
def corpus(name):
    """The training set, the test set and the taxonomy."""
    folder = MIRROR / SPECS[name].get("folder", name)
    files = {file: folder / file for file in spec_files(SPECS[name])}
    if not all(path.exists() for path in files.values()):
        missing("the mirror of corpora")
    opened = open_corpus(SPECS[name], files)
    return opened.train.labelled(), concatenate(opened.test_blocks()), opened.taxonomy


@cache
def table(name, part="train"):
    """One file of a corpus that is a plain table."""
    if not MIRROR.is_dir():
        missing("the mirror of corpora")
    return read_dataset(next((MIRROR / name).glob(f"{part}.*.gz")), Layout())


def published_taxonomy(name):
    """The corpus's own taxonomy file, or None."""
    path = MIRROR / name / "taxonomy.csv.gz"
    return read_taxonomy(path, LabelSyntax()) if path.exists() else None


def scores_on(name, recipe):
    train, test, taxonomy = corpus(name)
    return scores(run_test(Predictor(trained(train, recipe, taxonomy, threads=2)), [test], 2))
