"""Which pinned encoder suits some texts, found with only the English one's small tokenizer."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from taxotext.encoders.pinned import ENGLISH, TOKENIZER
from taxotext.encoders.sources import BRIEFLY
from taxotext.encoders.vocabulary import (
    MULTILINGUAL_SCRIPTS,
    Vocabulary,
    foreign_stop_words,
    script,
)

_SAMPLE, _READ_CHARACTERS = 1000, 1000
_LEAST_OTHER_TEXTS, _LEAST_OTHER_NAMES = 0.1, 0.2  # shares
_LEAST_UNKNOWN = 0.4  # of a text's letters, in words that the English encoder lacks
_WORD = re.compile(r"\b[^\W\d_]+\b")


class Choice(NamedTuple):
    encoder: str | None  # a line of `PINNED`
    reason: str


def choose_encoder(texts: Sequence[str], names: Sequence[str]) -> Choice:
    """Return the encoder for `texts` and the categories' `names`. May raise `hub.Unavailable`."""
    english = set(Vocabulary.of(ENGLISH.fetch([TOKENIZER], BRIEFLY)[0].read_bytes()).words)
    of_texts, of_names = (_shares(each, english) for each in (texts, names))
    if (share := of_texts["unread"]) > 1 - _LEAST_OTHER_TEXTS:
        return Choice(None, f"{share:.0%} of the texts are in a script that neither encoder reads")
    if (share := of_texts["other"]) >= _LEAST_OTHER_TEXTS:
        return Choice("multilingual", f"at least {share:.0%} of the texts are not English")
    if (share := of_names["other"]) >= _LEAST_OTHER_NAMES:
        return Choice("multilingual", f"at least {share:.0%} of the names are not English")
    read = "texts" if of_texts else "categories' names"
    return Choice("english", f"the {read} show no sign of another language")


def _shares(texts: Sequence[str], english: set[str]) -> dict[str, float]:
    """Return the share of each `_kind` among an even sample of the texts that have words."""
    sample = texts[:: len(texts) // _SAMPLE + 1]
    folded = (unicodedata.normalize("NFKC", text[:_READ_CHARACTERS]).lower() for text in sample)
    kinds = Counter(_kind(words, english) for text in folded if (words := _WORD.findall(text)))
    shares: dict = Counter({kind: count / kinds.total() for kind, count in kinds.items()})
    return shares


def _kind(words: list[str], english: set[str]) -> str:
    """Return `english`, `other` for a language that the multilingual encoder reads, or `unread`.

    Jargon and names are unknown words too, so another language must also show itself: by a letter
    that English lacks, or by one of its commonest words.
    """
    unknown = "".join(word for word in words if word not in english)
    if len(unknown) < _LEAST_UNKNOWN * sum(map(len, words)):
        return "english"
    if unknown.isascii():
        return "english" if foreign_stop_words().isdisjoint(words) else "other"
    read = sum(script(letter) in MULTILINGUAL_SCRIPTS for letter in unknown)
    return "other" if 2 * read > len(unknown) else "unread"
