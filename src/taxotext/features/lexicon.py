"""The words that a model knows: to repair misspellings, and to tell what it cannot read."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from taxotext._kernels.compilation import kernel
from taxotext.array_file import Stored
from taxotext.encoders.vocabulary import Vocabulary, foreign_stop_words, script
from taxotext.errors import InputError
from taxotext.features import spelling
from taxotext.features.analyzer import number
from taxotext.features.batch import Batch
from taxotext.features.featurizer import Featurizer
from taxotext.features.scanner import Words, code_points, fold, scan

CEILING = "ceiling"  # the name of a batch's row of the highest confidences that its texts may get
_MOST_CHARACTERS = 1 << 22  # of training text, which is enough to show the common words
_LETTERS, _LEAST_SCRIPT_SHARE = 64, 0.005
# A text may have this share of unknown letters, or what nine in ten training texts stay under.
_LEAST_USUAL, _USUAL_QUANTILE = 0.3, 0.9
_COMMON_WORDS, _FOREIGN_LETTERS = 2500, 6  # another language's stop word counts as so many
_STEEPNESS = 8.0  # each 0.09 more halves the ceiling
_CODE = re.compile(r"[\d@_/\\#]|\w\.\w")  # in the stretch between two spaces
_NEAR = 60  # bytes on each side of a word, in which that stretch is looked for


class Reading(NamedTuple):
    repairs: dict[int, list[tuple[int, int, str]]]  # by text: bytes from, bytes to, and the word
    # The share of each text's letters in unknown words. Those of an unknown script count twice.
    unknown: np.ndarray


@dataclass(frozen=True)
class Lexicon:
    featurizer: Featurizer
    entries: np.ndarray  # as in `spelling.py`
    foreign: np.ndarray  # sorted: those of other languages' stop words that training lacks
    alphabet: str  # the letters that a repair may put in. With none, nothing is repaired
    scripts: tuple[str, ...]  # of the training texts
    encoder_scripts: tuple[str, ...]  # in which the encoder reads any word
    usual_unknown: float

    @classmethod
    def fit(
        cls, batch: Batch, n_examples: int, vocabulary: Vocabulary | None, repairs: bool
    ) -> Lexicon:
        """Return the lexicon of a training set, whose first texts are its examples."""
        step = sum(map(len, batch.texts)) // _MOST_CHARACTERS + 1
        words, (known, scripts) = scan(batch.texts[::step], True), vocabulary or ([], ())
        spelled, firsts = number(words.hashes)
        letters, starts = words.letters(firsts)
        plain = words.digit_runs(firsts) == 0  # a word with digits may be someone's number
        own, places = np.unique(spelling.entries(letters, starts)[plain], return_inverse=True)
        counts = np.bincount(places, np.bincount(spelled, minlength=len(plain))[plain])
        # "Car" and "door" are stop words elsewhere. A tokenizer lists the commonest words first.
        others = foreign_stop_words() - {word for word in known[:_COMMON_WORDS] if word[2:]}
        listed, foreign = (
            spelling.entries(*code_points(fold("\n".join([*each, ""]))))
            for each in (known, () if scripts else others)
        )
        entries = np.union1d(own | spelling.ranks(counts), np.setdiff1d(listed, own))
        used = Counter(filter(str.isalpha, letters.tobytes().decode("utf-32-le")))
        by_script: Counter[str] = Counter()
        for letter, count in used.items():
            by_script[script(letter)] += count
        common = sorted(k for k, n in by_script.items() if n >= _LEAST_SCRIPT_SHARE * used.total())
        alphabet = {letter for letter, _ in used.most_common(_LETTERS)}
        alphabet |= set("abcdefghijklmnopqrstuvwxyz" * ("latin" in common))
        lexicon = cls(
            batch.featurizer, entries, np.setdiff1d(foreign, own), "", tuple(common), scripts, 0.0
        )
        # A word that training has once shows how often a new text's words will be unknown.
        rest = replace(lexicon, entries=np.union1d(own[counts > 1], listed))
        unknown = rest._read(words, asks_model=False).unknown[: -(-n_examples // step) or None]
        usual = max(float(np.quantile(unknown, _USUAL_QUANTILE)), _LEAST_USUAL)
        return replace(lexicon, alphabet="".join(sorted(alphabet)) * repairs, usual_unknown=usual)

    def prepare(self, batch: Batch) -> Batch:
        """Return the batch with its texts repaired, and with their `CEILING` if any is under 1."""
        vectors = batch.vectors
        rows = (vectors.known < (1 if self.featurizer.weighting else 2)).nonzero()[0]
        if not len(rows):
            return batch
        texts, asked = batch.texts, [batch.texts[row] for row in rows.tolist()]
        repairs, unknown = self._read(scan(asked, True))
        if repairs:
            changed, texts = rows[list(repairs)], list(texts)
            repaired = [_edited(asked[at], edits) for at, edits in repairs.items()]
            for row, text in zip(changed.tolist(), repaired, strict=True):
                texts[row] = text
            vectors = vectors.with_rows(changed, self.featurizer.transform(repaired))
        read = Batch(self.featurizer, vectors, texts=texts)
        read.encoded = batch.encoded
        if np.count_nonzero(unknown > self.usual_unknown):
            ceiling = read.prepared[CEILING] = np.ones(batch.size)
            ceiling[rows] = np.exp(_STEEPNESS * (self.usual_unknown - unknown)).clip(1e-2, 1)
        return read

    def repairs(self, text: str) -> list[tuple[str, str]]:
        """Return each word of `text` that is repaired, with what it is read as."""
        data, edits = text.encode(errors="replace"), self._read(scan([text], True)).repairs
        return [*dict.fromkeys((data[a:b].decode(), word) for a, b, word in edits.get(0, ()))]

    @cached_property
    def _table(self) -> np.ndarray:
        return spelling.hash_table(self.entries)

    def _read(self, words: Words, asks_model: bool = True) -> Reading:
        spelled, firsts = number(words.hashes)
        letters, starts = words.letters(firsts)
        tables = self._table, self._foreign_table
        new, lengths, is_foreign = _looked_up(*tables, letters, starts, words.digit_runs(firsts))
        if asks_model and len(new) and (analyzer := self.featurizer.analyzer):
            keys = analyzer.keys(words, firsts[new])  # it also knows stems and stop words
            new = new[(keys > 0) & (self.featurizer.by_key(keys) == 0)]
        costs = np.array([self._cost(chr(x)) for x in letters[starts[new]].tolist()], np.float64)
        mendable, meant = new if self.alphabet else new[:0], {}
        edits = spelling.best_edits(self._table, self._letters, letters, starts, mendable)
        for word, (rank, first, last, *put) in zip(mendable.tolist(), edits.tolist(), strict=True):
            if rank != spelling.UNKNOWN:
                typed = letters[starts[word] : starts[word + 1] - 1].tolist()
                meant[word] = "".join(map(chr, filter(None, [*typed[:first], *put, *typed[last:]])))
        unknown = _unknown_shares(words.indptr, spelled, lengths, is_foreign, new, costs, edits)
        return Reading(_placed(words, spelled, meant), unknown)

    @cached_property
    def _foreign_table(self) -> np.ndarray:
        return spelling.hash_table(self.foreign)

    @cached_property
    def _letters(self) -> np.ndarray:
        return np.array(list(map(ord, self.alphabet)), np.uint32)

    def _cost(self, first_letter: str) -> int:
        """Return how many times the letters of an unknown word count."""
        own = script(first_letter)
        return 0 if own in self.encoder_scripts else 1 if own in self.scripts else 2

    def arrays(self) -> dict[str, np.ndarray]:
        facts = [self.alphabet, self.scripts, self.encoder_scripts, self.usual_unknown]
        described = np.frombuffer(json.dumps(facts).encode(), np.uint8)
        arrays = {"entries": self.entries, "foreign": self.foreign, "facts": described}
        return {f"lexicon.{name}": array for name, array in arrays.items()}

    @classmethod
    def read(cls, stored: Stored, featurizer: Featurizer) -> Lexicon | None:
        if "lexicon.facts" not in stored.arrays:
            return None
        alphabet, own, others, usual = json.loads(stored.array("lexicon.facts", np.uint8).tobytes())
        if not (featurizer.analyzer and 0 <= usual <= 2 and len(alphabet := alphabet + "") < 1000):
            raise InputError("Its lexicon is malformed.")
        entries, foreign = (stored.array(f"lexicon.{x}", np.uint64) for x in ("entries", "foreign"))
        return cls(featurizer, entries, foreign, alphabet, tuple(own), tuple(others), usual)


def _placed(
    words: Words, spelled: np.ndarray, meant: dict[int, str]
) -> dict[int, list[tuple[int, int, str]]]:
    """Return the repairs by text, for each place of the spellings `meant` that is not a code."""
    repairs: dict[int, list[tuple[int, int, str]]] = {}
    if not meant:
        return repairs
    is_meant = np.zeros(len(spelled), bool)
    is_meant[list(meant)] = True
    places, data = is_meant[spelled].nonzero()[0], words.text.tobytes()
    owners = words.indptr.searchsorted(places, "right") - 1
    columns = spelled[places], owners, words.begins[places], words.ends[places]
    rows = np.array([*columns, words.bounds[owners], words.bounds[owners + 1]]).T.tolist()
    for word, owner, begin, end, first, last in rows:
        before, after = data[max(first, begin - _NEAR) : begin], data[end : min(last, end + _NEAR)]
        if not _is_code(
            *(part.decode(errors="ignore") for part in (before, data[begin:end], after))
        ):
            repairs.setdefault(owner, []).append((begin - first, end - first, meant[word]))
    return repairs


def _is_code(before: str, word: str, after: str) -> bool:
    """Return whether `word` is part of a code or an address, or has capitals that stand out."""
    stands_out = word[1:] != word[1:].lower() and not (before + after).isupper()
    stretch = (before + word).split()[-1] + (word + after).split()[0]
    return stands_out or bool(_CODE.search(stretch))


def _edited(text: str, edits: Sequence[tuple[int, int, str]]) -> str:
    data, pieces, done = text.encode(errors="replace"), [], 0
    for begin, end, word in edits:
        pieces += [data[done:begin].decode(), word.title() if data[begin:end].istitle() else word]
        done = end
    return "".join(pieces) + data[done:].decode()


@kernel
def _looked_up(
    known: np.ndarray,
    foreign: np.ndarray,
    letters: np.ndarray,
    starts: np.ndarray,
    digits: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the spellings that are not `known`, each one's length, and whether it is `foreign`.

    One with digits has the length 0, and is not listed.
    """
    entries, count = spelling.entries(letters, starts), 0
    new, lengths = np.empty(len(entries), np.int64), np.empty(len(entries), np.int64)
    is_foreign = np.empty(len(entries), np.bool_)
    for at, entry in enumerate(entries):
        new[count], lengths[at] = at, 0 if digits[at] else starts[at + 1] - starts[at] - 1
        count += lengths[at] > 0 and spelling.rank_in(known, entry) == spelling.UNKNOWN
        is_foreign[at] = spelling.rank_in(foreign, entry) != spelling.UNKNOWN
    return new[:count], lengths, is_foreign


