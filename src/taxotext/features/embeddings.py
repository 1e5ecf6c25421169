"""The encoder's vectors for a training set: of its documents, and of its categories' texts."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from taxotext.encoders.encoder import Encoder, Known
from taxotext.features.windows import Windows
from taxotext.taxonomy import Taxonomy

NAME, PATH, DESCRIPTION = range(3)
# A description names many things, which one vector blurs. Its pieces are as short as most texts.
_PASSAGE_WORDS, _MOST_PASSAGES, _ALL_PASSAGES = 8, 16, 30_000


class CategoryEmbeddings(NamedTuple):
    encoder: Encoder
    windows: Windows
    # Of each one's name, path and description, or zeros for none; shape (n_categories, 3, d).
    categories: np.ndarray
    passages: np.ndarray  # of pieces of the descriptions, shape (n_passages, d)
    passage_categories: np.ndarray  # shape (n_passages,)
    passage_texts: list[str]

    def passages_of(self, categories: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the numbers of the `categories`' passages, and each one's place among those."""
        place = np.full(len(self.categories), -1)
        place[categories] = np.arange(len(categories))
        used = np.flatnonzero(place[self.passage_categories] >= 0)
        return used, place[self.passage_categories[used]]


def embed(
    encoder: Encoder,
    windows: Windows,
    texts: Sequence[str],
    taxonomy: Taxonomy,
    answers: np.ndarray,
    known: Known,
    threads: int,
    progress: Callable[[float], None],
) -> tuple[np.ndarray, CategoryEmbeddings]:
    """Return the embeddings of the `texts`, shape (n_texts, d), and of the categories `answers`."""
    own = [text for category in answers.tolist() for text in _texts(taxonomy, category)]
    passages, owners = _passages(taxonomy, answers)
    share = len(texts) / max(len(texts) + len(own) + len(passages), 1)
    rows = windows.encode(encoder, texts, known, threads, lambda done: progress(done * share))
    # A description's later parts are among the passages.
    vectors = Windows(windows.boilerplate[:0], 1).encode(
        encoder, own + passages, known, threads, lambda done: progress(done * (1 - share))
    )
    categories = np.zeros((taxonomy.size, 3, encoder.dimensions), np.float32)
    categories[answers] = vectors[: len(own)].reshape(len(answers), 3, -1)
    pieces = vectors[len(own) :], owners, passages
    return rows, CategoryEmbeddings(encoder, windows, categories, *pieces)


def own_examples(
    taxonomy: Taxonomy, categories: np.ndarray, embedded: CategoryEmbeddings
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the `categories`' paths and passages, their embeddings, and whose each one is."""
    used, places = embedded.passages_of(categories)
    paths = [_texts(taxonomy, category)[PATH] for category in categories.tolist()]
    return (
        paths + [embedded.passage_texts[at] for at in used],
        np.vstack([embedded.categories[categories, PATH], embedded.passages[used]]),
        np.append(np.arange(len(categories)), places),
    )


def _texts(taxonomy: Taxonomy, category: int) -> list[str]:
    """Return the category's name, path and description. A mere code gives an empty text."""
    titles = [taxonomy.title(node).replace("_", " ") for node in taxonomy.lineage(category)]
    path = ", ".join(dict.fromkeys(title for title in titles if any(map(str.isalpha, title))))
    name = "".join(title for title in titles[-1:] if any(map(str.isalpha, title)))
    return [name, path, taxonomy.description(category)]


def _passages(taxonomy: Taxonomy, answers: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Return each line of the descriptions in runs of a few words, and the category of each."""
    described = [each for each in answers.tolist() if taxonomy.description(each)]
    most, passages, owners = min(_MOST_PASSAGES, _ALL_PASSAGES // max(len(described), 1)), [], []
    for category in described:
        own = [
            " ".join(words[first : first + _PASSAGE_WORDS])
            for words in map(str.split, re.split(r"[\n;]", taxonomy.description(category)))
            for first in range(
                0, max(len(words) - _PASSAGE_WORDS // 2, bool(words)), _PASSAGE_WORDS
            )
        ][:most]
        passages += own
        owners += [category] * len(own)
    return passages, np.array(owners, np.int32)
