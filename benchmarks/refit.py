"""Refit the rankers' priors: `python benchmarks/refit.py` rewrites `src/taxotext/priors.py`.

It draws small training sets from the mirror's training files, scores other rows of those files,
and finds the one set of weights that fits them all best. It reads no test file. With the
argument `pool`, it refits only the priors for self-training.
"""

import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
from measure import PROJECT, THREADS, corpus
from scipy import optimize, sparse
from threadpoolctl import threadpool_limits

from taxotext import priors
from taxotext.dataset import Dataset
from taxotext.encoders.encoder import Remembering
from taxotext.encoders.sources import open_encoder
from taxotext.features.windows import Windows
from taxotext.recipes import ENCODER, Recipe
from taxotext.scorers.base import Unusable
from taxotext.scorers.encoder import embedded
from taxotext.scorers.parts import PartsScorer
from taxotext.task import Role
from taxotext.taxonomy import Taxonomy
from taxotext.training.data import TrainingData
from taxotext.training.pool import LEAST_A_LEAF
from taxotext.training.preparation import assemble, fit_features
from taxotext.training.self_training import label_pool, neighbours_in_pool
from taxotext.training.validation import Validation, ValidationFold, starting_ranker, validate

CORPORA = ["banking77", "clinc150", "hwu64", "naics2022", "onet-soc", "uscode"]
_OVERLAPS = {"massive": "hwu64"}  # they share texts
# How many leaves a sample has, and how many training rows for each on average.
_SHAPES = [
    *((3, 2), (3, 10), (6, 1), (6, 5), (20, 0), (20, 1), (20, 3), (20, 10)),
    *((60, 0), (60, 2), (60, 5), (60, 20), (400, 0), (400, 1), (400, 3), (400, 10)),
]
_POOL_SHAPES = [(6, 0), (6, 2), (20, 0), (20, 0), (20, 1), (20, 4), (60, 0), (60, 0), (60, 3)]
_POOL_TEXTS = 60  # for each leaf, at most
_HELD = 300  # rows that each sample is scored on, at most
_L2 = 0.01  # from 0.0003 to here, the loss on a corpus that is left out stays within 0.001
_NAMES = {"linear": "WORDS", "parts": "PARTS", ENCODER: "ENCODER"}  # in priors.py, by stage


