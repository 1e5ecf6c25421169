"""The default on what people really type: other languages, slips, and a notice before each text."""

import sys
from dataclasses import replace

import numpy as np
from measure import THREADS, chosen, corpus, trained
from slips import KINDS, misspelt

from taxotext.evaluation.result import run_test
from taxotext.evaluation.scores import scores
from taxotext.evaluation.table import Number, Table
from taxotext.io.source import concatenate
from taxotext.model.predictor import Predictor
from taxotext.recipes import Recipe

_OTHERS = [f"massive-{language}" for language in ("de", "ru", "ja", "ar")]
LANGUAGES = [*_OTHERS, *(f"{name}-5" for name in _OTHERS), "melo-de", "melo-es"]
NOTICE = (
    "This message and any files sent with it are confidential, and are meant only for the person "
    "or company to whom they are addressed. If you have received it by mistake, please tell the "
    "sender at once and delete every copy from your system. You must not read, print, forward or "
    "rely on it. The views in it are those of its author and need not be those of the company. "
    "We check all mail for viruses, but we accept no liability for any damage that it may cause. "
    "Please think of the environment before you print this message out. "
)
_SCORES = ["accuracy, or micro F1", "calibration error"]


def _test(name):
    return concatenate(corpus(name).test_blocks()).labelled()


def _model(name, change=list, **given):
    opened = corpus(name)
    train = replace(opened.train, documents=change(opened.train.documents))
    return trained(train, Recipe.resolve(given=given), opened.taxonomy)


def _row(titles, model, test, change=list):
    test = replace(test, documents=change(test.documents))
    scored = scores(run_test(Predictor(model), [test], THREADS))
    keys = "micro_f1" if model.multilabel else "accuracy", "calibration_error"
    row = [*titles, *(Number(scored[key]) for key in keys)]
    print(*row, file=sys.stderr, flush=True)
    return row


def _stages(model):
    later = [name for name in ("parts", "encoder", "windows") if name in model.scorers]
    return ", ".join(["words", *later])


def languages(folder, peers):
    rows = []
    for name in chosen(LANGUAGES):
        model = _model(name)
        rows.append(_row([name, _stages(model)], model, _test(name)))
    return [Table("Other languages", ["corpus", "stages", *_SCORES], rows)]


def misspellings(folder, peers):
    """Also how confident the same English models are of texts in other languages."""
    rows, foreign = [], []
    for name in chosen(["banking77", "hwu64"]):
        model, test = _model(name), _test(name)
        models = {"yes": model, "no": replace(model, lexicon=replace(model.lexicon, alphabet=""))}
        for repaired, each in models.items():
            rows.append(_row([name, repaired, "none"], each, test))
            rows += [
                _row([name, repaired, kind], each, test, lambda t, kind=kind: misspelt(t, kind))
                for kind in KINDS
            ]
        for other in _OTHERS:
            best = Predictor(model).predict(_test(other).documents, 1, threads=THREADS).data
            foreign.append([name, other, Number(np.mean(best >= 0.5)), Number(best.max())])
    return [
        Table("Misspelt texts", ["corpus", "repaired", "slips", *_SCORES], rows),
        Table("Other languages' texts", ["model", "texts", "at 0.5 or more", "highest"], foreign),
    ]


def notices(folder, peers):
    rows = []
    changes = {"plain": list, "after a notice": lambda texts: [NOTICE + text for text in texts]}
    for name in chosen(["reuters21578", "uscode"]):
        for title, change in changes.items():
            model = _model(name, change)
            rows.append(_row([name, title, _stages(model)], model, _test(name), change))
    return [Table("Long texts", ["corpus", "texts", "stages", *_SCORES], rows)]
