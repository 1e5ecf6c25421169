"""Bringing training data up to date with reviewed files and a map of categories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache

import numpy as np

from taxotext.dataset import Dataset
from taxotext.errors import InputError
from taxotext.features.duplicates import text_keys
from taxotext.files import PathLike
from taxotext.io.source import Layout, concatenate
from taxotext.model.conventions import BEFORE_NAME, LabelStyle
from taxotext.model.model import Model
from taxotext.review.category_map import CategoryMap, read_map
from taxotext.review.corrections import Reviewed, overridden, read_reviewed
from taxotext.review.names import Finder, folded
from taxotext.review.sheet import RESERVED
from taxotext.taxonomy import ROOT, Labels, Path, Taxonomy
from taxotext.taxonomy.labels import NONE, SKIP, fold
from taxotext.training.matching import matched_style

_MOST_PROBLEMS = 50


@dataclass(frozen=True)
class Revision:
    dataset: Dataset
    taxonomy: Taxonomy | None  # None where the labels' paths make it
    undecided: Dataset  # the rows of split categories, with their old labels
    options: list[list[list[Path]]]  # for each of those rows and labels, what it may become
    notes: list[str]
    map_stamp: str  # of this map, or else the earlier model's
    stands_for: dict[str, float]  # by folded text, from the files that have an audit

    def describe_forgotten(self, earlier: Model, has_data: bool) -> list[str]:
        """Return a note on the earlier model's texts that are gone. With no data named, raise."""
        parts = self.dataset.documents, self.undecided.documents
        if earlier.reviewed:  # which finds no fewer than a count of distinct texts would
            texts = [text for part in parts if isinstance(part, list) for text in part]
            gone = earlier.reviewed.count_missing(text_keys(texts)[:, 0])
        else:
            gone = int(earlier.counts[ROOT]) - len(self.dataset) - len(self.undecided)
        if gone <= 0:
            return []
        fewer = f"The new model is not given {gone:,} of the texts that the old one learned from."
        if not has_data:
            raise InputError(
                f"{fewer} A model does not keep its rows. Name its data again, and each earlier "
                "round with its own --corrections, or train without --like."
            )
        return [fewer]


def revise(
    data: Dataset,
    layout: Layout,
    taxonomy: Taxonomy | None = None,
    corrections: Sequence[PathLike] = (),
    map_file: PathLike | None = None,
    earlier: Model | None = None,
) -> Revision:
    """Return `data` with the corrections, oldest first, and then the map applied.

    `taxonomy` is the new one. Without it, one that the earlier model was given is used.
    """
    inherited = earlier.taxonomy if earlier and earlier.style.given_taxonomy else None
    paths = _paths(data)
    own = [Finder(Taxonomy.from_paths(paths))] if paths else []
    old = [Finder(earlier.taxonomy)] if earlier else []
    before = old + own if inherited else own + old
    after = Finder(taxonomy) if taxonomy else None
    changes = None
    if map_file:
        if not before and not after:
            raise InputError("A map needs something to change. Give data or an earlier model.")
        changes = CategoryMap(read_map(map_file, layout.syntax), before, after)
        if inherited and not taxonomy:
            after = Finder(changes.applied_to(inherited))
    elif inherited and not taxonomy:
        after = old[0]
    taxonomy = after.taxonomy if after else None
    known = [after] if after else []
    if changes or not after:
        known = before + known
    if changes and not after and changes.new_paths:
        known.append(Finder(Taxonomy.from_paths(changes.new_paths)))

    notes: list[str] = []
    stands_for: dict[str, float] = {}
    settled: set[str] = set()  # texts that were reviewed after the map's changes
    if corrections:
        multilabel = earlier.multilabel if earlier else any(len(row) > 1 for row in data.labels)
        reader = after or next(iter(known), None) or Finder(Taxonomy.from_paths(["?"]))
        # Without the data's encoding, format and sheet, since a reviewer saves in other ways.
        layouts = [Layout(layout.text, layout.label, layout.syntax)]
        if earlier:
            layouts.append(Layout(earlier.columns.text, earlier.columns.label, layout.syntax))
        files, problems = [], []
        for path in corrections:
            file = read_reviewed(path, layouts, reader, multilabel)
            notes.append(
                f"{path}: {len(file.rows):,} reviewed, {file.skipped:,} not reviewed and left out."
                + " Was it saved after the review?" * (not len(file.rows))
            )
            notes += file.audit.describe()
            stands_for |= file.audit.stands_for()
            is_new = bool(changes and changes.stamp in file.map_stamps)
            if changes and file.map_stamps and not is_new:
                notes.append(f"{path} was made after another map, so this one applies to it.")
            finders = known[::-1] if is_new else known
            files.append(_located(file, finders, after is None, changes, notes))
            problems += file.problems
            for text in file.rows.documents if changes else ():
                (settled.add if is_new else settled.discard)(fold(str(text)))
        if problems:
            more = [f"And {len(problems) - _MOST_PROBLEMS:,} more."] * (
                len(problems) > _MOST_PROBLEMS
            )
            raise InputError("\n".join(problems[:_MOST_PROBLEMS] + more))

        @cache
        def meaning(labels: Labels) -> object:
            return {folded(_whole(path, known) or path) for path in labels}

        reviewed = concatenate(files)
        # A row that was skipped replaces no earlier label.
        is_skipped = np.array([SKIP in row for row in reviewed.labels], bool)
        data, note = overridden(data, reviewed.take(np.flatnonzero(~is_skipped)), meaning)
        if is_skipped.any():
            data = concatenate([data, reviewed.take(np.flatnonzero(is_skipped))])
            note += f" Skipped: {is_skipped.sum():,}."
        notes.append(note)

    style = earlier.style if earlier and inherited else LabelStyle()
    if taxonomy and (paths or not inherited):
        style = matched_style(style, [(path,) for path in paths], taxonomy)

    @cache
    def options(path: Path, mapped: bool) -> list[Path]:
        if path in (NONE, SKIP):
            return [path]
        found = changes.destinations(path) if changes and mapped else [path]
        if not after or (found == [path] and path in paths):
            return found
        return [_written(each, after, style) for each in found]

    texts = data.documents if settled and isinstance(data.documents, list) else [""] * len(data)
    choices = [
        [options(path, not settled or fold(text) not in settled) for path in row]
        for text, row in zip(texts, data.labels, strict=True)
    ]
    split = np.array([any(len(each) > 1 for each in row) for row in choices], bool)
    labels = [tuple(dict.fromkeys(each[0] for each in row)) for row in choices]
    dataset = replace(data, labels=labels).take(np.flatnonzero(~split))
    if changes:
        changed = sum(
            any(
                folded(_whole(a, known) or a) != folded(_whole(b, known) or b)
                for a, (b, *_) in zip(old_row, row, strict=True)
            )
            for old_row, row, left in zip(data.labels, choices, split, strict=True)
            if not left and [[path] for path in old_row] != row
        )
        notes.append(f"Rows that the map relabelled: {changed:,}.")
        notes += [
            f"{change.place}: no old category is {' > '.join(change.old)!r}. Check its name."
            for change in changes.unknown[:3]
        ]
        waiting = [path for row in np.flatnonzero(split) for each in choices[row] for path in each]
        if not taxonomy:
            taxonomy = _with_unused(_paths(dataset), [*changes.new_paths, *waiting])
    rows = np.flatnonzero(split)
    stamp = changes.stamp if changes else earlier.style.map_stamp if earlier else ""
    left = data.take(rows), [choices[row] for row in rows]
    return Revision(dataset, taxonomy, *left, notes, stamp, stands_for)


