"""A taxonomy in JSON or YAML, nested or not, as a table with a row for each category."""

import re
from itertools import count
from typing import Any

from taxotext.errors import InputError
from taxotext.io.streams import Stream
from taxotext.io.tables.header import InputTable, Record
from taxotext.io.tables.json_lines import read_json
from taxotext.io.taxonomy_file.headings import Columns, having
from taxotext.limits import MAX_CATEGORIES, MAX_DEPTH
from taxotext.taxonomy.labels import as_name

_WRAPPER = re.compile(r"(?i)categories|taxonomy|data|items|nodes|topics|labels|terms|results|root")


def read_nested(stream: Stream, is_yaml: bool, given: Columns) -> InputTable:
    """Return the categories in order. Nesting becomes a column `parent` or, with no ids, `path`."""
    found: list[tuple[Record, int | None]] = []  # each category's fields, and its parent's place
    visits = count()  # YAML's aliases can repeat a part any number of times

    def key_of(item: Any, role: str, named: str | None = None) -> str | None:
        keys = [key for key, value in item.items() if not isinstance(value, list | dict)]
        return named if named in keys else next(iter(having(role, keys)), None)

    def is_category(item: Any) -> bool:
        """Return whether it is an object with a category's fields, and not one of names."""
        if not isinstance(item, dict):
            return False
        named = any(key_of(item, role) for role in ("id", "name", "path", "description"))
        return bool(named or having("children", list(item)) or set(given.named) & set(item))

    def add(value: Any, parent: int | None, depth: int, key: str | None = None) -> None:
        if depth > 2 * MAX_DEPTH or next(visits) > 3 * MAX_CATEGORIES:
            raise InputError(f"{stream.name} has more levels or categories than the limits allow.")
        if isinstance(value, list):
            for item in value:
                add(item, parent, depth + 1)
        elif is_category(value):
            lists = {k: v if isinstance(v, list) else [v] for k, v in value.items()}
            children = having("children", list(value))
            below = [
                k
                for k, items in lists.items()
                if any(map(is_category, items)) and not having("parent", [k])
            ]
            below += [k for k in children if k not in below and not key_of(value, "id", given.id)]
            own = {k: v for k, v in value.items() if k not in below}
            if key and not key_of(value, "id"):
                own["id" if key_of(value, "name") else "name"] = key
            found.append((own, parent))
            place = len(found) - 1
            for each in below:
                add(value[each], place, depth + 1)
        elif isinstance(value, dict):
            for name, inner in value.items():
                if is_category(inner):
                    add(inner, parent, depth + 1, name)
                elif isinstance(inner, list | dict) or not as_name(inner) or inner in ("~", "null"):
                    found.append(({"name": name}, parent))
                    add(inner if isinstance(inner, list | dict) else [], len(found) - 1, depth + 1)
                else:
                    raise InputError(
                        f"{stream.name} has {name!r}: {as_name(inner)[:60]!r}, and it is not clear "
                        "which is a category. Call the fields name and children, or give --name."
                    )
        elif as_name(value):
            found.append(({"name": value}, parent))

    document = _read_yaml(stream) if is_yaml else read_json(stream)
    if isinstance(document, dict) and not key_of(document, "id", given.id):
        inner = [k for k, value in document.items() if isinstance(value, list | dict)]
        if len(inner) == 1 and _WRAPPER.fullmatch(inner[0]):
            document = document[inner[0]]
    add(document, None, 0)
    if any(parent is not None for _, parent in found):
        ids = [key_of(own, "id", given.id) for own, _ in found]
        for (own, parent), id in zip(found, ids, strict=True):
            if all(ids):
                own["parent"] = "" if parent is None else found[parent][0][str(ids[parent])]
            else:
                above: Any = [] if parent is None else found[parent][0]["path"]
                own["path"] = [*above, own.pop(key_of(own, "name", given.name) or id or "", None)]
    columns = list({key: None for own, _ in found for key in own})
    return InputTable(stream.name, columns, enumerate((own for own, _ in found), 1))


def _read_yaml(stream: Stream) -> Any:
    import yaml

    try:  # The base loader makes only text, lists and mappings, so 01 and "no" stay as they are.
        return yaml.load("".join(stream.lines()), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        why = " ".join(str(error).split())[:200]
        raise InputError(f"{stream.name} is not valid YAML ({why}). Correct it.") from None
