"""Small seeded corpora for the tests."""

import csv
from typing import NamedTuple

import numpy as np
from scipy import sparse

from taxotext._kernels.csr import CSR
from taxotext.dataset import Dataset
from taxotext.features.vectors import COUNTS, WEIGHTED, Vectors
from taxotext.linear.pairs import score_pairs
from taxotext.recipes import Recipe
from taxotext.task import Task
from taxotext.taxonomy import Taxonomy
from taxotext.training import preparation
from taxotext.training.data import TrainingData
from taxotext.training.fitting import fit

TOPICS = {
    "Arts > Music": "guitar melody concert album singer drums chorus piano",
    "Arts > Film": "camera director scene actor cinema script screen premiere",
    "Science > Physics": "quantum particle energy gravity photon laser mass orbit",
    "Science > Biology": "cell gene protein species enzyme tissue virus organism",
    "Sport > Tennis": "racket serve volley court deuce baseline umpire tiebreak",
    "Sport > Football": "goal striker penalty keeper offside midfield league corner",
}
FILLER = "the a of new about with today report people great very this that some".split()  # noqa: SIM905


def texts(count=120, seed=0, topics=TOPICS, noise=0.15):
    random, labels = np.random.default_rng(seed), [*topics] * (count // len(topics))
    everything = " ".join(topics.values()).split()

    def text(label):
        own = [
            random.choice(everything if random.random() < noise else topics[label].split())
            for _ in range(4)
        ]
        return " ".join(random.permutation([*own, *random.choice(FILLER, 4)]))

    return [text(label) for label in labels], labels


def write_csv(path, count=120, seed=0, topics=TOPICS):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = zip(range(1, count + 1), *texts(count, seed, topics), strict=False)
        csv.writer(file).writerows([("id", "text", "label"), *rows])
    return path


def trained(dataset, recipe, taxonomy=None, threads=1):
    return fit(TrainingData.of(dataset, taxonomy), recipe, threads=threads)


def build_task(dataset, taxonomy):
    return TrainingData.of(dataset, taxonomy).rows_for(Recipe.resolve("svm"))[1]


class Problem(NamedTuple):
    dataset: Dataset
    taxonomy: Taxonomy
    task: Task
    vectors: Vectors

    def dense(self, view=WEIGHTED):
        return self.vectors.rows(view).to_scipy(self.vectors.width).toarray().astype(float)

    @property
    def counts(self):
        return self.dense(COUNTS)

    def train(self, learner, policy="siblings", threads=1, **given):
        settings = Recipe.resolve(learner, policy, None, given)
        return trained(self.dataset, settings, self.taxonomy, threads=threads)

    def scores(self, model):
        """Documents by nodes."""
        size, width = self.vectors.size, model.tree.size
        documents, nodes = np.divmod(np.arange(size * (width - 1)), width - 1)
        found = score_pairs(model.tree, model.weights, self.vectors, documents, nodes + 1)[0]
        return np.column_stack([np.zeros(size), found.reshape(size, -1)])


def problem(seed, dag=False, multilabel=False, documents=60, categories=12, inner_labels=False):
    """A random graph, with counts that depend on the labels. Some categories may stay empty."""
    random = np.random.default_rng(seed)
    edges = [(random.integers(max(node // 2, 1)), node) for node in range(1, categories + 1)]
    edges += [(random.integers(1, node), node) for node in range(4, categories + 1, 3) if dag]
    taxonomy = Taxonomy.from_edges(edges)
    answers = np.arange(1, taxonomy.size) if inner_labels else np.flatnonzero(taxonomy.is_leaf)
    rates, labels, counts = random.gamma(0.3, 1.5, (taxonomy.size, 40)), [], []
    for _ in range(documents):
        own = random.choice(answers, random.integers(1, 3) if multilabel else 1)
        labels.append(tuple((taxonomy.names[node],) for node in own))
        counts.append(random.poisson(rates[own].mean(axis=0) + 0.1))
    dataset = Dataset(CSR.from_matrix(sparse.csr_array(np.array(counts))), labels)
    vectors = preparation.fit_features(dataset.documents, Recipe.resolve("svm"), 1)[1]
    return Problem(dataset, taxonomy, build_task(dataset, taxonomy), vectors)
