"""The model file. docs/architecture.md describes the format.

Every later release must open what this one writes: raise VERSION for any change, migrate the
earlier versions in `migrations.py`, and add a model of the new one to tests/model/formats.
"""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from taxotext._kernels.csr import check_finite, check_range
from taxotext.array_file import Stored, read_arrays, write_arrays
from taxotext.errors import InputError
from taxotext.features.analyzer import Analyzer
from taxotext.features.featurizer import Featurizer
from taxotext.features.lexicon import Lexicon
from taxotext.files import PathLike
from taxotext.model.conventions import Columns, LabelStyle, PythonTypes
from taxotext.model.migrations import migrate
from taxotext.model.model import Model
from taxotext.model.ranking import Ranker
from taxotext.model.repeats import Repeats
from taxotext.model.reviewed import ReviewedTexts
from taxotext.model.validation import PrecisionCurve
from taxotext.recipes import LINEAR
from taxotext.scorers import SCORERS, scorer_class
from taxotext.scorers.base import Scorer, Shape
from taxotext.taxonomy import Hierarchy, Taxonomy

VERSION = 3
_TEXTS = ("names", "titles", "descriptions")
_RANKER = ("proposers", "signals", "floors", "least_extra", "gate", "cutoffs")

Contents = tuple[dict[str, np.ndarray], dict[str, Any]]  # arrays and metadata


def save_model(model: Model, path: PathLike) -> None:
    arrays, metadata = _tree_contents(model.taxonomy, model.tree, model.category)
    more_arrays, more_metadata = _featurizer_contents(model.featurizer)
    arrays |= more_arrays | {"counts": model.counts}
    for scorer in model.scorers.values():
        arrays |= scorer.arrays()
    for part in (model.validation, model.lexicon, model.repeats, model.reviewed):
        arrays |= part.arrays() if part else {}
    arrays |= {f"ranker.{at}": ranker.weights for at, ranker in enumerate(model.rankers)}
    metadata |= more_metadata | {
        "multilabel": model.multilabel,
        "scorers": list(model.scorers),
        "rankers": [{key: getattr(ranker, key) for key in _RANKER} for ranker in model.rankers],
        "at_least_one": model.at_least_one,
        "beam": model.beam,
        "settings": model.settings,
        "style": asdict(model.style),
        "columns": asdict(model.columns),
        "types": asdict(model.types),
    }
    metadata |= {"aliases": model.taxonomy.aliases} if model.taxonomy.aliases else {}
    write_arrays(path, "model", VERSION, arrays, metadata)


def load_model(path: PathLike, mapped: bool = False) -> Model:
    """Return the model in a file of any format. Each array is checked before a kernel sees it.

    `mapped` is as for `read_arrays`.
    """
    with read_arrays(path, "model", VERSION, mapped) as stored:
        migrate(stored)
        metadata, (taxonomy, tree, category) = stored.metadata, _read_tree(stored)
        if aliases := _typed(metadata.get("aliases", {}), dict):
            taxonomy.aliases = dict(zip(aliases, _texts(list(aliases.values())), strict=True))
        featurizer, multilabel = _read_featurizer(stored), _typed(metadata["multilabel"], bool)
        counts, beam = stored.array("counts", np.int32, length=tree.size), metadata["beam"]
        check_range(counts, 2**31 - 1, "counts")
        if not 1 <= _typed(beam, int) <= 1 << 20:
            raise InputError("It has no beam.")
        names = _texts(metadata["scorers"])
        shape = Shape(tree, counts, len(featurizer.idf), featurizer.analyzer is not None)
        if LINEAR not in names or set(names) - set(SCORERS):
            raise InputError(f"It needs the scorers {', '.join(names)}, which are not all here.")
        scorers = {name: scorer_class(name).read(stored, shape) for name in names}
        model = Model(
            taxonomy,
            tree,
            category,
            counts,
            multilabel,
            featurizer,
            scorers,
            tuple(
                _read_ranker(stored, at, scorers, multilabel)
                for at in range(len(_typed(metadata["rankers"], list)))
            ),
            beam,
            _typed(metadata["settings"], dict),
            _read_style(metadata["style"]),
            _read_columns(metadata["columns"]),
            _read_types({**metadata["types"]}),
            _typed(metadata["at_least_one"], bool),
            PrecisionCurve.read(stored) if metadata["rankers"] else None,
            Lexicon.read(stored, featurizer),
            Repeats.read(stored, tree.is_leaf),
            ReviewedTexts.read(stored),
        )
        if not len(model.answerable):
            raise InputError("It has no trained leaf.")
        return model


