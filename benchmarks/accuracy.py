"""`auto` on the test sets: beside flat baselines, without each part, and with its encoder."""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from ablations import ablations
from measure import (
    MIRROR,
    THREADS,
    WITH_PYTORCH,
    build_task,
    chosen,
    corpus,
    cost,
    seconds,
    specs,
    trained,
)
from refit import leaving_out
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from taxotext._kernels.csr import CSR
from taxotext.dataset import Dataset
from taxotext.evaluation.result import EvaluationResult, Truth, run_test
from taxotext.evaluation.scores import scores
from taxotext.evaluation.table import Number, Table
from taxotext.io.source import concatenate
from taxotext.model.file import load_model
from taxotext.model.predictor import Predictor
from taxotext.recipes import Recipe
from taxotext.training.cache import Cache
from taxotext.training.data import TrainingData
from taxotext.training.fitting import fit
from taxotext.training.stages import prepare_stages

CORPORA = ["reuters21578", "rcv1-sample", "lshtc1-descriptions", "lshtc1-pages", "uscode", "pydocs"]
_MOST_FLAT = 2000  # labels. For more, only our own `flat` is quick enough.
_INTENTS = ["banking77", "clinc150", "hwu64"]
_NO_EXAMPLES = "-0"  # after a corpus's name: its taxonomy alone
ENCODER_CORPORA = [
    *(name + ending for ending in ("", "-5", "-10") for name in _INTENTS),
    *("naics2022", "naics2022-1000", "naics2022-0", "uscode", "reuters21578", "onet-soc"),
]
TUNED_CORPORA = [*_INTENTS, "naics2022", "massive-en"]


def _recipes():
    words = Recipe.resolve(given={"encoder": "none"})
    return {"auto": words} | {f"without {part}": each for part, each in ablations(words).items()}


def _tfidf(train, test):
    if not isinstance(train, CSR):
        vectorizer = TfidfVectorizer(sublinear_tf=True)
        return vectorizer.fit_transform(train), vectorizer.transform(test)
    known, weighting = np.unique(train.indices), TfidfTransformer(sublinear_tf=True)
    train, test = (rows.to_scipy(2**28)[:, known] for rows in (train, test))
    return weighting.fit_transform(train), weighting.transform(test)


def _flat(task, train, test):
    """Answers from scikit-learn's SVM for each label, and from the nearest centroid."""
    train, test = _tfidf(train, test)
    used = np.unique(task.labels.indices)
    marks = task.labels[:, used].tocsc()
    margins = np.empty((test.shape[0], len(used)), np.float32)
    found = {}
    if len(used) <= _MOST_FLAT:
        for at in range(len(used)):
            svm = LinearSVC(random_state=0).fit(train, marks[:, [at]].toarray().ravel())
            margins[:, at] = svm.decision_function(test)
        found["flat tf-idf LinearSVC"] = margins
    if not task.multilabel:
        found["nearest centroid"] = (test @ normalize(marks.T @ train).T).toarray()
    for name, values in found.items():
        best = np.arange(len(used)) == values.argmax(axis=1)[:, None]
        chosen = CSR.from_scipy(sparse.csr_array(values > 0 if task.multilabel else best))
        yield name, chosen._replace(indices=task.category[used[chosen.indices]])


def _scored(result, model, spec):
    """Return the accuracy, or micro / macro F1, as text, and the calibration error."""
    leaves = model.answerable[model.taxonomy.is_leaf[model.answerable]]
    scored = scores(result, leaves if spec.get("scored") == "leaves" else None)
    keys = ["micro_f1", "macro_f1"] if model.multilabel else ["accuracy"]
    return " / ".join(f"{scored[key]:.3f}" for key in keys), scored["calibration_error"]


def _column(name):
    data, spec = corpus(name), specs()[name]
    train = data.train.labelled()
    test, task = concatenate(data.test_blocks()), build_task(train, data.taxonomy)
    answers = dict(_flat(task, train.documents, test.documents))
    flat = trained(train, Recipe.resolve("flat"), data.taxonomy, threads=THREADS)
    answers["the learner flat"] = Predictor(flat).predict(test.documents, threads=THREADS)
    for title, recipe in _recipes().items():
        model = trained(train, recipe, data.taxonomy, threads=THREADS)
        answers[title] = Predictor(model).predict(test.documents, threads=THREADS)
    style = replace(model.style, keep_unlabelled=spec.get("keep_unlabelled", False))
    truth = Truth.of(task.taxonomy, test.labels, style, task.multilabel)
    return {
        title: _scored(EvaluationResult.of(truth, found), model, spec)[0]
        for title, found in answers.items()
    }


