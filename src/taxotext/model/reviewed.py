"""A Bloom filter of the texts that a person has decided, so that none is asked about twice.

It lists no text, and says yes to one in 64 others too, so it cannot confirm a guessed number.
"""

from typing import NamedTuple

import numpy as np

from taxotext.array_file import Stored

_HASHES, _BITS_A_TEXT = 6, 8.7


class ReviewedTexts(NamedTuple):
    labelled: np.ndarray  # the filter's bytes
    skipped: np.ndarray  # another's, of the texts that the reviewer could not tell

    @classmethod
    def of(cls, labelled: np.ndarray, skipped: np.ndarray) -> ReviewedTexts:
        """Each argument has the first of `text_keys` for some texts."""
        return cls(_filter(labelled), _filter(skipped))

    def may_have(self, keys: np.ndarray, all_known: np.ndarray) -> np.ndarray:
        """Return whether each text may have been decided. A labelled one has `all_known` words."""
        return (_has(self.labelled, keys) & all_known) | _has(self.skipped, keys)

    def count_missing(self, keys: np.ndarray) -> int:
        """Return how many of the labelled texts are surely not among `keys`."""
        size = int(8 * len(self.labelled) / _BITS_A_TEXT)  # of the set that the filter was made for
        return max(size - int(_has(self.labelled, np.unique(keys)).sum()), 0)

    def arrays(self) -> dict[str, np.ndarray]:
        return {f"reviewed.{name}": bits for name, bits in self._asdict().items()}

    @classmethod
    def read(cls, stored: Stored) -> ReviewedTexts | None:
        names = [f"reviewed.{name}" for name in cls._fields]
        return (
            cls(*(stored.array(x, np.uint8) for x in names)) if names[0] in stored.arrays else None
        )


def _bits(keys: np.ndarray, size: int) -> np.ndarray:
    """Return the places of each key's bits among `size` bytes, shape (n_keys, _HASHES)."""
    mixed = keys[:, None] * (2 * np.arange(_HASHES, dtype=np.uint64) + 1) * 0x9E3779B97F4A7C15
    return (mixed >> 24) % (8 * size)


def _filter(keys: np.ndarray) -> np.ndarray:
    keys = np.unique(keys)
    bits = np.zeros(8 * int(np.ceil(len(keys) * _BITS_A_TEXT / 8)), bool)
    bits[_bits(keys, max(len(bits) // 8, 1))] = True
    return np.packbits(bits, bitorder="little")


def _has(packed: np.ndarray, keys: np.ndarray) -> np.ndarray:
    if not len(packed):
        return np.zeros(len(keys), bool)
    bits = _bits(keys, len(packed))
    return (packed[bits >> 3] >> (bits & 7) & 1).all(axis=1)
