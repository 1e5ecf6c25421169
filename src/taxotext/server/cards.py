"""Categories as the pages show them, and searching for one."""

from heapq import nsmallest

from taxotext.taxonomy import Taxonomy
from taxotext.taxonomy.labels import fold

_DESCRIPTION_CHARACTERS, _FOUND = 400, 8

type Card = dict[str, object]


def card(taxonomy: Taxonomy, node: int, confidence: float | None = None) -> Card:
    name, title = taxonomy.names[node], taxonomy.title(node)
    return {
        "node": node,
        "name": title,
        "code": name * (name != title),
        "under": " > ".join(taxonomy.titled_path(node)[:-1]),
        "description": taxonomy.description(node)[:_DESCRIPTION_CHARACTERS],
        "confidence": confidence,
    }


class CategoryIndex:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy, self._texts = taxonomy, {}
        for node in range(1, taxonomy.size):
            own = _plain(f"{taxonomy.names[node]} {taxonomy.title(node)}")
            placed = own + _plain(" ".join(taxonomy.titled_path(node)))
            self._texts[node] = own, placed, placed + _plain(taxonomy.description(node))

    def search(self, query: str) -> list[Card]:
        """Return the categories that have all the words, those with them in the name first."""
        taxonomy, words = self.taxonomy, set(_plain(query).split())
        found = list(self._texts) if words else []
        for word in words:
            found = [node for node in found if word in self._texts[node][2]]

        def rank(node: int) -> tuple[object, ...]:
            texts, names = self._texts[node], (taxonomy.names[node], taxonomy.title(node))
            return (
                fold(query) not in map(fold, names),
                sum(not all(word in text for word in words) for text in texts),
                sum(f" {word}" not in texts[0] for word in words),
                not taxonomy.is_leaf[node],
                len(texts[0]),
            )

        return [card(taxonomy, node) for node in nsmallest(_FOUND, found, rank)]


def _plain(text: str) -> str:
    return f" {fold(text.replace('_', ' '))}"