def accuracy(folder, peers):
    columns = [_column(name) for name in CORPORA]
    titles = [*_recipes(), "the learner flat", "flat tf-idf LinearSVC", "nearest centroid"]
    rows = [[title, *(column.get(title, "") for column in columns)] for title in titles]
    return [Table("Accuracy, or micro / macro F1, with no encoder", ["", *CORPORA], rows)]


def _out_of_scope(model, known):
    """Return the AUC with which confidence tells `known` queries from clinc150's others."""
    others = list(pd.read_csv(MIRROR / "clinc150/out-of-scope.csv.gz").text)
    best = (
        Predictor(model)
        .predict(known + others, top_k=1, threads=THREADS)
        .to_scipy(model.taxonomy.size)
    )
    return roc_auc_score(np.arange(best.shape[0]) < len(known), best.sum(axis=1))


def encoder(folder, peers):
    """Compare the default with words alone, each with priors that have not seen the corpus.

    Only labelled documents are trained on and scored.
    """
    recipes = {"default": Recipe.resolve(), "none": Recipe.resolve(given={"encoder": "none"})}
    rows, separations = [], []
    for name in chosen(ENCODER_CORPORA):
        source = name.removesuffix(_NO_EXAMPLES)
        opened = corpus(source)
        train, test = (
            opened.train if source == name else Dataset([], []),
            concatenate(opened.test_blocks()),
        )
        data = TrainingData.of(train, opened.taxonomy)
        for title, shipped in recipes.items():
            # What the two priors share.
            cache = Cache(
                stages=prepare_stages(*data.rows_for(shipped), data.groups, shipped, THREADS)
            )
            rows.append([name, title])
            for recipe in (shipped, leaving_out(shipped, name)):
                model = fit(data, recipe, cache, THREADS)
                score, error = _scored(
                    run_test(Predictor(model), [test], THREADS), model, specs()[source]
                )
                rows[-1][2:2] = [score, Number(error)]
            print(*rows[-1], file=sys.stderr, flush=True)
            if name.startswith("clinc150"):
                separations.append([name, title, Number(_out_of_scope(model, test.documents))])
    scores = ["accuracy, or micro / macro F1", "calibration error"]
    columns = ["corpus", "encoder", *scores, *(f"{each}, as shipped" for each in scores)]
    tables = [
        Table("With the encoder and without", columns, rows),
        Table("Out-of-scope queries, by confidence", [*columns[:2], "AUC"], separations),
    ]
    return [table for table in tables if table.rows]


def fine_tuning(folder, peers):
    """Train by the command line, with `--fine-tune` and without, and predict without PyTorch."""
    rows, file = [], folder / "tuned.taxo"
    for name in chosen(TUNED_CORPORA):
        spec, test = specs()[name], concatenate(corpus(name).test_blocks())
        source = MIRROR / spec.get("folder", name)
        command = ["train", source / spec["train"], "-o", file, "--threads", THREADS]
        command += ["--taxonomy", source / spec["taxonomy"]] if "taxonomy" in spec else []
        for options in ([], ["--fine-tune"]):
            took = cost(WITH_PYTORCH / "taxotext", *command, *options)
            predictor = Predictor(model := load_model(file))
            score, error = _scored(result := run_test(predictor, [test], THREADS), model, spec)
            predict = partial(predictor.predict, test.documents, threads=THREADS)
            accepted = predictor.accepted(predict(), 0.95)
            right = (result.truth != result.predicted).sum(axis=1) == 0
            is_clinc = name.startswith("clinc150")
            rows.append(
                [
                    name,
                    model.encoder.name if model.encoder else "none",
                    score,
                    *map(Number, (error, right[accepted].mean(), accepted.mean())),
                    Number(_out_of_scope(model, test.documents)) if is_clinc else "",
                    Number(took.seconds, ".0f"),
                    Number(took.peak_bytes / 1e6, ",.0f"),
                    Number(file.stat().st_size / 1e6, ".1f"),
                    Number(min(seconds(predict) for _ in range(3)) / len(test) * 1e6, ",.0f"),
                ]
            )
            print(Table("", [""] * len(rows[-1]), rows[-1:]).text(), file=sys.stderr, flush=True)
    columns = ["corpus", "encoder", "accuracy", "calibration error", "precision at 0.95"]
    columns += ["accepted", "out-of-scope AUC", "train (s)", "peak (MB)", "model (MB)"]
    return [Table("Fine-tuning", [*columns, "predict (µs a text)"], rows)]
