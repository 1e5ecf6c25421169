"""Learning from a pool, and choosing rows to label. The pool is the rest of a training file."""

import sys
from functools import cache

import numpy as np
from measure import TAXOTEXT, THREADS, chosen, corpus, cost, trained
from refit import leaving_out
from weekly import draw_curves

from taxotext.evaluation.result import run_test
from taxotext.evaluation.scores import scores
from taxotext.evaluation.table import Number, Table, count
from taxotext.io.source import concatenate
from taxotext.io.tables.writing import write_records
from taxotext.model.predictor import Predictor
from taxotext.recipes import Recipe
from taxotext.review.choosing import choose
from taxotext.training.data import TrainingData

INTENTS = ["banking77", "clinc150", "hwu64"]
HARD = ["naics2022", "onet-soc", "uscode", "massive-de"]  # where a pool is more likely to hurt
A_ROUND = {"banking77": 77, "clinc150": 150, "hwu64": 64, "naics2022": 400}
ROUNDS, POOL_SIZES = 5, (10_000, 100_000, 1_000_000)


@cache
def _opened(name):
    """Return the training file, its taxonomy, the test set, and a recipe that has seen none."""
    data, given = corpus(name), {"encoder": "multilingual"} if name.endswith("-de") else {}
    taxonomy = TrainingData.of(data.train, data.taxonomy).taxonomy
    recipe = leaving_out(Recipe.resolve(given=given), name, pool=True)
    return data.train, taxonomy, concatenate(data.test_blocks()), recipe


def _model(name, examples, has_pool):
    whole, taxonomy, _, recipe = _opened(name)
    return trained(examples, recipe, taxonomy, pool=whole.documents if has_pool else None)


def _scores(name, model):
    found = scores(run_test(Predictor(model), [_opened(name)[2]], THREADS))
    return found["accuracy"], found["calibration_error"]


def _random(name, size):
    whole = _opened(name)[0]
    return whole.take(np.random.default_rng(0).permutation(len(whole))[:size])


def pool(folder, peers):
    rows = []
    for name in chosen(INTENTS + HARD):
        some = corpus(f"{name}-5").train if name in INTENTS else _random(name, 1000)
        for examples in (_random(name, 0), some):
            found = (_scores(name, _model(name, examples, has_pool)) for has_pool in (False, True))
            rows.append([name, count(len(examples)), *(Number(x) for pair in found for x in pair)])
            print(*rows[-1], file=sys.stderr, flush=True)
    titles = ["accuracy", "calibration error", "with the pool", "calibration error with it"]
    return [Table("Learning from a pool", ["corpus", "examples", *titles], rows)]


def _chosen_rounds(name, has_pool):
    """Yield the accuracy with no labels, and after each round."""
    whole, rows = _opened(name)[0], []
    for done in range(ROUNDS + 1):
        model = _model(name, whole.take(np.array(rows, int)), has_pool)
        yield _scores(name, model)[0]
        if done < ROUNDS:
            blocks = [(whole.documents, range(len(whole)))]
            rows += [row for _, row in choose(model, blocks, A_ROUND[name], THREADS)]


def choosing(folder, peers):
    """Random rows go on for twice as many rounds."""
    titles, found = ["rows labelled", "at random", "chosen", "chosen, with the pool"], {}
    for name in chosen(list(A_ROUND)):
        rows = found[name] = np.full((2 * ROUNDS + 1, 4), np.nan)
        rows[:, 0] = A_ROUND[name] * np.arange(len(rows))
        for at in sorted({*range(0, len(rows), 2), ROUNDS}):
            rows[at, 1] = _scores(name, _model(name, _random(name, int(rows[at, 0])), False))[0]
        for has_pool in (False, True)[: 1 + (name in INTENTS)]:
            rows[: ROUNDS + 1, 2 + has_pool] = list(_chosen_rounds(name, has_pool))
        print(name, rows.round(3), file=sys.stderr, flush=True)
    draw_curves(found, titles, folder.parent / "choosing.png")
    cells = [
        [name, count(size), *("" if np.isnan(x) else Number(x) for x in row)]
        for name, rows in found.items()
        for size, *row in rows
    ]
    return [Table("Accuracy by the number of labelled rows", ["corpus", *titles], cells)]


def pool_sizes(folder, peers):
    """Time the commands on made-up pools: `banking77`'s texts, each with a few more words."""
    texts, random, rows = corpus("banking77").train.documents, np.random.default_rng(0), []
    words, few = " ".join(texts).split(), corpus("banking77-5").train
    data, model, out = (folder / name for name in ("few.csv", "few.taxo", "chosen.csv"))
    labelled = zip(few.documents, few.labels, strict=True)
    write_records(data, [{"text": text, "label": row[0][-1]} for text, row in labelled])
    for size in POOL_SIZES:
        drawn = random.integers([len(texts), *[len(words)] * 3], size=(size, 4)).tolist()
        made = (" ".join([texts[at], *map(words.__getitem__, more)]) for at, *more in drawn)
        write_records(file := folder / "pool.csv", [{"text": text} for text in made])
        for encoder in ("none", "auto"):
            train = TAXOTEXT, "train", data, "-o", model, "--encoder", encoder
            commands = {"train --pool": (*train, "--pool", file)}
            commands["choose"] = TAXOTEXT, "choose", model, file, "-n", 200, "-o", out
            if encoder == "none" or size == POOL_SIZES[0]:  # it would encode nearly every text
                commands["predict"] = TAXOTEXT, "predict", model, file, "-o", out
            for title, command in commands.items():
                seconds, peak = cost(*command)
                rows.append(
                    [count(size), encoder, title, Number(seconds, ".1f"), count(peak / 1e6)]
                )
                print(*rows[-1], file=sys.stderr, flush=True)
    return [Table("Pools of three sizes", ["texts", "encoder", "command", "s", "MB"], rows)]
