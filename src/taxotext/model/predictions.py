"""What every front returns, scores and writes."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from taxotext._kernels.csr import CSR


class Predictions(CSR):
    """Shape (n_documents, n_categories). A row has a document's categories, best first, as its
    `indices`, and their confidences as its `data`.
    """

    __slots__ = ()

    @classmethod
    def joined(cls, parts: Iterable[CSR]) -> Predictions:
        """Return the rows of all the `parts`, in order."""
        return cls(*CSR.stack(list(parts)))

    def labelled(self, labels: Mapping[int, str]) -> Iterator[tuple[list[str], list[float]]]:
        """Yield each document's labels, and its confidences rounded for a file."""
        written = list(map(labels.__getitem__, self.indices.tolist()))
        confidences = self.data.astype(float).round(6).tolist()
        for first, last in pairwise(self.indptr.tolist()):
            yield written[first:last], confidences[first:last]
