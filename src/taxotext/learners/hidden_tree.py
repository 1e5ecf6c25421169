"""A hidden tree under each wide family, by balanced 2-means on the children's centroids.

Every child of a family is trained on all its documents, so a wide one costs documents times
children. Grouping them, as Parabel does (Prabhu et al. 2018), makes that a logarithm.
"""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from scipy import sparse

from taxotext._kernels.compilation import kernel
from taxotext._kernels.csr import CSR
from taxotext._kernels.sums import centroid_rows, unit_rows
from taxotext.features.vectors import WEIGHTED, Vectors
from taxotext.task import Task
from taxotext.taxonomy import Hierarchy
from taxotext.threads import spans, thread_map

WIDE = 256  # children, up to which a family stays as it is
_AFFORDABLE = 20_000_000  # documents times children, which take about a second as they are
# At most 64 children a group, and 128 groups a node. Each level costs accuracy, so they are wide.
_GROUP, _SPLITS_A_LEVEL = 64, 7
_ITERATIONS, _INERTIA = 8, 0.4
_LEAST_VALUE = 0.04  # of a unit centroid's entries. The many below it hardly move a cosine


def with_hidden_tree(task: Task, vectors: Vectors, n_documents: int, threads: int) -> Task:
    """Return `task` with hidden nodes between each wide parent and its children.

    They are numbered after the task's own nodes, which keep their numbers. `n_documents` is the
    whole training set's, so that a fold and the final model agree on which families are wide.
    """
    tree = task.tree
    widths = np.diff(tree.family_starts)
    costly = widths * np.maximum(widths, n_documents) > _AFFORDABLE
    wide = np.flatnonzero((widths > WIDE) & costly).tolist()
    if not wide:
        return task
    above, category = tree.primary_parent.copy(), task.category
    for parent in wide:
        children = tree.family(parent)
        splits = int(np.ceil(np.log2(len(children) / _GROUP)))
        members, rows = task.positives.take(children), vectors.rows(WEIGHTED)
        centroids = unit_rows(centroid_rows(members, rows, vectors.width, _LEAST_VALUE, threads))
        groups = balanced_clusters(centroids, splits, threads)
        level = np.array([parent])
        for depth in np.linspace(0, splits, -(-splits // _SPLITS_A_LEVEL) + 1)[1:].round():
            nodes = len(above) + np.arange(1 << int(depth))
            above = np.append(above, np.repeat(level, len(nodes) // len(level)))
            level = nodes
        above[children] = level[groups]
        category = np.append(category, np.full(len(above) - len(category), category[parent]))
    is_primary = tree.parent == tree.primary_parent[tree.child]
    parents = np.append(np.where(is_primary, above[tree.child], tree.parent), above[tree.size :])
    deeper = Hierarchy(parents, np.append(tree.child, np.arange(tree.size, len(above))), len(above))
    labels = task.labels
    labels = sparse.csr_array(
        (labels.data, labels.indices, labels.indptr), shape=(task.n_documents, deeper.size)
    )
    return replace(task, tree=deeper, category=category, labels=labels)


def balanced_clusters(rows: CSR, splits: int, threads: int) -> np.ndarray:
    """Return each unit row's cluster, shape (n_rows,), after halving them all `splits` times.

    The clusters 2i and 2i + 1 are the halves of one, and so on upwards.
    """
    order, width = np.random.default_rng(0).permutation(rows.size), rows.indices.max(initial=0) + 1

    def halve(bounds: np.ndarray, span: tuple[int, int]) -> None:
        direction = np.zeros(width, np.float32)
        for first, last in pairwise(bounds[span[0] : span[1] + 1].tolist()):
            part = order[first:last]
            sides = np.zeros(len(part), np.float32)
            sides[0], sides[-1] = 1, -1
            lower = (first + last) // 2 - first
            for _ in range(_ITERATIONS):
                ranks = np.argsort(-_side_similarities(rows, part, sides, direction), kind="stable")
                # Part of the old side stays, or rows that attract each other would swap for ever.
                part[:], sides = part[ranks], _INERTIA * sides[ranks]
                sides[:lower] += 1 - _INERTIA
                sides[lower:] -= 1 - _INERTIA

    bounds = np.array([0, rows.size])
    for _ in range(splits):
        list(thread_map(partial(halve, bounds), spans(len(bounds) - 1, threads, 1, 4096), threads))
        bounds = np.union1d(bounds, (bounds[:-1] + bounds[1:]) // 2)
    clusters = np.empty(rows.size, np.int64)
    clusters[order] = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    return clusters


@kernel
def _side_similarities(
    rows: CSR, part: np.ndarray, sides: np.ndarray, direction: np.ndarray
) -> np.ndarray:
    """Return each row's product with the sum of the other rows times their `sides`.

    `direction` is zeroed scratch space. Counting a row itself would hold it where it is.
    """
    indptr, indices, data = rows
    similarities = np.empty(len(part), np.float32)
    for place, row in enumerate(part):
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            direction[np.uint32(indices[entry])] += sides[place] * data[entry]
    for place, row in enumerate(part):
        total = -sides[place]
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            total += direction[np.uint32(indices[entry])] * data[entry]
        similarities[place] = total
    for row in part:
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            direction[np.uint32(indices[entry])] = 0
    return similarities
