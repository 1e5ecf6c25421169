"""Misspelling texts by program, in several ways."""

import re
from random import Random
from string import ascii_lowercase

_WORD = re.compile(r"\b[^\W\d_]{5,}\b")
_ROWS = "qwertyuiop", "asdfghjkl", "zxcvbnm"
_SOUNDS = [
    *(("ph", "f"), ("ck", "k"), ("tion", "shun"), ("ee", "ea"), ("ou", "ow"), ("ent", "ant")),
    *(("ance", "ence"), ("ie", "ei"), ("ei", "ie"), ("c", "k"), ("er", "a"), ("y", "ie")),
]


def _edit(kind):
    def edited(word, random):
        at, letter = random.randrange(len(word) - (kind == "swap")), random.choice(ascii_lowercase)
        row = next((row for row in _ROWS if word[at].lower() in row), "qw")
        place = row.find(word[at].lower())
        put = {
            "drop": "",
            "add": word[at] + letter,
            "change": letter,
            "swap": word[at : at + 2][::-1],
            "neighbouring key": row[place - 1 if place > 0 else 1],
        }[kind]
        return word[:at] + put + word[at + 1 + (kind == "swap") :]

    return edited


def _any_edit(word, random):
    return _edit(random.choice(["drop", "add", "change", "swap"]))(word, random)


def _by_ear(word, random):
    fitting = [pair for pair in _SOUNDS if pair[0] in word]
    return word.replace(*random.choice(fitting), 1) if fitting else word


def _split(word, random):
    at = random.randrange(2, len(word) - 1)
    return f"{word[:at]} {word[at:]}"


# The repair was designed for the first. Any letter may be hit, also the first of a word.
KINDS = {
    "one edit": _any_edit,
    "a neighbouring key": _edit("neighbouring key"),
    "spelt by ear": _by_ear,
    "two edits": lambda word, random: _any_edit(_any_edit(word, random), random),
    "a space inside": _split,
}


def misspelt(texts, kind="one edit", seed=0):
    """Return the texts with a slip in each of up to two words of five letters or more."""
    random, found = Random(seed), []
    for text in texts:
        spans = [match.span() for match in _WORD.finditer(text)]
        for first, last in sorted(random.sample(spans, min(2, len(spans))), reverse=True):
            text = text[:first] + KINDS[kind](text[first:last], random) + text[last:]
        found.append(text)
    return found
