"""The papers' equations written plainly, as oracles. Nothing here is shared with the library."""

import math

import numpy as np


def ltc(counts, training, log=np.log):
    """Equations 10 to 12 of Fagni and Sebastiani, on dense documents by terms."""
    frequency = (training > 0).sum(axis=0)
    idf = np.log(len(training) / np.maximum(frequency, 1)).clip(1e-3) * (frequency > 0)
    weights = np.where(counts > 0, 1 + log(np.maximum(counts, 1)), 0) * idf
    return weights / np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-30)


class Graph:
    """A tree or DAG with labelled documents, in sets."""

    def __init__(self, task):
        self.edges = list(zip(task.tree.parent.tolist(), task.tree.child.tolist(), strict=True))
        self.labels = [set(np.flatnonzero(row)) for row in task.labels.toarray()]
        self.everything = set(range(len(self.labels)))

    def children(self, node):
        return [child for parent, child in self.edges if parent == node]

    def parents(self, node):
        return [parent for parent, child in self.edges if child == node]

    def positives(self, node):
        own = {document for document, labels in enumerate(self.labels) if node in labels}
        return own.union(*map(self.positives, self.children(node)))

    def all(self, node):
        return self.everything - self.positives(node)

    def siblings(self, node):
        others = [child for parent in self.parents(node) for child in self.children(parent)]
        return set().union(*map(self.positives, others)) - self.positives(node)

    def global_scores(self, node, vectors):
        centroid = vectors[sorted(self.positives(node))].mean(axis=0)
        return vectors @ centroid / max(np.linalg.norm(centroid), 1e-30)

    def local_scores(self, node, vectors, k):
        cosines = vectors @ vectors[sorted(self.positives(node))].T
        return np.sort(cosines, axis=1)[:, -k:].sum(axis=1)


def boosting_round(present, signs, weights):
    """Every term's Z, and its outputs where it is present and absent."""
    p1, n1 = (present.T @ (weights * (signs == sign)) for sign in (1, -1))
    p0, n0 = (np.abs(weights[signs == sign].sum() - held) for sign, held in ((1, p1), (-1, n1)))
    smoothing = 1 / len(signs)
    outputs = (0.5 * np.log((p + smoothing) / (n + smoothing)) for p, n in ((p1, n1), (p0, n0)))
    return np.sqrt(p1 * n1) + np.sqrt(p0 * n0), *outputs


def reweighted(weights, signs, outputs):
    weights = weights * np.exp(-signs * outputs)
    return weights / weights.sum()


def svm_objective(weights, bias, vectors, signs, C, power):
    slack = np.maximum(1 - signs * (vectors @ weights + bias), 0)
    return (weights @ weights + bias**2) / 2 + C * np.sum(slack**power)


def accepted_leaves(graph, scores, node=0):
    """Top-down by threshold. `scores` is by node."""
    if not graph.children(node):
        return {node}
    below = (child for child in graph.children(node) if scores[child] > 0)
    return set().union(*(accepted_leaves(graph, scores, child) for child in below))


def greedy_leaf(graph, scores):
    node = 0
    while children := graph.children(node):
        node = max(children, key=lambda child: (scores[child], -child))
    return node


def best_path(graph, scores, node=0):
    """The highest sum of -max(0, 1 - margin)^3 from `node` down to a leaf."""
    paths = (
        best_path(graph, scores, child) - max(0, 1 - scores[child]) ** 3
        for child in graph.children(node)
        if scores[child] > -math.inf
    )
    return max(paths, default=0)