def relabelled(test: Dataset, model: Model, map_file: PathLike | None) -> Dataset:
    """Return a test set with its old labels mapped. Rows of a split category lose theirs."""
    if not map_file or not (paths := _paths(test)):
        return test
    after = Finder(model.taxonomy)
    changes = read_map(map_file, model.style.syntax)
    moves = cache(CategoryMap(changes, [Finder(Taxonomy.from_paths(paths))], after).destinations)
    labels = [
        tuple(moves(path)[0] for path in row) * all(len(moves(path)) == 1 for path in row)
        for row in test.labels
    ]
    return replace(test, labels=labels)


def _paths(dataset: Dataset) -> set[Path]:
    return {path for row in set(dataset.labels) for path in row} - {NONE, SKIP}


def _whole(path: Path, finders: Sequence[Finder]) -> Path | None:
    return next(filter(None, (finder.path(path) for finder in finders)), None)


def _written(path: Path, finder: Finder, style: LabelStyle) -> Path:
    """Return the label as the training data would have it. An unknown one is left to be refused."""
    if not (node := finder.find(path)):
        return path
    whole = style.path(finder.taxonomy, node)
    label = (style.around_id.replace("{}", whole[-1]),) if style.bare_names else whole
    return label if finder.taxonomy.find(label) == node else finder.taxonomy.path(node)


def _with_unused(used: set[Path], more: list[Path]) -> Taxonomy | None:
    """Return the tree of all the paths, or None if the `used` ones make it alone."""
    above = {folded(path[:depth]) for path in used for depth in range(1, len(path) + 1)}
    return None if above.issuperset(map(folded, more)) else Taxonomy.from_paths([*used, *more])


def _located(
    file: Reviewed,
    finders: Sequence[Finder],
    may_add: bool,
    changes: CategoryMap | None,
    notes: list[str],
) -> Dataset:
    """Return the rows with whole paths for labels. With `may_add`, a path may be a new category.

    Any other label that is no category is added to the file's problems.
    """
    rows, found = file.rows, {path: path for path in (NONE, SKIP)}
    for row, labels in enumerate(rows.labels):
        for path in (path for path in labels if path not in found):
            whole = _whole(path, finders)
            if len(path) == 1 and (reserved := RESERVED.get(fold(path[0]))):
                # A category of that name has a path or an id, unless it is at the top.
                whole = (
                    whole
                    if whole and len(whole) == 1 and folded(whole) == folded(path)
                    else reserved
                )
            if whole is None and changes:  # a category that only the map still knows
                forms = path, (*path[:-1], path[-1].partition(BEFORE_NAME)[0])
                whole = next((each for each in forms if changes.destinations(each) != [each]), None)
            if whole is None and finders:
                names = finders[0].called
                # A bare word may be a remark, and a near miss is a slip of the hand.
                slip = get_close_matches(fold(path[-1]), names, 1, 0.85)
                if not may_add or len(path) == 1 or slip:
                    why = finders[0 if may_add else -1].taxonomy.why_unknown(path)
                    file.problems.append(f"{rows.where(row)}: {why}")
                    continue
                notes.append(f"{rows.where(row)} adds the category {' > '.join(path)!r}.")
            found[path] = whole or path
    return replace(
        rows, labels=[tuple(found.get(path, path) for path in row) for row in rows.labels]
    )
