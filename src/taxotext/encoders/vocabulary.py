"""What an encoder can read, as far as its tokenizer shows."""

import json
import unicodedata
from functools import cache
from typing import NamedTuple

_LEAST_MULTILINGUAL_PIECES = 100_000  # a tokenizer of one language has 30,000 to 50,000
# Those of the 50 languages that the pinned multilingual encoder was trained on.
MULTILINGUAL_SCRIPTS = (
    *("latin", "cyrillic", "greek", "armenian", "georgian", "arabic", "hebrew", "devanagari"),
    *("gujarati", "thai", "myanmar", "hangul", "cjk", "ideographic", "hiragana", "katakana"),
)


@cache
def script(letter: str) -> str:
    """Return the first word of the letter's Unicode name, such as `latin` or `cjk`."""
    return unicodedata.name(letter, "unnamed").replace("-", " ").split()[0].lower()


@cache
def foreign_stop_words() -> frozenset[str]:
    """Return the short words of the Latin script that are common in a language, but not English."""
    from stop_words import AVAILABLE_LANGUAGES, get_stop_words

    every = {word for language in AVAILABLE_LANGUAGES for word in get_stop_words(language)}
    short = (word for word in every if 2 <= len(word) <= 5 and word.isalpha())
    return frozenset(w for w in short if script(w[0]) == "latin") - {*get_stop_words("english")}


class Vocabulary(NamedTuple):
    words: list[str]  # those that are one piece
    scripts: tuple[str, ...]  # in which it reads any word: none for an encoder of one language

    @classmethod
    def of(cls, tokenizer: bytes) -> Vocabulary:
        """Return the vocabulary in a `tokenizer.json`."""
        listed = json.loads(tokenizer)["model"]["vocab"]
        pieces = [piece if isinstance(piece, str) else piece[0] for piece in listed]
        # SentencePiece and byte-level tokenizers mark a word's first piece, WordPiece the others.
        marked = [piece[1:] for piece in pieces if piece.startswith(("\u2581", "\u0120"))]
        first = marked if 10 * len(marked) > len(pieces) else pieces
        # Lone letters of other scripts are there only to spell with.
        words = [word for word in first if word.isalpha() and (word[1:] or word.isascii())]
        return cls(words, MULTILINGUAL_SCRIPTS * (len(pieces) >= _LEAST_MULTILINGUAL_PIECES))
