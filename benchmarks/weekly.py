"""Accepting at a precision: on each single-label corpus, and over rounds of review."""

import sys

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from measure import THREADS, chosen, corpus, trained

from taxotext.errors import InputError
from taxotext.evaluation.table import Number, Table
from taxotext.io.source import concatenate
from taxotext.model.predictor import Predictor
from taxotext.recipes import Recipe
from taxotext.reproduction.report.figures import COLOURS, STYLE, save

CORPORA = [
    *(name + ending for ending in ("", "-10", "-5") for name in ("banking77", "clinc150", "hwu64")),
    *("naics2022", "naics2022-1000", "lshtc1-descriptions", "lshtc1-pages", "uscode"),
]
PRECISIONS = (0.9, 0.95)
ROUNDS, REVIEWED = 10, 500


def _answers(model, test):
    """Return the model's answers to `test`, and whether each is right."""
    answers = Predictor(model).predict(test.documents, threads=THREADS)
    written = (model.taxonomy.find(labels[0]) for labels in test.labels)
    return answers, answers.indices == np.array(list(written))


def _accepted(model, answers, precision):
    try:
        return Predictor(model).accepted(answers, precision)
    except InputError:  # the data cannot support it, so every row is for review
        return np.zeros(answers.size, bool)


def _hindsight(confidences, right, precision):
    """Return the largest share of the surest answers that has `precision`."""
    running = right[np.argsort(-confidences)].cumsum() / np.arange(1, len(right) + 1)
    return (np.flatnonzero(running >= precision).max(initial=-1) + 1) / len(right)


def precision(folder, peers):
    rows = []
    for name in chosen(CORPORA):
        data = corpus(name)
        model = trained(data.train, Recipe.resolve(), data.taxonomy, threads=THREADS)
        answers, right = _answers(model, concatenate(data.test_blocks()).labelled())
        rows.append([name, Number(model.validation.accuracy), Number(right.mean())])
        for wanted in PRECISIONS:
            accepted = _accepted(model, answers, wanted)
            reached = Number(right[accepted].mean()) if accepted.any() else "refused"
            best = _hindsight(answers.data, right, wanted)
            rows[-1] += [reached, Number(accepted.mean()), Number(best)]
        print(*rows[-1], file=sys.stderr, flush=True)
    each = ("precision", "coverage", "hindsight")
    columns = [f"{title} at {wanted}" for wanted in PRECISIONS for title in each]
    return [Table("Accepted test rows", ["corpus", "expected", "accuracy", *columns], rows)]


def rounds(folder, peers):
    """Start from the taxonomy alone. The training file arrives in random order, and each round
    reviews the next rows that the model does not accept. Only reviewed rows are trained on.
    """
    data, wanted = corpus("naics2022"), PRECISIONS[0]
    test, waiting = concatenate(data.test_blocks()), np.arange(len(data.train))
    np.random.default_rng(0).shuffle(waiting)
    reviewed, rows = waiting[:0], []
    for _ in range(ROUNDS + 1):
        known = data.train.take(reviewed)
        model = trained(known, Recipe.resolve(), data.taxonomy, threads=THREADS)
        answers, right = _answers(model, test)
        accepted = _accepted(model, answers, wanted)
        reached = right[accepted].mean() if accepted.any() else np.nan
        rows.append([len(reviewed), right.mean(), accepted.mean(), reached])
        print(*rows[-1], file=sys.stderr, flush=True)
        arriving = data.train.take(waiting[: 4 * REVIEWED])
        unsure = np.flatnonzero(~_accepted(model, _answers(model, arriving)[0], wanted))[:REVIEWED]
        reviewed = np.append(reviewed, waiting[unsure])
        waiting = waiting[unsure.max(initial=-1) + 1 :]
    titles = ["rows reviewed", "accuracy", "share accepted", "precision of the accepted"]
    _draw(np.array(rows), titles, wanted, folder.parent / "rounds.png")
    cells = [[f"{size:,}", *("" if np.isnan(x) else Number(x) for x in row)] for size, *row in rows]
    return [Table(f"naics2022's test rows, at a precision of {wanted}", titles, cells)]


def _draw(rows, titles, wanted, path):
    with matplotlib.rc_context(STYLE):
        figure = Figure((6.5, 3.6), layout="constrained")
        axes = figure.subplots()
        axes.axhline(wanted, color="grey", linewidth=0.8, linestyle="--")
        for values, title, colour in zip(rows.T[1:], titles[1:], COLOURS, strict=False):
            axes.plot(rows[:, 0], values, "o-", color=colour, label=title)
        axes.set(xlabel=titles[0], ylim=(-0.02, 1))
        axes.set_title(f"naics2022 from no labels, at a precision of {wanted}", loc="left")
        figure.legend(loc="outside lower center", ncols=3)
        save(figure, [path])
