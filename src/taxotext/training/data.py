"""What every front hands to `fit`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from taxotext._kernels.csr import CSR
from taxotext.dataset import Dataset, Documents, take
from taxotext.errors import InputError
from taxotext.features.duplicates import equal_rows, near_duplicate_groups
from taxotext.model.conventions import Columns, LabelStyle
from taxotext.recipes import Recipe
from taxotext.sample_weight import relative
from taxotext.task import Role, Task
from taxotext.taxonomy import Taxonomy
from taxotext.taxonomy.guesses import refuse_joined, settle_lists
from taxotext.taxonomy.labels import NONE, SKIP
from taxotext.training.matching import matched_style


@dataclass(frozen=True)
class TrainingData:
    """Each array has a row for each document. The labelled ones come first."""

    documents: Documents
    taxonomy: Taxonomy
    labels: sparse.csr_array  # the most specific ones, shape (n_documents, n_categories)
    roles: np.ndarray
    weights: np.ndarray | None  # None means 1 for each
    where: Callable[[int], str]  # where a document came from, such as "train.csv, row 12"
    style: LabelStyle
    columns: Columns
    skipped: list[str] = field(default_factory=list)  # texts that a reviewer could not tell
    forecast: list[str] = field(default_factory=list)  # rows of the pool that are not learned from
    stands_for: np.ndarray | None = None  # by example: the rows like it that a review passed over

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        taxonomy: Taxonomy | None = None,
        style: LabelStyle | None = None,
        columns: Columns | None = None,
    ) -> TrainingData:
        """Return the `usable` rows, placed in `taxonomy` or else in the tree of their own paths."""
        dataset, style = usable(dataset, taxonomy, style or LabelStyle())
        skipped: Documents = []
        nowhere = np.zeros(len(dataset), bool)
        if reserved := {path for row in set(dataset.labels) for path in row} & {NONE, SKIP}:
            is_skipped = np.array([SKIP in row for row in dataset.labels])
            skipped = dataset.take(np.flatnonzero(is_skipped)).documents
            dataset = dataset.take(np.flatnonzero(~is_skipped))
            nowhere = np.array([row == (NONE,) for row in dataset.labels], bool)
            rest = [tuple(path for path in row if path not in reserved) for row in dataset.labels]
            dataset = replace(dataset, labels=rest)
        if taxonomy is None:
            refuse_joined(dataset.labels, style.syntax, dataset.where)
            style = replace(style, given_taxonomy=False, bare_names=False)
            taxonomy = Taxonomy.from_paths(path for row in dataset.labels for path in row)
        else:
            style = matched_style(style, dataset.labels, taxonomy)
        labels = taxonomy.encode(dataset.labels, dataset.where, by_name=style.given_taxonomy)
        if nowhere.any():
            labels = sparse.hstack([sparse.csr_array(nowhere[:, None]), labels[:, 1:]], "csr")
        return cls(
            dataset.documents,
            taxonomy,
            labels,
            np.full(len(dataset), Role.LABELLED, np.int8),
            dataset.weights,
            dataset.where,
            style,
            columns or Columns(),
            skipped if isinstance(skipped, list) else [],
        )

    def take(self, rows: np.ndarray) -> TrainingData:
        return replace(
            self,
            documents=take(self.documents, rows),
            labels=self.labels[rows],
            roles=self.roles[rows],
            weights=None if self.weights is None else self.weights[rows],
            where=lambda row: self.where(int(rows[row])),
            stands_for=None
            if self.stands_for is None
            else self.stands_for[rows[rows < len(self.stands_for)]],
        )

    @property
    def n_examples(self) -> int:
        return int(np.count_nonzero(self.roles == Role.LABELLED))

    def examples(self) -> TrainingData:
        """Return the labelled rows alone."""
        return self.take(np.arange(size)) if (size := self.n_examples) < len(self.roles) else self

    def with_rows(self, texts: list[str], role: Role, labels: sparse.csr_array) -> TrainingData:
        """Return the data with more texts at its end, each of weight 1."""
        assert isinstance(self.documents, list)
        weights = self.weights
        return replace(
            self,
            documents=self.documents + texts,
            labels=sparse.vstack([self.labels, labels], format="csr"),
            roles=np.append(self.roles, np.full(len(texts), role, np.int8)),
            weights=None if weights is None else np.append(weights, np.ones(len(texts))),
        )

    def groups(self, threads: int) -> np.ndarray:
        """Return a number for each example, shared by duplicates and near-duplicates."""
        data = self.examples()
        classes = equal_rows(CSR.from_scipy(data.labels.sorted_indices()))
        return near_duplicate_groups(data.documents, classes, threads)

    def rows_for(self, recipe: Recipe) -> tuple[Documents, Task]:
        """Return the documents that the recipe learns from, and their task."""
        # Only a ranker has the confidences to label a pool by.
        data, size = self if recipe.ranked else self.examples(), self.n_examples
        # Its settings and its prior suit rows that weigh about 1.
        if recipe.ranked and data.weights is not None:
            scaled = relative(data.weights[:size])
            weights = None if scaled is None else np.append(scaled, data.weights[size:])
            data = replace(data, weights=weights)
        if recipe.category_texts:
            data = data._with_category_texts()
        if (data.roles == Role.UNLABELLED).all():
            raise InputError(
                "With no documents, training needs the learner auto and a taxonomy whose "
                "categories are named in words. Give labelled data, or such a taxonomy."
            )
        options = recipe.values["stop_leaves"], recipe.flat, recipe.values["search"]
        task = Task.build(data.taxonomy, data.labels, *options, data.roles)
        return data.documents, replace(task, sample_weight=data.weights, to_come=data.forecast)

    def _with_category_texts(self) -> TrainingData:
        """Return the data with a row for each leaf that is named in words, not only by a code."""
        if not isinstance(self.documents, list):
            return self
        taxonomy = self.taxonomy
        texts = {leaf: taxonomy.text(leaf) for leaf in np.flatnonzero(taxonomy.is_leaf).tolist()}
        texts = {leaf: text for leaf, text in texts.items() if any(map(str.isalpha, text))}
        own = sparse.eye_array(taxonomy.size, dtype=bool, format="csr")[list(texts)]
        return self.with_rows(list(texts.values()), Role.CATEGORY_TEXT, own)


def usable(
    dataset: Dataset, taxonomy: Taxonomy | None, style: LabelStyle
) -> tuple[Dataset, LabelStyle]:
    """Return the rows to train on, and the style with what their lists of names turned out to be.

    Rows of weight 0 are left out. So are those with no label, unless the style keeps them.
    """
    dataset = dataset.without_weightless()
    labels, syntax, notes = settle_lists(dataset.labels, style.syntax, taxonomy, dataset.where)
    dataset = replace(dataset, labels=labels, notes=(*dataset.notes, *notes))
    if len(dataset) and not any(dataset.labels):
        raise InputError(f"{dataset.where(0)} has no label, nor has any other. Check the labels.")
    kept = dataset if style.keep_unlabelled else dataset.labelled()
    return kept, replace(style, list_is=syntax.list_is)
