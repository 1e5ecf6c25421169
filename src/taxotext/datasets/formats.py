"""The formats of a configured corpus, and the files that it needs. Imports nothing heavy."""

from collections.abc import Mapping
from typing import Any

FORMATS = ("reuters21578", "lyrl2004", "lshtc", "bgc", "table", "pydocs")

Spec = Mapping[str, Any]


def listed(spec: Spec, key: str) -> list[str]:
    """Return the setting `key`, which is one name or several, as a list."""
    value = spec.get(key) or []
    return [value] if isinstance(value, str) else list(value)


def spec_files(spec: Spec) -> list[str]:
    """Return the corpus's file names. With an archive, the other names are its members."""
    roles = ["archive"] if spec.get("archive") else ["train", "test", "taxonomy", "qrels"]
    return list(dict.fromkeys(name for role in [*roles, "pool"] for name in listed(spec, role)))
