"""Checking the workflow's config against its schema."""

from collections.abc import Mapping
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from taxotext.errors import InputError, nearest
from taxotext.reproduction import plan


def checked(config: Mapping[str, Any], schema: Mapping[str, Any]) -> dict[str, Any]:
    typed = _typed(config, schema)
    if error := best_match(Draft202012Validator(schema).iter_errors(typed)):
        place = ".".join(map(str, error.absolute_path)) or "the top level"
        if error.validator == "additionalProperties":
            known = error.schema["properties"]
            key = min(set(error.instance) - set(known))
            raise InputError(
                f"The config has an unknown key {key!r} at {place}. The nearest is "
                f"{nearest(str(key), known)!r}. config/README.md lists them all."
            )
        raise InputError(f"The config is wrong at {place}: {error.message}. See config/README.md.")
    plan.check(typed)
    return typed


def _typed(value: Any, schema: Any) -> Any:
    """`--config` gives booleans and nested numbers as text. Convert them where the schema says."""
    schema = schema if isinstance(schema, Mapping) else {}
    if isinstance(value, Mapping):
        named, other = schema.get("properties", {}), schema.get("additionalProperties")
        return {key: _typed(item, named.get(key, other)) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item, schema.get("items")) for item in value]
    read = {"integer": int, "number": float, "boolean": {"true": True, "false": False}.__getitem__}
    try:
        return read[str(schema.get("type"))](value.lower()) if isinstance(value, str) else value  # type: ignore[operator]
    except KeyError, ValueError:
        return value
