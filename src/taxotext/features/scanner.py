"""Finding the words in a block of texts, on their UTF-8 bytes.

A word is a run of letters, and of digits if those are kept. In a script without spaces, each
character and each two neighbours are a word. Python sees only a block's distinct words.
"""

import sys
import unicodedata
from collections.abc import Sequence, Sized
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from taxotext._kernels.compilation import inline, kernel

_UNSEEN, _GAP, _UNSPACED, _DIGIT, _LETTER, _MARK = range(6)
_UNSPACED_SCRIPTS = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA"),
    *("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"),
)


def _kind(code: int) -> int:
    group = unicodedata.category(chr(code))[0]
    if group == "L":
        name = unicodedata.name(chr(code), "")
        return _UNSPACED if name.startswith(_UNSPACED_SCRIPTS) else _LETTER
    return {"N": _DIGIT, "M": _MARK}.get(group, _GAP)


# Filled in as characters turn up: all of Unicode would take longer than a cold prediction.
_kinds = np.zeros(sys.maxunicode + 1, np.uint8)
_kinds[:128] = [_kind(code) for code in range(128)]


class Words(NamedTuple):
    """Every word of a block, in order."""

    text: np.ndarray  # the block's bytes
    bounds: np.ndarray  # document i has the bytes bounds[i]:bounds[i + 1]
    indptr: np.ndarray  # document i has the words indptr[i]:indptr[i + 1]
    begins: np.ndarray  # each word's bytes in `text`
    ends: np.ndarray
    hashes: np.ndarray

    def lines(self, words: np.ndarray | slice) -> str:
        """Return the words at the indices `words` as one string, each followed by a line break."""
        return _joined(self.text, self.begins[words], self.ends[words]).tobytes().decode()

    def letters(self, words: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray]:
        """Return `code_points` of the folded `words`."""
        return code_points(fold(self.lines(words)))

    def digit_runs(self, words: np.ndarray | slice) -> np.ndarray:
        """Return the length of the longest run of digits in each of `words`."""
        return _digit_runs(self.text, self.begins[words], self.ends[words], _kinds)


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def code_points(lines: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the code points of a line break and `lines`, and the place after each line break."""
    letters = np.frombuffer(bytearray(f"\n{lines}".encode("utf-32-le")), np.uint32)
    return letters, (letters == ord("\n")).nonzero()[0] + 1


def scan(texts: Sequence[str], digits: bool, caseless: bool = False) -> Words:
    """Return the words of `texts`. Digits are part of words only if `digits` is true.

    With `caseless`, words that differ only in case, or in how accents are composed, are equal.
    """
    parts: Sequence[Sized] = texts
    if (joined := "".join(texts)).isascii():  # then all can be encoded at once
        data = bytearray(joined.lower() if caseless else joined, "ascii")
    else:
        plain = (unicodedata.normalize("NFC", x).casefold() for x in texts) if caseless else texts
        data = bytearray().join(parts := [text.encode(errors="replace") for text in plain])
    text = np.frombuffer(data, np.uint8)
    bounds = np.fromiter(accumulate(map(len, parts), initial=0), np.int64, len(parts) + 1)
    while True:
        indptr, begins, ends, hashes, unseen = _scan(text, bounds, _kinds, digits)
        if not len(unseen):
            return Words(text, bounds, indptr, begins, ends, hashes)
        for code in np.unique(unseen).tolist():
            _kinds[code] = _kind(code)


@inline
def _character(text: np.ndarray, at: int) -> tuple[np.int64, int]:
    """The code point that starts at `at` with a byte above 127, and its length."""
    length = 2 if text[at] < 0xE0 else 3 if text[at] < 0xF0 else 4
    code = np.int64(text[at]) & (0x7F >> length)
    for following in range(1, length):
        code = code << 6 | np.int64(text[at + following]) & 0x3F
    return code, length


@inline
def _hash(text: np.ndarray, begin: int, end: int) -> np.uint64:
    state = np.uint64(0xCBF29CE484222325)  # FNV-1a
    for at in range(np.uint64(begin), np.uint64(end)):
        state = (state ^ np.uint64(text[at])) * np.uint64(0x100000001B3)
    return state


@kernel
def _scan(
    text: np.ndarray, bounds: np.ndarray, kinds: np.ndarray, digits: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    room = len(text) * 2 // 3 + len(bounds) + 1
    begins, ends = np.empty(room, np.int32), np.empty(room, np.int32)
    unseen, indptr = np.empty(len(text) // 2, np.int32), np.zeros(len(bounds), np.int64)
    least = _DIGIT if digits else _LETTER
    words = unknown = np.int64(0)
    for document in range(len(bounds) - 1):
        at, stop = bounds[document], bounds[document + 1]
        inside, unspaced_begin, unspaced_end = np.int64(0), -1, -1
        while at < stop:
            byte = text[np.uint64(at)]
            if byte < 128:
                kind, length = kinds[byte], 1
            else:
                code, length = _character(text, at)
                kind = kinds[code]
                if kind == _UNSEEN:
                    unseen[unknown] = code
                    unknown += 1
            # Word ends are too irregular to predict, so they are recorded without a branch.
            now = np.int64(kind >= least)
            ends[np.uint64(words)] = at
            words += inside & (1 - now)
            begins[np.uint64(words + (inside & now))] = at
            inside = now
            if kind == _UNSPACED:
                while at + length < stop and text[at + length] > 127:
                    code, more = _character(text, at + length)
                    if kinds[code] != _MARK:
                        break
                    length += more
                begins[words], ends[words] = at, at + length
                words += 1
                if unspaced_end == at:
                    begins[words], ends[words] = unspaced_begin, at + length
                    words += 1
                unspaced_begin, unspaced_end = at, at + length
            at += length
        ends[words] = stop
        words += inside
        indptr[document + 1] = words
    hashes = np.empty(words, np.uint64)
    for word in range(words):
        hashes[word] = _hash(text, begins[word], ends[word])
    return indptr, begins[:words], ends[:words], hashes, unseen[:unknown]


@kernel
def _joined(text: np.ndarray, begins: np.ndarray, ends: np.ndarray) -> np.ndarray:
    size = 0
    for word in range(len(begins)):
        size += ends[word] - begins[word] + 1
    joined, size = np.empty(size, np.uint8), 0
    for word in range(len(begins)):
        for at in range(begins[word], ends[word]):
            joined[size] = text[at]
            size += 1
        joined[size] = 10
        size += 1
    return joined


@kernel
def _digit_runs(
    text: np.ndarray, begins: np.ndarray, ends: np.ndarray, kinds: np.ndarray
) -> np.ndarray:
    longest = np.zeros(len(begins), np.int32)
    for word in range(len(begins)):
        at, run = np.int64(begins[word]), 0
        while at < ends[word]:
            code, length = (np.int64(text[at]), 1) if text[at] < 128 else _character(text, at)
            run = (run + 1) * (kinds[code] == _DIGIT)
            longest[word] = max(longest[word], run)
            at += length
    return longest