def _sample(whole, n_leaves, rows_a_leaf, texts_a_leaf, random):
    """Return rows of some neighbouring leaves, and the numbers of those to hold out.

    After the labelled rows come any unlabelled ones.
    """
    taxonomy, leaf_of = whole.taxonomy, whole.labels.indices
    nodes = np.array(taxonomy.preorder())
    leaves = nodes[taxonomy.is_leaf[nodes] & np.isin(nodes, leaf_of)]
    # One in three, so that some are alike and some are not.
    stretch = np.roll(leaves, -random.integers(len(leaves)))[: 3 * n_leaves]
    leaves = random.permutation(stretch)[:n_leaves]
    rows = random.permutation(np.flatnonzero(np.isin(leaf_of, leaves)))
    held = min(_HELD, len(rows) // 3)
    rows, others = np.split(rows, [rows_a_leaf * len(leaves) + held])
    pool = whole.take(others[: texts_a_leaf * len(leaves)]).documents
    paths = {leaf: taxonomy.titled_path(leaf) for leaf in leaves.tolist()}
    small = Taxonomy.from_paths(paths.values())
    described = {small.find(path): taxonomy.description(leaf) for leaf, path in paths.items()}
    small.descriptions = [described.get(node, "") for node in range(small.size)]
    texts, labels = whole.take(rows).documents, [(paths[leaf],) for leaf in leaf_of[rows]]
    nothing = sparse.csr_array((len(pool), small.size), dtype=bool)
    data = TrainingData.of(Dataset(texts, labels), small).with_rows(pool, Role.UNLABELLED, nothing)
    is_usable = len(pool) >= min(texts_a_leaf, LEAST_A_LEAF) * len(leaves)
    return data, np.arange(len(rows) - held, len(rows) * is_usable)


@cache
def samples(name, texts_a_leaf):
    """Return, for each sample and stage, the held-out candidates and the names of their signals."""
    opened, recipe, encoder = corpus(name), Recipe.resolve(), Remembering(open_encoder("english"))
    whole = TrainingData.of(opened.train, opened.taxonomy)
    whole = whole.take(np.flatnonzero(np.diff(whole.labels.indptr) == 1))
    found, random = [], np.random.default_rng(0)
    for shape in _POOL_SHAPES if texts_a_leaf else _SHAPES:
        data, held = _sample(whole, *shape, texts_a_leaf, random)
        if not len(held):
            continue
        documents, task = data.rows_for(recipe)
        windows = Windows(np.zeros(0, np.uint64), 1)
        stages = {
            ENCODER: embedded(encoder, windows, documents, task, {}, THREADS, lambda share: None)
        }
        with suppress(Unusable):
            stages["parts"] = PartsScorer.preparation(documents, task, recipe)
        features = fit_features(documents, recipe, THREADS)
        ready = assemble(recipe, documents, task, features, data.groups(1), stages, THREADS)
        fold = ValidationFold(np.delete(np.arange(task.n_documents), held), held)
        if texts_a_leaf:
            fold = fold._replace(pseudo_labels=label_pool(ready, fold, *neighbours_in_pool(ready)))
        results = validate(ready, fold)
        used = ready.recipe.stages
        found.append(
            {
                stage.name: (results[at], starting_ranker(ready, used[: at + 1]).signals)
                for at, stage in enumerate(used)
            }
        )
    print(f"{name}: {len(found)} samples", file=sys.stderr, flush=True)
    return found


def _loss(prior, parts):
    """Return the log loss of the prior's weights as a function, with its gradient.

    Each sample counts alike.
    """
    names = [*dict.fromkeys([*prior.own, *prior.shared])]
    held = [each.with_columns([signals.index(name) for name in names]) for each, signals in parts]
    scored, correct, *_ = Validation.pooled(held)
    weight = np.concatenate([np.full(len(h.documents), 1 / len(h.documents)) for h in held])
    own, firsts, rows = scored.signals[:, : len(prior.own)], scored.indptr[:-1], scored.row_ids()
    maxima = scored.maxima()[:, [names.index(name) for name in prior.shared]]
    shared = np.column_stack([maxima, np.ones(len(firsts))])
    missed = ~np.logical_or.reduceat(correct, firsts)

    def loss(weights):
        logits, none = own @ weights[: own.shape[1]], shared @ weights[own.shape[1] :]
        total = np.logaddexp(np.logaddexp.reduceat(logits, firsts), none)
        truth = np.add.reduceat(logits * correct, firsts) + none * missed
        by_own = (weight[rows] * (np.exp(logits - total[rows]) - correct)) @ own
        by_shared = (weight * (np.exp(none - total) - missed)) @ shared
        return weight @ (total - truth), np.append(by_own, by_shared)

    return loss


def _best_fit(prior, parts):
    """Return the prior with new weights. A candidate's own cannot count against it."""
    loss, bounds = _loss(prior, parts), [(0, None)] * len(prior.own)
    bounds += [(None, None)] * (len(prior.shared) + 1)

    def penalised(weights):
        value, gradient = loss(weights)
        return value + _L2 / 2 * weights @ weights, gradient + _L2 * weights

    with threadpool_limits(1):  # on such thin matrices, threads mostly wait
        found = optimize.minimize(
            penalised, np.zeros(len(bounds)), method="SLSQP", jac=True, bounds=bounds
        )
    values = iter(found.x.round(2).tolist())
    own, shared = ({name: next(values) for name in table} for table in prior[:2])
    return prior._replace(own=own, shared=shared, constant=next(values))


@cache
def refitted(without=None, pool=False):
    """Return each stage's prior by its name in priors.py, from every corpus but the one named."""
    others = (name for name in CORPORA if name != without)
    parts = [sample for name in others for sample in samples(name, _POOL_TEXTS * pool)]
    names = {stage: "POOL_" * pool + name for stage, name in _NAMES.items()}
    return {
        name: _best_fit(getattr(priors, name), [each[stage] for each in parts if stage in each])
        for stage, name in names.items()
    }


def leaving_out(recipe, name, pool=False):
    """Return the recipe with priors that have not seen the corpus `name`, or a variant of it.

    With `pool`, so are those for self-training.
    """
    name = next((each for each in CORPORA if name.startswith(each)), name)
    name = _OVERLAPS.get(name.partition("-")[0], name)
    if name not in CORPORA:
        return recipe
    for field, is_pool in [("prior", False), ("pool_prior", True)][: 1 + pool]:
        fitted = dict(zip(_NAMES, refitted(name, is_pool).values(), strict=True))
        fitted["windows"] = priors.with_windows(fitted[ENCODER])
        stages = (replace(stage, **{field: fitted[stage.name]}) for stage in recipe.stages)
        recipe = replace(recipe, stages=tuple(stages))
    return recipe


if __name__ == "__main__":
    path = PROJECT / "src/taxotext/priors.py"
    text = path.read_text()
    wanted = [True] if sys.argv[1:] == ["pool"] else [False, True]
    for name, prior in (item for pool in wanted for item in refitted(None, pool).items()):
        text = re.sub(rf"(?ms)^{name} = Prior\(.*?^\)", f"{name} = {prior!r}", text)
    path.write_text(text)
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", path], check=True)
