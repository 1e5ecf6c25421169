"""Any system's file of predictions, beside the truth."""

from array import array
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from taxotext._kernels.csr import CSR, offsets
from taxotext.errors import InputError
from taxotext.evaluation.result import CUTOFFS, EvaluationResult, Truth
from taxotext.files import PathLike
from taxotext.io.prediction_file import read_rows
from taxotext.taxonomy import LabelSyntax, Path, Taxonomy
from taxotext.taxonomy.labels import fold

_LIKELY = 0.5
_MOST_PROBABLE = 1.001  # fastText prints 1.00001


class Texts(NamedTuple):
    """What a test set's texts are matched by."""

    column: str
    hashes: Sequence[int]


def text_hash(text: str) -> int:
    return hash(fold(text))


def read_predictions(
    path: PathLike,
    truth: Truth,
    n_documents: int,
    ids: Sequence[str] | None = None,
    syntax: LabelSyntax | None = None,
    threshold: float | None = None,
    trained_on: np.ndarray | None = None,
    column: str | None = None,
    texts: Texts | None = None,
) -> EvaluationResult:
    """Return the result of the predictions in a file, with `notes` on how it was read.

    `n_documents` and `ids` are the whole test set's, unscored rows included. Rows are matched by
    id if the file has ids too, else by text if it has the `texts`, and otherwise by order.
    `column` holds its labels. One that `truth.taxonomy` lacks is added after its categories, and is
    wrong. Labels with a score under `threshold` count only in
    the ranking. `trained_on` is as in `EvaluationResult`.
    """
    distinct: dict[Path, int] = {}
    lengths, kinds, scores, own_ids, numbers = array("q"), array("i"), array("f"), [], array("q")
    scored: bool | None = None
    own_texts, text = array("q"), texts.column if texts else None
    for row in read_rows(path, syntax or LabelSyntax(), truth.taxonomy, column, text):
        if row.labels and scored is None:
            scored = bool(row.scores)
        if row.labels and scored != bool(row.scores):
            raise InputError(
                f"{path}, row {row.number}: some rows have scores and others do not. "
                "Give them in all rows or in none."
            )
        lengths.append(len(row.labels))
        numbers.append(row.number)
        kinds.extend(distinct.setdefault(label, len(distinct)) for label in row.labels)
        scores.extend(row.scores or [1.0] * len(row.labels))
        if row.id is not None:
            own_ids.append(row.id)
        if row.text is not None:
            own_texts.append(text_hash(row.text))
    if threshold is not None and not scored:
        raise InputError(f"{path} has no scores, so no threshold applies. Leave it out.")

    if ids is not None and own_ids and list(ids) != own_ids:
        order = _by_id(path, ids, own_ids, numbers)
    elif len(lengths) < n_documents or any(lengths[n_documents:]):  # blank lines may end a file
        raise InputError(
            f"{path} has {len(lengths):,} rows of predictions, for {n_documents:,} test documents. "
            "Give a row for each in the same order, empty where there is no label, or give both "
            "files a column 'id'."
        )
    elif texts and own_texts:
        order = _by_text(path, texts, own_texts[:n_documents], numbers)
    else:
        order = np.arange(n_documents)

    taxonomy, nodes, notes = _placed(path, list(distinct), truth.taxonomy)
    listed = CSR.of(offsets(lengths), nodes[np.asarray(kinds)], scores).take(order[truth.rows])
    best_first = np.lexsort((-listed.data, listed.row_ids()))  # ties keep the file's order
    listed = CSR(listed.indptr, listed.indices[best_first], listed.data[best_first]).distinct()
    probable = bool(scored and ((listed.data >= 0) & (listed.data <= _MOST_PROBABLE)).all())
    labels = truth.labels.copy()
    labels.resize((len(truth.rows), taxonomy.size))

    answers, how = _decisions(listed, np.diff(labels.indptr), probable, threshold)
    if len(answers.indices):  # many systems list a label's ancestors too
        specific = taxonomy.most_specific(answers.indicator(taxonomy.size))
        answers = answers.where(specific[answers.row_ids(), answers.indices])
    result = EvaluationResult(taxonomy, labels, answers, truth.rows, trained_on=trained_on)
    return replace(
        result,
        guesses=None if answers is listed or not (how or threshold is not None) else listed,
        has_confidences=probable,
        cutoffs=tuple(k for k in CUTOFFS if k <= np.diff(listed.indptr).max(initial=1)),
        notes=(*notes, *([f"{path} is a ranking. {how}"] if how else [])),
    )


