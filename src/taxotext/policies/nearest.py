"""What the two distance policies share: keeping each category's beta most similar outsiders.

Documents are scored a block at a time and pass through one heap for each category, so memory
follows the number of negatives chosen, and not documents times categories.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from taxotext._kernels.compilation import kernel
from taxotext._kernels.csr import CSR, offsets
from taxotext.features.vectors import Vectors
from taxotext.policies import siblings
from taxotext.policies.negatives import Negatives
from taxotext.task import Task
from taxotext.taxonomy import ROOT
from taxotext.threads import spans, thread_map

_BLOCK_SCORES = 1 << 22
_LAST = 2**31 - 1


def most_similar(
    task: Task,
    vectors: Vectors,
    similarity: Callable[[int, int], np.ndarray],
    beta: int | None,
    threads: int,
    measures: int = 1,
) -> list[Negatives]:
    """Return each node's `beta` most similar non-positives: one `Negatives` for each measure.

    `similarity(first, last)` returns float32 scores of those documents, shape (measures, n_nodes,
    last - first). Without `beta`, a node gets as many negatives as Siblings would give it.
    """
    n_positives, size = np.diff(task.positives.indptr), task.tree.size
    wanted = siblings.select(task, vectors, threads).counts(task) if beta is None else beta
    # That is every outsider for the root's children, which then share one pool and need no heap.
    pooled = (task.tree.primary_parent == ROOT) & (beta is None)
    only_root = sparse.csr_array(([True], ([ROOT], [ROOT])), shape=(size, size))
    pools = only_root @ task.membership if beta is None else None
    wanted = np.minimum(wanted, task.n_documents - n_positives)
    indptr = offsets(wanted * ((n_positives > 0) & ~pooled))
    heaps = np.full((measures, indptr[-1]), np.iinfo(np.int64).min)
    blocks = spans(task.n_documents, threads, 1, min(512, _BLOCK_SCORES // (size * measures) + 1))
    scored = thread_map(lambda block: similarity(*block), blocks, threads, ahead=threads + 1)
    for (first, _), scores in zip(blocks, scored, strict=True):
        for heap, bits in zip(heaps, scores.view(np.int32), strict=True):
            _offer(indptr, task.positives, first, heap, bits)
    data, shape = np.ones(indptr[-1], bool), (size, task.n_documents)
    chosen = (sparse.csr_array((data, _LAST - (heap & _LAST), indptr), shape) for heap in heaps)
    return [Negatives.of(task, pools, extras.sorted_indices()) for extras in chosen]


@kernel
def _offer(
    heap_starts: np.ndarray, positives: CSR, first: int, heaps: np.ndarray, bits: np.ndarray
) -> None:
    """Push a block's non-positives onto each node's min-heap. `bits` is the scores as int32."""
    for node in range(len(heap_starts) - 1):
        heap = heaps[heap_starts[node] : heap_starts[node + 1]]
        if len(heap) == 0:
            continue
        own = positives.indices[positives.indptr[node] : positives.indptr[node + 1]]
        next_own = np.searchsorted(own, first)
        for place in range(bits.shape[1]):
            if next_own < len(own) and own[next_own] == first + place:
                next_own += 1
                continue
            # One integer that orders by similarity, and then puts earlier documents first.
            score = np.int64(bits[node, place])
            key = (score if score >= 0 else score ^ _LAST) << 32 | _LAST - first - place
            if key < heap[0]:
                continue
            at = 0
            while 2 * at + 1 < len(heap):
                child = 2 * at + 1
                child += child + 1 < len(heap) and heap[child + 1] < heap[child]
                if heap[child] >= key:
                    break
                heap[at] = heap[child]
                at = child
            heap[at] = key
