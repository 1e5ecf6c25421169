"""The scikit-learn estimator."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from taxotext import taxonomy as library
from taxotext.dataset import Dataset, Documents, count
from taxotext.errors import InputError
from taxotext.estimator.documents import read_documents, trained_columns
from taxotext.estimator.indicators import read_indicators, with_indicators
from taxotext.estimator.labels import LabelWriter, read_columns, read_labels
from taxotext.estimator.taxonomy import Taxonomy
from taxotext.evaluation.result import CUTOFFS, EvaluationResult, Truth, run_test
from taxotext.evaluation.scores import scores
from taxotext.files import PathLike
from taxotext.learners import LEARNERS
from taxotext.model.conventions import Columns, LabelStyle
from taxotext.model.explanation import Explanation, explain
from taxotext.model.file import load_model, save_model
from taxotext.model.model import Model
from taxotext.model.predictions import Predictions
from taxotext.model.predictor import Predictor
from taxotext.progress import progress
from taxotext.recipes import GENERAL, Recipe
from taxotext.review.choosing import choose
from taxotext.threads import available_cores
from taxotext.training.data import TrainingData, usable
from taxotext.training.fitting import fit
from taxotext.training.pool import with_pool

_NOT_SETTINGS = {"taxonomy", "learner", "policy", "language", "n_jobs", "keep_unlabelled"}
_NOT_SETTINGS |= {"level_separator", "label_separator", "list_is", "parameters"}
_RANKED = 50  # classes that `predict_proba` scores for each document


class Decisions(NamedTuple):
    labels: Any  # as `predict` gives them
    accepted: np.ndarray  # whether each can go without review, shape (n_documents,)


class HierarchicalClassifier(ClassifierMixin, BaseEstimator):
    """Sorts texts, or rows of a matrix, into a taxonomy.

    `None` means the default of the learner or policy. docs/reference.md lists them all.

    Parameters
    ----------
    taxonomy : Taxonomy or path, optional
        Without one, the labels' paths ("Arts > Music") make it.
    learner : "auto", "svm", "liblinear", "boost", "nb", "adaptive" or "flat"
        Or a linear classifier of scikit-learn, as an object or by its class's full name.
    policy : "siblings", "all", "best-global" or "best-local"
        Which documents are a category's negative examples.
    C, loss, prune, hidden_tree, rounds, variant, tau, below, above
        The learner's parameters.
    k, beta
        The policy's parameters.
    beam : int, optional
        How many paths a search follows. It may be changed after fitting.
    search : "from-data", "threshold" (several labels) or "best" (one)
    weighting : "ltc", "ltc-log2" or None
        A matrix is read as counts, or as it stands with None.
    language : str, optional
        Picks a stemmer and stop words. Without it, words are kept whole, in any script.
    digits : bool
        Whether digits are part of words.
    stop_leaves : bool
        Whether an inner category that has documents of its own can be an answer.
    keep_unlabelled : bool
        Whether a document without a label is a negative for all, or is left out.
    list_is : "path" or "labels", optional
        What a list of names in `y` is. By default the data decide.
    encoder : "auto", "english", "multilingual", "none", a hub name or a folder, optional
        The pretrained encoder of `auto`. By default one is used where validation shows a gain.
    fine_tune : bool, optional
        Whether `auto` tunes its encoder on the documents. It needs the extra `transformers`.
    seed : int, optional
        Of fine-tuning.
    keep_examples : bool, optional
        Whether `auto` stores which training documents have which words, for `explain`.
    spelling : bool, optional
        Whether `auto` repairs misspelt words.
    parts, windows : "auto", "always" or "none", optional
        Whether `auto` uses parts of words, and the later windows of long texts.
    n_jobs : int, optional
        Threads. The default, like -1, is one for each core.
    parameters : dict, optional
        Any parameter by name, such as one of a learner or policy that you have added.

    Attributes
    ----------
    classes_ : the labels that can be predicted, in the order of `predict_proba`'s columns
    taxonomy_ : Taxonomy
    """

    def __init__(
        self,
        taxonomy: Taxonomy | str | os.PathLike[str] | None = None,
        *,
        learner: str | BaseEstimator = "auto",
        policy: str = "siblings",
        C: float | None = None,
        loss: str | None = None,
        prune: float | None = None,
        hidden_tree: bool | None = None,
        rounds: int | None = None,
        variant: str | None = None,
        tau: float | Sequence[float] | str | None = None,
        below: str | None = None,
        above: str | None = None,
        k: int | None = None,
        beta: int | None = None,
        beam: int | None = None,
        search: str = "from-data",
        weighting: str | None = "ltc",
        language: str | None = None,
        digits: bool = True,
        stop_leaves: bool = True,
        keep_unlabelled: bool = False,
        level_separator: str = ">",
        label_separator: str = "|",
        list_is: str | None = None,
        encoder: str | PathLike | None = None,
        fine_tune: bool | None = None,
        seed: int | None = None,
        keep_examples: bool | None = None,
        spelling: bool | None = None,
        parts: str | None = None,
        windows: str | None = None,
        n_jobs: int | None = None,
        parameters: dict[str, Any] | None = None,
    ) -> None:
        self.taxonomy, self.learner, self.policy = taxonomy, learner, policy
        self.C, self.loss, self.prune, self.rounds = C, loss, prune, rounds
        self.variant, self.tau, self.k, self.beta = variant, tau, k, beta
        self.below, self.above = below, above
        self.beam, self.search, self.weighting = beam, search, weighting
        self.language, self.digits, self.keep_unlabelled = language, digits, keep_unlabelled
        self.level_separator, self.label_separator = level_separator, label_separator
        self.list_is, self.hidden_tree, self.stop_leaves = list_is, hidden_tree, stop_leaves
        self.encoder, self.keep_examples = encoder, keep_examples
        self.fine_tune, self.seed = fine_tune, seed
        self.spelling, self.parts, self.windows = spelling, parts, windows
        self.n_jobs, self.parameters = n_jobs, parameters

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, pool: Any = None) -> Self:
        """`X` is texts or a matrix. `y` has a label, a list, or a row of 0s and 1s for each.

        `pool` is texts without labels, which `auto` learns from and forecasts on.
        """
        given = self.get_params(deep=False) | {"weighting": str(self.weighting)}
        values = {k: v for k, v in given.items() if k not in _NOT_SETTINGS and v is not None}
        values |= self.parameters or {}
        recipe = Recipe.resolve(self.learner, self.policy, self.language, values)
        taxonomy = self.taxonomy
        if isinstance(taxonomy, str | os.PathLike):
            taxonomy = Taxonomy.read(taxonomy)
        if not isinstance(taxonomy, library.Taxonomy | None):
            raise InputError(
                "Give a file's path, or use Taxonomy.from_edges or Taxonomy.from_paths."
            )
        documents, width = read_documents(X, isinstance(X, list | tuple) and not X)
        style = LabelStyle(self.level_separator, self.label_separator, bool(self.keep_unlabelled))
        style = replace(style, list_is=self.list_is)
        if matrix := read_indicators(y):
            read = read_columns(matrix, style, "sparse" if sparse.issparse(y) else "dense")
        else:
            read = read_labels(y, style)
        named = hasattr(X, "columns")
        columns = Columns(tuple(map(str, X.columns)) if named else Columns.text, read.columns)
        if taxonomy and read.types.kind == "int" and taxonomy.find(("0",)) is None:
            _refuse_encoded(read.labels)
        paired = _paired(documents, read.labels, empty=self.taxonomy is not None)
        dataset, style = usable(paired.weighted(sample_weight), taxonomy, read.style)
        for note in dataset.notes:
            logging.getLogger("taxotext").info(note)
        data = TrainingData.of(dataset, taxonomy, style, columns)
        if pool is not None:
            if not recipe.ranked:
                raise InputError(f"The learner {recipe.name} cannot use a pool. Leave one out.")
            wanted = pool[list(X.columns)] if named and hasattr(pool, "columns") else pool
            data = with_pool(data, read_documents(wanted, True)[0])
        with progress("Training", total=1, shown=recipe.fine_tunes, lines=True) as advance:
            model = fit(data, recipe, threads=self._threads, progress=advance)
        model = replace(model, types=replace(read.types, n_columns=width, unnamed=not named))
        if matrix:
            model = replace(model, types=with_indicators(model, matrix))
        return self._holding(model)

    def predict(
        self, X: Any, min_confidence: float | None = None, *, only: Any = None, exclude: Any = None
    ) -> Any:
        """Return labels in the form that `fit` was given.

        With `min_confidence`, each is the deepest category that has it, or none. `only` and
        `exclude`, each a label or a list, limit the answers to parts of the taxonomy.
        """
        answers = self._answers(X, None, min_confidence, only, exclude)
        return self._writer.as_given(answers, bool(min_confidence))

    def decide(
        self,
        X: Any,
        precision: float,
        min_confidence: float | None = None,
        *,
        only: Any = None,
        exclude: Any = None,
    ) -> Decisions:
        """Return the labels, and which to accept so that the share `precision` of those is right.

        An accepted label also has `min_confidence`.
        """
        answers = self._answers(X, None, None, only, exclude)
        accepted = self._predictor().accepted(answers, precision, min_confidence)
        return Decisions(self._writer.as_given(answers, False), accepted)

    def choose(self, X: Any, n: int) -> np.ndarray:
        """Return the positions in `X` of up to `n` texts that are most worth labelling."""
        texts = self._documents(X)
        chosen = choose(self._model(), [(texts, range(count(texts)))], n, self._threads)
        return np.array([row for _, row in chosen], np.int64)

    def predict_top_k(
        self,
        X: Any,
        k: int | None = 5,
        min_confidence: float | None = None,
        *,
        only: Any = None,
        exclude: Any = None,
    ) -> list[list[tuple[Any, float]]]:
        """For each document, its `k` best (label, confidence). With None, those of `predict`."""
        answers = self._answers(X, k, min_confidence, only, exclude)
        confidences, bounds = answers.data.tolist(), pairwise(answers.indptr.tolist())
        return [
            list(zip(labels, confidences[first:last], strict=True))
            for labels, (first, last) in zip(self._writer.lists(answers), bounds, strict=True)
        ]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Documents by `classes_`. With one label to a document, each row sums to 1."""
        table, writer = self._chances(X), self._writer
        return writer.indicators.chances(table, writer.places) if writer.indicators else table

    def _chances(self, X: Any) -> np.ndarray:
        model, n_classes = self._model(), len(self._writer.classes)
        answers = self._answers(X, max(_RANKED, self._predictor().scope.beam), None)
        places = answers.row_ids(), self._writer.places[answers.indices]
        table, chances = np.zeros((answers.size, n_classes)), answers.data.astype(np.float64)
        if model.multilabel:
            table[places] = chances
            return table
        firsts = answers.indptr[:-1][np.diff(answers.indptr) > 0]
        chances[firsts] = chances[firsts] * (1 + 1e-6) + 1e-300  # the prediction wins a tie
        if model.rankers:  # what its candidates leave over is shared by the other classes
            left = (1 - np.add.reduceat(chances, firsts)) / np.maximum(
                n_classes - np.diff(answers.indptr), 1
            )
            table += np.clip(left, 0, chances[firsts] * 0.999)[:, None]
        table[places] = chances
        table /= np.maximum(table.sum(axis=1, keepdims=True), 1e-300)
        return table

    def evaluate(self, X: Any, y: Any) -> dict[str, float]:
        """The scores that `taxotext evaluate --json` prints."""
        return scores(self._result(X, y))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of documents whose labels are exactly right."""
        result = self._result(X, y)
        right = (result.truth != result.predicted).sum(axis=1) == 0
        weights = None if sample_weight is None else np.asarray(sample_weight)[result.rows]
        return float(np.average(right, weights=weights))

    def explain(self, text: Any) -> Explanation:
        """Why one text, or one row of a matrix, gets its label. Print it, or read its fields."""
        one = [text] if isinstance(text, str) or np.ndim(text) == 1 else text
        return explain(self._predictor(), self._documents(one))

    def save(self, path: PathLike) -> None:
        save_model(self._model(), path)

    def _holding(self, model: Model) -> Self:
        self.model_, self._writer, self._default = model, LabelWriter(model), Predictor(model)
        self.__dict__.pop("n_features_in_", None)
        if model.types.n_columns is not None:
            self.n_features_in_ = model.types.n_columns
        return self

    @property
    def taxonomy_(self) -> Taxonomy:
        return Taxonomy.copy_of(self._model().taxonomy)

    @property
    def classes_(self) -> np.ndarray:
        self._model()
        return self._writer.columns

    def _model(self) -> Model:
        if "model_" not in self.__dict__:
            raise NotFittedError("This HierarchicalClassifier is not fitted yet. Call fit first.")
        return self.model_

    def _predictor(self, only: Any = None, exclude: Any = None) -> Predictor:
        model = self._model()
        beam = model.beam if self.beam is None else GENERAL["beam"].value_of("beam", self.beam)
        if only is not None or exclude is not None:
            return Predictor(model, only, exclude, beam)
        if (found := self._default).scope.beam != beam:
            found = self._default = Predictor(model, beam=beam)
        return found

    @property
    def _threads(self) -> int:
        if not isinstance(self.n_jobs, Integral | None) or self.n_jobs == 0:
            raise InputError(f"n_jobs is {self.n_jobs!r}. Give 1 or more, or -1 for all cores.")
        jobs = int(self.n_jobs or -1)
        return jobs if jobs > 0 else max(available_cores() + 1 + jobs, 1)

    def _documents(self, X: Any) -> Documents:
        model = self._model()
        reads_text = model.featurizer.analyzer is not None
        documents, width = read_documents(trained_columns(X, model), reads_text)
        if width is not None and model.types.n_columns not in (None, width) and count(documents):
            raise InputError(
                f"X has {width} features, but {type(self).__name__} is expecting "
                f"{model.types.n_columns} features as input."
            )
        return documents

    def _answers(
        self,
        X: Any,
        top_k: int | None,
        min_confidence: float | None,
        only: Any = None,
        exclude: Any = None,
    ) -> Predictions:
        predictor, documents = self._predictor(only, exclude), self._documents(X)
        # Counting the cores reads files, which would double the time for one document.
        threads = self._threads if count(documents) > 1 else 1
        return predictor.predict(documents, top_k, min_confidence, threads)

    def _result(self, X: Any, y: Any) -> EvaluationResult:
        model = self._model()
        # To a model whose labels are 0 and 1, [[0, 1]] is a list of them.
        is_lists = isinstance(y, list | tuple) and model.types.shape == "lists"
        is_lists = is_lists and set(self.classes_) <= {0, 1}
        if is_lists or not (matrix := read_indicators(y, self.classes_.tolist())):
            test = _paired(self._documents(X), read_labels(y, model.style).labels)
            return run_test(self._predictor(), [test], self._threads)
        test = _paired(self._documents(X), matrix.labels(model.style))
        every_row = replace(model.style, keep_unlabelled=True)  # a row of 0s is an answer too
        truth = Truth.of(model.taxonomy, test.labels, every_row, multilabel=True)
        answers, guesses = self._predictor().with_guesses(
            test.documents, max(CUTOFFS), threads=self._threads
        )
        return EvaluationResult.of(truth, answers, guesses, model.documents_under)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.string = True
        learner = LEARNERS.get(str(self.learner))
        tags.input_tags.positive_only = bool(learner and learner.needs_counts)
        tags.classifier_tags.poor_score = True  # on the checks' blobs, which are not like text
        return tags


def _refuse_encoded(labels: list[Any]) -> None:
    if (("0",),) in labels:
        raise InputError(
            "The labels are numbers from 0, which the taxonomy lacks. VotingClassifier, and "
            "cross_val_predict with predict_proba, put such numbers in the place of labels, so no "
            "taxonomy can be used there. Call fit and predict_proba on each fold yourself."
        )


def _paired(documents: Documents, labels: list[Any], empty: bool = False) -> Dataset:
    if count(documents) != len(labels) or not (labels or empty):
        raise InputError(
            f"There are {count(documents):,} documents and {len(labels):,} labels. "
            "Give at least one document, and a label or a list of labels for each."
        )
    return Dataset(documents, labels)


def load(path: PathLike) -> HierarchicalClassifier:
    """A model that `save`, `taxotext train` or the workflow wrote."""
    model = load_model(path)
    style, classifier = model.style, HierarchicalClassifier()
    known = classifier.get_params()
    classifier.set_params(
        **{name: value for name, value in model.settings_again.items() if name in known}
    )
    classifier.set_params(
        taxonomy=Taxonomy.copy_of(model.taxonomy) if style.given_taxonomy else None,
        weighting=model.featurizer.weighting,
        keep_unlabelled=style.keep_unlabelled,
        level_separator=style.level_separator,
        label_separator=style.label_separator,
        list_is=style.list_is,
        parameters={k: v for k, v in model.settings.items() if k not in known} or None,
    )
    if model.multilabel and model.types.shape == "file":
        model = replace(model, types=replace(model.types, shape="lists"))
    return classifier._holding(model)
