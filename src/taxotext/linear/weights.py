"""The one layout of every learner's scores.

A family's weights form a matrix of features by children. A weight's *key* is its place there,
`feature << shift | child`. Keys are sorted and cut into blocks that share all but their low 16
bits, so a weight costs those two bytes and its value: one byte, or four where it must be exact.
"""

from typing import NamedTuple

import numpy as np

from taxotext._kernels.compilation import kernel
from taxotext._kernels.csr import CSR, check_finite, check_range, check_starts, offsets
from taxotext.array_file import Stored
from taxotext.errors import InputError
from taxotext.features.vectors import WEIGHTED, Vectors
from taxotext.limits import MAX_CHILDREN
from taxotext.memory import WORTH_RELEASING, release_memory
from taxotext.taxonomy import Hierarchy

# Links: how a score becomes a confidence. `scoring.py` has the formulas.
HINGE, LOGISTIC, SOFTMAX = range(3)
# What counts towards a document's length: nothing, every term, the terms that the family has
# weights for, or those that a child has none for.
NO_LENGTH, ALL_FEATURES, OWN_FEATURES, UNSEEN_FEATURES = range(4)
NEVER = -np.inf  # the bias of a category that had no training document


class Scoring(NamedTuple):
    view: int
    link: int
    length: int = NO_LENGTH
    choice: int = 0  # which of its two learners `adaptive` chose


class FamilyWeights(NamedTuple):
    scoring: Scoring
    block_ids: np.ndarray
    block_sizes: np.ndarray
    keys: np.ndarray
    values: np.ndarray
    terms: np.ndarray  # for each child: the scale of its values, its bias, its length weight

    @classmethod
    def pack(
        cls,
        scoring: Scoring,
        weights: CSR,
        features: np.ndarray,
        bias: np.ndarray | float = 0.0,
        length_weight: np.ndarray | float = 0.0,
        rounded: bool = False,
    ) -> FamilyWeights:
        """Pack `weights`, shape (n_children, len(features)). `features` must be ascending."""
        terms = np.empty((weights.size, 3), np.float32)
        terms[:, 1], terms[:, 2] = bias, length_weight
        shift = (weights.size - 1).bit_length()
        ids, sizes, keys, values = _pack(weights, features, shift, rounded, terms)
        return cls(scoring, ids, sizes, keys, values.astype(np.int8) if rounded else values, terms)


