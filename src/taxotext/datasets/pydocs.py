"""A corpus that needs no download: the docstrings of installed libraries, by where they live."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib import metadata
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from taxotext.errors import InputError
from taxotext.io.tables.header import Record
from taxotext.taxonomy.labels import fold

PACKAGES = ("numpy", "scipy", "sklearn")
# The best documented parts, few enough that a whole grid of experiments takes seconds.
_SUBPACKAGES, _MODULES = 9, 4
_FEWEST_DOCUMENTS, _MOST_DOCUMENTS, _FEWEST_WORDS = 8, 60, 10
_SKIPPED = {"tests", "testing", "externals", "_external", "_lib", "distutils", "f2py"}


def docstrings(packages: Sequence[str] = PACKAGES) -> Iterator[Record]:
    """Yield records of `id`, `text` and `label` (package > subpackage > module), by parsing."""
    seen: set[str] = set()
    for package in packages:
        spec = find_spec(package)
        if spec is None or spec.origin is None:
            raise InputError(f"The corpus pydocs reads {package}, which is not installed.")
        root = Path(spec.origin).parent
        for path in _modules(root):
            subpackage, *module = (
                part.lstrip("_") for part in path.relative_to(root).with_suffix("").parts
            )
            label = f"{package} > {subpackage} > {'.'.join(module)}"
            found = {fold(text): text for text in _docstrings(path)}
            fresh = [key for key in found if key not in seen][:_MOST_DOCUMENTS]
            if len(fresh) >= _FEWEST_DOCUMENTS:
                for key in fresh:
                    seen.add(key)
                    yield {"id": len(seen), "text": found[key], "label": label}


def stamps() -> dict[str, str]:
    """Return the versions of the packages, with which the corpus changes."""
    return {name: metadata.version(name.replace("sklearn", "scikit-learn")) for name in PACKAGES}


def _modules(root: Path) -> Iterator[Path]:
    """Yield modules ranked by their count of triple quotes: parsing all would take a minute."""
    quotes: dict[str, dict[Path, int]] = defaultdict(dict)
    for path in sorted(root.glob("*/**/*.py")):
        parts = path.relative_to(root).parts
        if _SKIPPED.isdisjoint(parts) and path.stem != "__init__":
            quotes[parts[0]][path] = path.read_bytes().count(b'"""')
    for counts in islice(
        sorted(quotes.values(), key=lambda each: -sum(each.values())), _SUBPACKAGES
    ):
        yield from sorted(counts, key=lambda path: -counts[path])[:_MODULES]


def _docstrings(path: Path) -> Iterator[str]:
    with warnings.catch_warnings(action="ignore"):
        nodes: list[ast.Module | ast.ClassDef | ast.FunctionDef] = [ast.parse(path.read_bytes())]
    for node in nodes:
        nodes += [child for child in node.body if isinstance(child, ast.ClassDef | ast.FunctionDef)]
        text = ast.get_docstring(node) or ""
        if len(text.split()) >= _FEWEST_WORDS:
            yield text