def _by_id(
    path: PathLike, ids: Sequence[str], own: Sequence[str], numbers: Sequence[int]
) -> np.ndarray:
    """Return the file's row for each test document, shape (n_documents,)."""
    places: dict[str, int] = {}
    for place, id in enumerate(own):
        if places.setdefault(id, place) != place:
            raise InputError(
                f"{path}, row {numbers[place]}: the id {id!r} is also in row "
                f"{numbers[places[id]]}. Give one row for each document."
            )
    if len(set(ids)) < len(ids):
        raise InputError(
            f"The test documents' ids repeat, so {path} cannot be matched by id. Make them "
            "unique, or remove the column 'id' to match by order."
        )
    if missing := [id for id in ids if id not in places]:
        raise InputError(
            f"{path} has no row for {len(missing):,} of the test documents, such as the id "
            f"{missing[0]!r}. Add them, or remove the column 'id' to match by order."
        )
    return np.array([places[id] for id in ids])


def _by_text(
    path: PathLike, texts: Texts, own: Sequence[int], numbers: Sequence[int]
) -> np.ndarray:
    """Return the file's row for each test document. Equal texts are matched in their order."""
    wanted, given = np.asarray(texts.hashes), np.asarray(own)
    if np.array_equal(np.sort(wanted), np.sort(given)):
        return np.argsort(given, kind="stable")[np.argsort(np.argsort(wanted, kind="stable"))]
    # Some texts were changed. The order stands only if none of the others is out of place.
    if len(moved := np.flatnonzero((given != wanted) & np.isin(given, wanted))):
        raise InputError(
            f"{path}, row {numbers[moved[0]]}: the texts are in another order than the test set's, "
            "and not all the same. Give both files a column 'id', or the same texts."
        )
    return np.arange(len(wanted))


def _placed(
    path: PathLike, labels: list[Path], known: Taxonomy
) -> tuple[Taxonomy, np.ndarray, list[str]]:
    """Return the taxonomy with all `labels`, the node of each, and a note on any new ones."""
    found = [known.find(label) for label in labels]
    unknown = [label for label, node in zip(labels, found, strict=True) if node is None]
    if not unknown:
        return known, np.array(found, np.int32), []
    example = " > ".join(unknown[0])[:100]
    if len(unknown) == len(labels):
        raise InputError(
            f"{path}: no label is a category of the test set. It has {example!r}, and the test "
            f"set has {' > '.join(known.path(known.size - 1))!r}. Write both in the same way, or "
            "give the taxonomy that links them."
        )
    taxonomy = known.extended(unknown)
    nodes = [node or taxonomy.find(label) for label, node in zip(labels, found, strict=True)]
    note = f"Predicted labels that the test set lacks count as wrong: {len(unknown):,}, such as "
    return taxonomy, np.array(nodes, np.int32), [f"{note}{example!r}."]


def _decisions(
    listed: CSR, n_true: np.ndarray, probable: bool, threshold: float | None
) -> tuple[CSR, str]:
    """Return the labels that count as given and, if the file is taken for a ranking, which."""
    if threshold is not None:
        return listed.where(listed.data >= np.float32(threshold)), ""
    lengths = np.diff(listed.indptr)
    # A top-k list is as long for most documents as for any, and longer than their labels.
    if not np.median(lengths) == lengths.max() > max(np.median(n_true), 1):
        return listed, ""
    if not probable and (listed.data == 1).all() and n_true.max() > 1:
        return listed, ""
    if n_true.max() <= 1:
        return listed.head(1), "Its best label counts as the prediction."
    if probable:
        how = f"Labels that score {_LIKELY} or more count as predicted; a threshold changes that."
        return listed.where(listed.data >= _LIKELY), how
    return listed, "All its labels count as predicted; a threshold changes that."
