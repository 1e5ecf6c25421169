"""Giving texts of any length to an encoder, which reads about 90 words at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from taxotext._kernels.compilation import kernel
from taxotext._kernels.csr import offsets
from taxotext._kernels.dense import unit
from taxotext.encoders.encoder import Encoder, Known, Remembering

MOST_WINDOWS = 4
_WINDOW = 560  # bytes of UTF-8, which are about 128 tokens in most scripts
_LEAST_LONG = 0.2  # the share of texts with several windows that makes a set long
_RUN = 80  # bytes. Boilerplate is made of runs this long that most texts share
_SAMPLE, _LEAST_SHARING = 200, 5  # texts
_SEARCHED = 20_000  # characters at the start of a text


@dataclass(frozen=True)
class Windows:
    """Which parts of a text are encoded."""

    boilerplate: np.ndarray  # the sorted hashes of the runs that are skipped
    most: int

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Windows:
        """Return the windows that skip what most of `texts` share."""
        sample = _sample(texts)
        runs = [np.unique(_run_hashes(_plain(text[:_SEARCHED]))) for text in sample]
        hashes, counts = np.unique(
            np.concatenate([np.zeros(0, np.uint64), *runs]), return_counts=True
        )
        return cls(hashes[counts >= max(len(sample) / 2, _LEAST_SHARING)], MOST_WINDOWS)

    def are_long(self, texts: Sequence[str]) -> bool:
        """Return whether enough of `texts` have several windows for validation to judge those."""
        several = [len(self.of(text)) > 1 for text in _sample(texts)]
        return sum(several) > _LEAST_LONG * len(several)

    def of(self, text: str) -> list[str]:
        """Return the text's windows. Where it has more than `most`, they are spread over it."""
        text = self._without_boilerplate(text) if len(self.boilerplate) else text
        if self.most == 1 or len(text) < _WINDOW // 4:
            return [text]
        data = " ".join(text.split()).encode(errors="ignore")
        if (count := min(round(len(data) / _WINDOW), self.most)) < 2:
            return [text]
        last = max(len(data) - _WINDOW, len(data) * (count - 1) // count)
        starts = (last * at // (count - 1) for at in range(1, count))
        # Each begins after a space, if there is one near.
        starts = (max(start, data.find(b" ", start, start + 30)) for start in starts)
        return [text, *(data[start : start + _WINDOW].decode(errors="ignore") for start in starts)]

    def encode(
        self,
        encoder: Encoder,
        texts: Sequence[str],
        known: Known,
        threads: int = 1,
        progress: Callable[[float], None] = lambda share: None,
    ) -> np.ndarray:
        """Return the mean of each text's windows, at length 1. New ones are added to `known`."""
        each = list(map(self.of, texts))
        windows, once = list(chain(*each)), Remembering(encoder, known)
        found = once.encode(windows, threads, lambda done: progress(done / len(windows)))
        if len(windows) == len(texts):
            return found
        counts = np.array(list(map(len, each)))
        sums = np.add.reduceat(found, offsets(counts)[:-1])
        sums[counts > 1] = unit(sums[counts > 1])
        return sums

    def _without_boilerplate(self, text: str) -> str:
        data = _plain(text[:_SEARCHED])
        own = data[_uncovered(_run_hashes(data), self.boilerplate, len(data))]
        left = own.tobytes().decode(errors="ignore") + text[_SEARCHED:]
        return left if len(own) < len(data) and left.strip() else text


def _sample(texts: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(filter(None, texts)))
    return distinct[:: len(distinct) // _SAMPLE + 1]


def _plain(text: str) -> np.ndarray:
    """Return the text's bytes with single spaces, since mail programs wrap lines anew."""
    return np.frombuffer(bytearray(" ".join(text.split()).encode(errors="ignore")), np.uint8)


@kernel
def _run_hashes(data: np.ndarray) -> np.ndarray:
    """Return a rolling hash of the run that starts at each byte."""
    hashes = np.empty(max(len(data) - _RUN + 1, 0), np.uint64)
    base, power, state = np.uint64(0x9E3779B97F4A7C15), np.uint64(1), np.uint64(0)
    for at in range(len(data)):
        state = state * base + np.uint64(data[at])
        if at < _RUN:
            power *= base
        else:
            state -= power * np.uint64(data[at - _RUN])
        if at >= _RUN - 1:
            hashes[at - _RUN + 1] = state
    return hashes


def _uncovered(hashes: np.ndarray, boilerplate: np.ndarray, size: int) -> np.ndarray:
    """Return whether each of `size` bytes is outside every run that is boilerplate."""
    places = boilerplate.searchsorted(hashes).clip(max=len(boilerplate) - 1)
    starts, changes = np.flatnonzero(boilerplate[places] == hashes), np.zeros(size + 1, np.int32)
    changes[starts] += 1
    changes[starts + _RUN] -= 1
    return changes.cumsum()[:-1] == 0
