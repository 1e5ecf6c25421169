"""Lists and objects that were exported into a cell, as JSON or as Python and NumPy print them."""

import ast
import json
import re
import warnings
from collections.abc import Mapping

from taxotext.errors import InputError

_TOKEN = re.compile(r"""u?'(?:[^'\\]|\\.)*+'|u?"(?:[^"\\]|\\.)*+"|[\w.+-]+|['"].*|\S""", re.DOTALL)
_AS_JSON = {"None": "null", "nan": "null", "True": "true", "False": "false", "(": "[", ")": "]"}
# What names an object, in order of preference. A `label` beside a `uri` is only its caption.
_NAME_KEYS = ("name", "title", "uri", "label", "text", "value", "category")
_ID_KEYS = ("@id", "id", "code", "url", "href", "link")


def read_literal(text: str) -> object:
    """Return the list or dict that `text` spells, or None. Numbers stay text: 1.10 is not 1.1."""
    for spelling in (str, _as_json):
        try:
            return json.loads(spelling(text), parse_float=str, parse_int=str, strict=False)
        except ValueError, SyntaxError, RecursionError:
            continue
    return None


def _as_json(text: str) -> str:
    # Token by token, since Python would read NumPy's ['a' 'b'] as ['ab'].
    parts: list[str] = []
    for token in _TOKEN.findall(text):
        if token.startswith(("'", '"', "u'", 'u"')):
            with warnings.catch_warnings(action="ignore"):  # about escapes such as \/
                value = ast.literal_eval(token)
            if not isinstance(value, str):
                raise ValueError(token)
            token = json.dumps(value)
        token = _AS_JSON.get(token, token) + "0" * token.endswith(".")  # NumPy prints 1.0 as 1.
        if token == ",":
            continue
        if parts and parts[-1] not in ("[", "{", ":") and token not in ("]", "}", ":"):
            parts.append(",")
        parts.append(token)
    return "".join(parts)


def fields(item: Mapping[object, object]) -> dict[str, object]:
    """Return an object's fields under lower-case keys, without the empty ones."""
    kept = {k: v for k, v in item.items() if v is not None and not (isinstance(v, str) and not v)}
    return {str(key).lower(): value for key, value in kept.items()}


def name_of(item: Mapping[object, object]) -> object:
    """Return what names an object such as {"name": "Home", "url": "/"}, or None if it is empty."""
    found = fields(item)
    if isinstance(inner := found.get("item"), Mapping):  # schema.org's ListItem
        found = fields(inner) | found
    ending = [key for key in found if key.endswith(("name", "title"))]
    for key in (*_NAME_KEYS, *ending, *_ID_KEYS):
        if key in found and not isinstance(found[key], Mapping | list):
            return found[key]
    if not found:
        return None
    raise InputError(
        f"A label is a mapping with the keys {', '.join(found)[:200]}, and none is its name. "
        "Give it a 'name' or a 'uri', or give a path."
    )
