"""`auto` with each of its parts taken out in turn."""

from dataclasses import replace


def ablations(whole):
    """Return the recipes by the part that they lack. `whole` is `auto` on words alone."""
    words, *later = whole.stages

    def changed(**fields):
        return replace(whole, stages=(replace(words, **fields), *later))

    def without(scorer):
        return changed(scorers=tuple(name for name in words.scorers if name != scorer))

    return {
        "word pairs": replace(whole, phrases=False),
        "term weights": replace(whole, fixed={**whole.fixed, "term_weights": False}),
        "hard negatives": replace(whole, hard_negatives=0),
        "the shortlist": changed(proposers=("linear",)),
        "centroid signals": changed(
            ignored_signals=("centroid", "log centroid", "log path centroids")
        ),
        "category texts": replace(without("names"), category_texts=False),
        "sizes and depth": without("sizes"),
        "size weights": replace(whole, size_weights=False),
    }