class Weights(NamedTuple):
    family_blocks: np.ndarray  # where each parent's blocks start
    block_ids: np.ndarray  # key >> 16
    block_starts: np.ndarray
    keys: np.ndarray  # their low 16 bits
    rounded: np.ndarray  # the values of the families that have int8 ones
    exact: np.ndarray  # and float32 ones
    is_exact: np.ndarray  # by parent
    value_starts: np.ndarray  # by parent, in the one or the other
    terms: np.ndarray  # nodes by 3
    scoring: np.ndarray  # parents by 4

    @classmethod
    def assemble(cls, tree: Hierarchy, families: dict[int, FamilyWeights]) -> Weights:
        """Join packed families, keyed by parent. A missing one is never predicted.

        `families` is emptied on the way, so that the weights are not held twice.
        """
        terms, scoring = np.zeros((tree.size, 3), np.float32), np.zeros((tree.size, 4), np.int8)
        terms[:, 1], scoring[:, 0] = NEVER, WEIGHTED
        blocks, sizes = np.zeros((2, tree.size), np.int64)
        is_exact, parents = np.zeros(tree.size, bool), sorted(families)
        for parent, family in families.items():
            terms[tree.family(parent)], scoring[parent] = family.terms, family.scoring
            blocks[parent], sizes[parent] = len(family.block_ids), len(family.keys)
            is_exact[parent] = family.values.dtype == np.float32
        parts = [(np.zeros(0, np.int32), np.zeros(0, np.int64))]
        parts += [(families[parent].block_ids, families[parent].block_sizes) for parent in parents]
        block_ids, block_sizes = map(np.concatenate, zip(*parts, strict=True))

        starts, value_starts, freed = offsets(sizes), _value_starts(sizes, is_exact), 0
        keys, exact = np.empty(starts[-1], np.uint16), np.empty(sizes @ is_exact, np.float32)
        rounded = np.empty(len(keys) - len(exact), np.int8)
        for parent in parents:
            family, values = families.pop(parent), exact if is_exact[parent] else rounded
            keys[starts[parent] : starts[parent + 1]] = family.keys
            values[value_starts[parent] :][: len(family.values)] = family.values
            if (freed := freed + family.keys.nbytes + family.values.nbytes) > WORTH_RELEASING:
                release_memory()
                freed = 0
        packed = block_ids, offsets(block_sizes), keys, rounded, exact
        return cls(offsets(blocks), *packed, is_exact, value_starts, terms, scoring)

    @property
    def trained(self) -> np.ndarray:
        """Whether each node had a training document, shape (n_nodes,)."""
        return self.terms[:, 1] != NEVER

    def family(self, tree: Hierarchy, parent: int) -> FamilyWeights:
        first, last = self.family_blocks[parent : parent + 2]
        block_starts = self.block_starts[first : last + 1]
        values = self.exact if self.is_exact[parent] else self.rounded
        return FamilyWeights(
            Scoring(*self.scoring[parent].tolist()),
            self.block_ids[first:last],
            np.diff(block_starts),
            self.keys[block_starts[0] : block_starts[-1]],
            values[self.value_starts[parent] :][: block_starts[-1] - block_starts[0]],
            self.terms[tree.family(parent)],
        )

    def contributions(self, tree: Hierarchy, node: int, vector: Vectors) -> np.ndarray:
        """Return what each entry of one document adds to `node`'s score, shape (nnz,)."""
        family = self.family(tree, tree.primary_parent[node])
        shift, (scale, _, per_word) = (len(family.terms) - 1).bit_length(), self.terms[node]
        keys = np.repeat(family.block_ids.astype(np.int64) << 16, family.block_sizes) | family.keys
        own = keys & ((1 << shift) - 1) == tree.column[node]
        weight_of = dict(
            zip((keys[own] >> shift).tolist(), family.values[own].tolist(), strict=True)
        )
        weights = np.array([weight_of.get(feature, 0) for feature in vector.features.tolist()])
        length = family.scoring.length
        counted = {
            OWN_FEATURES: np.isin(vector.features, keys >> shift),
            UNSEEN_FEATURES: ~np.isin(vector.features, keys[own] >> shift),
        }.get(length, bool(length))
        values = vector.rows(family.scoring.view).data
        return (weights * float(scale) + per_word * counted) * values

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        kept = (name for name in self._fields if name != "value_starts")
        return {f"{prefix}.{name}": getattr(self, name) for name in kept}

    @classmethod
    def read(cls, stored: Stored, prefix: str, tree: Hierarchy) -> Weights:
        """Load and check what `arrays` saved. Keys need no check: scoring clamps them."""
        family_blocks = stored.array(f"{prefix}.family_blocks", np.int64, length=tree.size + 1)
        ids = stored.array(f"{prefix}.block_ids", np.int32)
        block_starts = stored.array(f"{prefix}.block_starts", np.int64, length=len(ids) + 1)
        keys = stored.array(f"{prefix}.keys", np.uint16)
        is_exact = stored.array(f"{prefix}.is_exact", np.bool_, length=tree.size).view(np.uint8) > 0
        terms = stored.array(f"{prefix}.terms", np.float32, length=3 * tree.size).reshape(-1, 3)
        scoring = stored.array(f"{prefix}.scoring", np.int8, length=4 * tree.size).reshape(-1, 4)
        check_starts(family_blocks, len(ids), prefix)
        check_starts(block_starts, len(keys), prefix)
        check_range(np.diff(block_starts) - 1, 1 << 16, prefix)  # no block is empty
        for column, kinds in zip(scoring.T, (3, 3, 4, 2), strict=True):
            check_range(column, kinds, prefix)
        check_finite(np.append(terms[:, ::2], terms[terms[:, 1] != NEVER, 1]), prefix)
        sizes = np.diff(block_starts[family_blocks])
        rounded = stored.array(f"{prefix}.rounded", np.int8, length=sizes[~is_exact].sum())
        exact = stored.array(f"{prefix}.exact", np.float32, length=sizes[is_exact].sum())
        check_finite(exact, prefix)
        if np.diff(tree.family_starts).max() > MAX_CHILDREN:
            raise InputError("A family is too wide.")
        values = rounded, exact, is_exact, _value_starts(sizes, is_exact)
        return cls(family_blocks, ids, block_starts, keys, *values, terms, scoring)


def _value_starts(sizes: np.ndarray, is_exact: np.ndarray) -> np.ndarray:
    return np.where(is_exact, offsets(sizes * is_exact)[:-1], offsets(sizes * ~is_exact)[:-1])


@kernel
def _pack(
    weights: CSR, features: np.ndarray, shift: int, rounded: bool, terms: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    indptr, indices, data = weights
    place = np.zeros(len(features) + 1, np.int64)
    for column in indices:
        place[column + 1] += 1
    ids, sizes = np.empty(len(features), np.int32), np.zeros(len(features), np.int64)
    blocks = 0
    for column in range(len(features)):
        if place[column + 1]:
            block = np.int64(features[column]) << shift >> 16
            if blocks == 0 or ids[blocks - 1] != block:
                ids[blocks] = block
                blocks += 1
            sizes[blocks - 1] += place[column + 1]
        place[column + 1] += place[column]

    keys, values = np.empty(len(indices), np.uint16), np.empty(len(indices), np.float32)
    for child in range(len(indptr) - 1):
        largest = np.float32(1e-30)
        for entry in range(indptr[child], indptr[child + 1]):
            largest = max(largest, abs(data[entry]))
        terms[child, 0] = largest / 127 if rounded else 1
        for entry in range(indptr[child], indptr[child + 1]):
            column = indices[entry]
            keys[place[column]] = (np.int64(features[column]) << shift | child) & 0xFFFF
            values[place[column]] = (
                np.rint(data[entry] / terms[child, 0]) if rounded else data[entry]
            )
            place[column] += 1
    return ids[:blocks].copy(), sizes[:blocks].copy(), keys, values
