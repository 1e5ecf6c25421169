"""The jobs that work out a part of `fit` ahead of it. Each returns some entries of its cache."""

from collections.abc import Callable
from functools import cache as memoised

from taxotext.clock import process_seconds
from taxotext.features.analyzer import Analyzer
from taxotext.policies import POLICIES
from taxotext.progress import progress
from taxotext.recipes import Recipe
from taxotext.training.cache import Cache
from taxotext.training.data import TrainingData
from taxotext.training.fitting import training_set
from taxotext.training.preparation import fit_features
from taxotext.training.shards import fit_shard
from taxotext.training.stages import prepare_stages


class NltkAnalyzer(Analyzer):
    """Stems with NLTK's Porter stemmer, once for each distinct word.

    It is stored as a plain `Analyzer`, so a model needs no NLTK: it stems new text with
    PyStemmer's version of the algorithm.
    """

    def stemming(self) -> Callable[[list[str]], list[str]]:
        from nltk.stem.porter import PorterStemmer

        stem = memoised(PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM).stem)
        return lambda words: list(map(stem, words))


def features(data: TrainingData, recipe: Recipe, threads: int) -> Cache:
    kind = NltkAnalyzer if recipe.language == "porter" else Analyzer
    fitted = fit_features(data.rows_for(recipe)[0], recipe, threads, kind)
    return Cache(features=fitted, groups=data.groups(threads) if recipe.ranked else None)


def stages(data: TrainingData, recipe: Recipe, threads: int) -> Cache:
    began = process_seconds()
    with progress("Encoding", total=1, shown=recipe.fine_tunes, lines=True) as advance:
        prepared = prepare_stages(*data.rows_for(recipe), data.groups, recipe, threads, advance)
    return Cache(stages=prepared, seconds={"stages": process_seconds() - began})


def negatives(data: TrainingData, recipe: Recipe, cache: Cache, threads: int) -> Cache:
    whole, _ = training_set(data, recipe, cache, threads)
    POLICIES[recipe.policy].load()  # before the clock starts
    began = process_seconds()
    chosen = recipe.select_negatives(whole.task, whole.batch.vectors, threads)
    return Cache(negatives=chosen, seconds={"negatives": process_seconds() - began})


def shard(
    data: TrainingData, recipe: Recipe, cache: Cache, number: int, count: int, threads: int
) -> Cache:
    """`number` is from 1."""
    began = process_seconds()
    done = fit_shard(training_set(data, recipe, cache, threads)[0], number - 1, count)
    return Cache(shards=(done,), seconds={"shards": process_seconds() - began})