@kernel
def _unknown_shares(
    indptr: np.ndarray,
    spelled: np.ndarray,
    lengths: np.ndarray,
    is_foreign: np.ndarray,
    new: np.ndarray,
    costs: np.ndarray,
    edits: np.ndarray,
) -> np.ndarray:
    """Return `Reading.unknown`. `costs` and any `edits` have a row for each of the `new`."""
    as_typed, as_read = np.zeros(len(lengths)), np.zeros(len(lengths))
    for at, word in enumerate(new):
        rank = edits[at, 0] if len(edits) else spelling.UNKNOWN
        as_typed[word] = costs[at] * lengths[word]
        # Any language has neighbours among the encoder's many words, whose rank is 0.
        as_read[word] = as_typed[word] * (0 if rank > 0 else 0.5 if rank == 0 else 1)
        is_foreign[word] &= rank <= 0
    shares = np.empty(len(indptr) - 1)
    for text in range(len(shares)):
        typed = read = n_foreign = total = 0.0
        for word in spelled[indptr[text] : indptr[text + 1]]:
            typed, read = typed + as_typed[word], read + as_read[word]
            n_foreign, total = n_foreign + is_foreign[word], total + lengths[word]
        # Beside another language's stop words, unknown words are no slips.
        unknown = typed + _FOREIGN_LETTERS * n_foreign if n_foreign and typed else read
        shares[text] = unknown / max(total, 1)
    return shares
