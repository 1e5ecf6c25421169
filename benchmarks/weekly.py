"""Accepting at a precision: on each single-label corpus, and over rounds of review."""

import sys

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from measure import THREADS, chosen, corpus, trained

from taxotext.errors import InputError
from taxotext.evaluation.table import Number, Table, count
from taxotext.io.source import concatenate
from taxotext.model.predictor import Predictor
from taxotext.recipes import Recipe
from taxotext.reproduction.report.figures import COLOURS, STYLE, save
from taxotext.training.data import TrainingData

CORPORA = [
    *(name + ending for ending in ("", "-10", "-5") for name in ("banking77", "clinc150", "hwu64")),
    *("naics2022", "naics2022-1000", "lshtc1-descriptions", "lshtc1-pages", "uscode"),
]
PRECISIONS = (0.9, 0.95)
ROUNDS = 10
REVIEWED = {"naics2022": 500, "banking77": 250, "clinc150": 300}  # rows in each round, at most


def answered(model, test):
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
        answers, right = answered(model, concatenate(data.test_blocks()).labelled())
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


def _rounds(name, wanted):
    """Yield each round's figures, on the test set.

    The training file arrives in equal batches. Each is the pool of the model that sorts it, and
    some of the rows that are not accepted are reviewed. Only those are ever labelled.
    """
    data = corpus(name)
    taxonomy, test = (
        TrainingData.of(data.train, data.taxonomy).taxonomy,
        concatenate(data.test_blocks()),
    )
    order = np.random.default_rng(0).permutation(len(data.train))
    reviewed = order[:0]
    for rows in np.array_split(order, ROUNDS + 1):
        arriving = data.train.take(rows)
        model = trained(
            data.train.take(reviewed), Recipe.resolve(), taxonomy, pool=arriving.documents
        )
        answers, right = answered(model, test)
        accepted, curve = _accepted(model, answers, wanted), model.validation
        yield [
            len(reviewed),
            right.mean(),
            accepted.mean(),
            right[accepted].mean() if accepted.any() else np.nan,
            curve.coverage(wanted) if curve and curve.supports(wanted) else np.nan,
            curve.accuracy if curve else np.nan,
        ]
        unsure = ~_accepted(model, answered(model, arriving)[0], wanted)
        reviewed = np.append(reviewed, rows[unsure][: REVIEWED[name]])


def rounds(folder, peers):
    """Start from the taxonomy alone, and review what each round's model does not accept."""
    wanted = PRECISIONS[0]
    titles = ["rows reviewed", "accuracy", "share accepted", "precision of the accepted"]
    titles += ["forecast of the share", "forecast of the accuracy"]
    found = {name: np.array(list(_rounds(name, wanted))) for name in chosen(list(REVIEWED))}
    draw_curves(found, titles[:5], folder.parent / "rounds.png", wanted)
    return [
        Table(
            f"{name}'s test rows, at a precision of {wanted}",
            titles,
            [
                [count(size), *("" if np.isnan(x) else Number(x) for x in row)]
                for size, *row in rows
            ],
        )
        for name, rows in found.items()
    ]


def draw_curves(found, titles, path, line=None):
    """Draw a panel for each corpus, with a curve for each title after the first."""
    with matplotlib.rc_context(STYLE):
        figure = Figure((2.7 * len(found) + 0.6, 3.3), layout="constrained")
        panels = figure.subplots(1, len(found), squeeze=False, sharey=bool(line))[0]
        for axes, (name, rows) in zip(panels, found.items(), strict=True):
            if line:
                axes.axhline(line, color="grey", linewidth=0.8, linestyle="--")
            for values, title, colour in zip(rows.T[1:], titles[1:], COLOURS, strict=False):
                known = ~np.isnan(values)
                axes.plot(rows[known, 0], values[known], "o-", color=colour, label=title, ms=3)
            axes.set(xlabel=titles[0], title=name)
        panels[0].set_ylabel("share of test rows" if line else "accuracy")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
        save(figure, [path])
