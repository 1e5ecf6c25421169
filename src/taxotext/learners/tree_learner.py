"""The TreeLearner scheme (Fagni and Sebastiani, figure 1), with families as the unit of work.

Once the negatives are chosen, families are independent. A costly one is cut into runs of
children, so that the root does not hold the other threads up. No cut changes a weight.
"""

import heapq
import threading
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from taxotext._kernels.csr import CSR
from taxotext.clock import thread_seconds
from taxotext.errors import ConvergenceWarning, InputError
from taxotext.features.vectors import Vectors
from taxotext.learners.family import Family, Fitted
from taxotext.learners.protocol import Learner, check_weights
from taxotext.limits import MAX_CHILDREN
from taxotext.linear.weights import HINGE, LOGISTIC, NEVER, FamilyWeights
from taxotext.memory import WORTH_RELEASING, release_memory
from taxotext.policies.negatives import Negatives
from taxotext.task import Task
from taxotext.threads import share_out

Progress = Callable[[float], None]  # told the share of the work that has just been finished

_RUNS_A_THREAD = 8
# In terms read for one pass over the documents.
_LIGHT_RUN, _LEAST_RUN, _MOST_RUN = 4_000, 200_000, 200_000_000
# The score of a child that has no negatives, and so accepts whatever reaches it.
_SURE = {HINGE: 1.0, LOGISTIC: 30.0}


class Trained(NamedTuple):
    families: dict[int, FamilyWeights]
    seconds: np.ndarray  # CPU time, by parent


class _Run(NamedTuple):
    parent: int
    first: int
    last: int
    cost: float


def family_costs(
    task: Task, lengths: np.ndarray, negatives: Negatives, learner: Learner
) -> np.ndarray:
    """Return about how many terms one pass over each parent's family reads, shape (n_nodes,)."""
    tree, batch = task.tree, getattr(learner, "BATCH", 1)

    def terms(lists: CSR) -> np.ndarray:
        return lists.to_scipy(task.n_documents) @ (lengths + 1.0)

    pooled = terms(negatives.pools)[negatives.pool] * -(-np.diff(tree.family_starts) // batch)
    listed = terms(negatives.extras) + terms(task.positives) / batch
    return pooled + np.bincount(tree.primary_parent[1:], listed[1:], tree.size)


def balanced_shards(costs: np.ndarray, parents: np.ndarray, count: int) -> list[np.ndarray]:
    """Deal the parents out, the costliest first, each to the shard that has least so far."""
    loads, shard_of = [(0.0, shard) for shard in range(count)], np.zeros(len(parents), np.int64)
    for at in np.argsort(-costs[parents], kind="stable"):
        load, shard_of[at] = loads[0]
        heapq.heapreplace(loads, (load + costs[parents[at]], loads[0][1]))
    return [parents[shard_of == shard] for shard in range(count)]


def train_families(
    task: Task,
    vectors: Vectors,
    negatives: Negatives,
    learner: Learner,
    parameters: Mapping[str, Any],
    threads: int,
    parents: np.ndarray | None = None,
    progress: Progress | None = None,
) -> Trained:
    """Return the weights of the families of `parents`, or of all, and the time that each took."""
    check_weights(learner, task)
    tree, batch = task.tree, getattr(learner, "BATCH", 1)
    if (widths := np.diff(tree.family_starts)).max() > MAX_CHILDREN:
        name = task.taxonomy.names[task.category[widths.argmax()]] or "The root"
        raise InputError(
            f"{name} has {widths.max():,} children, and this learner's limit is {MAX_CHILDREN:,}. "
            "Train with auto, or group them under another level."
        )
    costs = family_costs(task, np.diff(vectors.indptr), negatives, learner)
    unseen, unopposed = task.counts == 0, negatives.counts(task) == 0
    parents = tree.families if parents is None else parents
    parents = parents[~unseen[parents]]  # a large taxonomy may be mostly without documents
    runs = _runs(parents, costs, widths, batch, threads)
    trivial = np.bincount(tree.primary_parent[1:], (unseen | unopposed)[1:], tree.size) > 0

    trained, share = Trained({}, np.zeros(tree.size)), 1 / max(costs[parents].sum(), 1)
    expected, lock = Counter(run.parent for run in runs), threading.Lock()
    finished: dict[int, dict[int, Fitted]] = defaultdict(dict)
    unconverged = set()

    def fit(run: _Run) -> None:
        began, parent = thread_seconds(), run.parent
        family = Family.gather(task, vectors, negatives, parent, run.first, run.last)
        fitted = learner.fit(family, **parameters)
        with lock:
            finished[parent][run.first] = fitted
            parts = finished.pop(parent) if len(finished[parent]) == expected[parent] else None
        if parts:  # this was the family's last run, and all of its runs have the same features
            packed = _pack([parts[first] for first in sorted(parts)], family.features)
            if trivial[parent]:
                children, bias = tree.family(parent), packed.terms[:, 1]
                bias[unopposed[children]] = _SURE.get(packed.scoring.link, 0)
                bias[unseen[children]] = NEVER
            trained.families[parent] = packed
        if not fitted.converged:
            unconverged.add(parent)
        with lock:
            trained.seconds[parent] += thread_seconds() - began
        if progress:
            progress(run.cost * share)

    if vectors.features.nbytes > WORTH_RELEASING:
        release_memory()
    light = [run for run in runs if run.cost < _LIGHT_RUN]
    share_out(fit, [run for run in runs if run.cost >= _LIGHT_RUN], light, threads)
    if unconverged:
        warnings.warn(
            f"The SVM did not converge for {len(unconverged):,} of {len(parents):,} families. "
            "Lower C, use the squared hinge, or scale the vectors to unit length.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return trained


def _runs(
    parents: np.ndarray, costs: np.ndarray, widths: np.ndarray, batch: int, threads: int
) -> list[_Run]:
    wanted = np.clip(costs[parents].sum() / (threads * _RUNS_A_THREAD), _LEAST_RUN, _MOST_RUN)
    runs = []
    for parent in parents[np.argsort(-costs[parents], kind="stable")].tolist():
        cost, width = float(costs[parent]), int(widths[parent])
        step = (
            batch * max(int(width / batch * wanted / max(cost, 1)), 1) if cost > wanted else width
        )
        for first in range(0, width, step):
            last = min(first + step, width)
            runs.append(_Run(parent, first, last, cost * (last - first) / width))
    return runs


def _pack(parts: list[Fitted], features: np.ndarray) -> FamilyWeights:
    per_word = [part.length_weight for part in parts if part.length_weight is not None]
    return FamilyWeights.pack(
        parts[0].scoring,
        CSR.stack([part.weights for part in parts]),
        features,
        np.concatenate([part.bias for part in parts]),
        np.concatenate(per_word) if per_word else 0.0,
        parts[0].rounded,
    )