def _read_ranker(
    stored: Stored, at: int, scorers: Mapping[str, Scorer], multilabel: bool
) -> Ranker:
    given = stored.metadata["rankers"][at]
    proposers, signals = tuple(_texts(given["proposers"])), tuple(_texts(given["signals"]))
    known = {name for scorer in scorers.values() for name in scorer.signals}
    if LINEAR not in proposers or set(proposers) - set(scorers) or not set() < {*signals} <= known:
        raise InputError("Its ranker does not fit its scorers.")
    weights = stored.array(f"ranker.{at}", np.float64, length=2 * len(signals) + 1)
    check_finite(weights, "ranker")
    floors = _typed(given["floors"], dict)
    if set(floors) - set(signals) or not all(0 < floor < 1e6 for floor in floors.values()):
        raise InputError("Its ranker's floors are malformed.")
    floors = dict(sorted(floors.items()))
    return Ranker(
        proposers,
        signals,
        weights,
        multilabel,
        floors,
        _typed(given["least_extra"], float),
        _typed(given["gate"], float),
        {name: _typed(value, float) for name, value in _typed(given["cutoffs"], dict).items()},
    )


def _typed[Kind](value: Any, kind: type[Kind]) -> Kind:
    if type(value) is not kind:
        raise InputError(f"A value that should be a {kind.__name__} is not.")
    return value


def _texts(values: object) -> list[str]:
    texts = _typed(values, list)
    "".join(texts)  # which raises on anything else
    return texts


def _record[Kind](kind: type[Kind], given: dict[str, Any]) -> Kind:
    """Return the dataclass `kind`, whose fields are plain values, with their types checked."""
    for name, wanted in kind.__annotations__.items():
        if name in given and not isinstance(given[name], wanted):
            raise InputError(f"{name} has the wrong type.")
    return kind(**given)


def _read_types(given: dict[str, Any]) -> PythonTypes:
    indicators = tuple(_texts(given.pop("indicators", [])))
    return replace(_record(PythonTypes, given), indicators=indicators)


def _read_style(given: dict[str, Any]) -> LabelStyle:
    style = _record(LabelStyle, given)
    style.syntax.parse("")  # which checks the separators
    return style


def _read_columns(given: dict[str, Any]) -> Columns:
    text, label = (tuple(_texts(given[key])) for key in ("text", "label"))
    return Columns(text, label, _typed(given.get("weight") or "", str) or None)


def _tree_contents(taxonomy: Taxonomy, tree: Hierarchy, category: np.ndarray) -> Contents:
    arrays = {"taxonomy.parent": taxonomy.parent, "taxonomy.child": taxonomy.child}
    if not (
        np.array_equal(tree.parent, taxonomy.parent) and np.array_equal(tree.child, taxonomy.child)
    ):
        arrays |= {"tree.parent": tree.parent, "tree.child": tree.child}
    return arrays | {"category": category}, {key: getattr(taxonomy, key) for key in _TEXTS}


def _read_tree(stored: Stored) -> tuple[Taxonomy, Hierarchy, np.ndarray]:
    def edges(prefix: str) -> list[np.ndarray]:
        return [stored.array(f"{prefix}.{end}", np.int32) for end in ("parent", "child")]

    names, *texts = (_texts(stored.metadata[key]) for key in _TEXTS)
    parent, child = edges("taxonomy")
    taxonomy, category = Taxonomy(parent, child, names, *texts), stored.array("category", np.int32)
    tree: Hierarchy = taxonomy
    if "tree.parent" in stored.arrays:
        parent, child = edges("tree")
        tree = Hierarchy(parent, child, len(category))
    check_range(category, taxonomy.size, "category")
    if len(category) != tree.size or set(map(len, texts)) - {0, len(names)}:
        raise InputError("Its tree does not fit its taxonomy.")
    return taxonomy, tree, category


def _featurizer_contents(featurizer: Featurizer) -> Contents:
    analyzer = featurizer.analyzer and asdict(featurizer.analyzer)
    metadata = {
        "analyzer": analyzer,
        "weighting": featurizer.weighting,
        "words": featurizer.n_words,
    }
    return featurizer.arrays(""), metadata


def _read_featurizer(stored: Stored) -> Featurizer:
    metadata = stored.metadata
    analyzer = None
    if given := metadata["analyzer"]:
        digits, pairs = _typed(given["digits"], bool), _typed(given["pairs"], bool)
        stop_words, prefix = tuple(_texts(given["stop_words"])), _typed(given["prefix"], int)
        analyzer = Analyzer(digits, given["stemmer"], stop_words, pairs, prefix)
        analyzer.check()
    n_words = _typed(metadata["words"], int)
    return Featurizer.read(stored, "", analyzer, metadata["weighting"], n_words)
