"""The papers' corpora are stemmed by NLTK, and their models do not need it."""

import subprocess
import sys

from runs import Workflow

from taxotext import load
from taxotext.features.analyzer import Analyzer

WITHOUT_NLTK = """import sys; sys.modules["nltk"] = None
import taxotext; print(taxotext.load(sys.argv[1]).predict(["hikes"])[0])"""


def test_nltk_stems_the_corpus_and_the_model_predicts_without_it(tmp_path):
    train = tmp_path / "train.csv"
    train.write_text("text,label\n" + "trekked hiking,walk\nbaked loaves,cook\n" * 10)
    corpus = {"format": "table", "train": "train.csv", "test": "train.csv"}
    corpora = {"mine": corpus | {"features": {"language": "porter"}}}
    model = "results/mine/treesvm/siblings/model.taxo"
    Workflow(tmp_path, datasets=["mine"], corpora=corpora).run(model)
    featurizer = load(tmp_path / model).model_.featurizer
    # PyStemmer gives "trekk".
    assert featurizer.by_key(Analyzer().count(["trek"]).keys).all()
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_NLTK, tmp_path / model])
    assert printed.strip() == b"['walk']"  # as in the paper, any number of labels
