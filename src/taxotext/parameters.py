"""The parameters that learners and policies declare, and the tables that list them."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, cast

from taxotext.errors import InputError


@dataclass(frozen=True)
class Parameter:
    default: Any
    # From text or a Python value to the value used. Raises ValueError if it is not `allowed`.
    read: Callable[[Any], Any]
    allowed: str

    @property
    def shown(self) -> str:
        """The default, as it would be typed."""
        values = self.default if isinstance(self.default, list) else [self.default]
        return ",".join(
            f"{each:g}" if isinstance(each, float) else str(each).lower() for each in values
        )

    def value_of(self, name: str, given: Any) -> Any:
        try:
            return self.read(given)
        except ValueError, TypeError:
            raise InputError(f"{name} is {given!r}. Give {self.allowed}.") from None


@dataclass(frozen=True)
class Method[Kind]:
    """A line of a table. `module` is imported only when the method is used."""

    module: str
    summary: str
    parameters: dict[str, Parameter] = field(default_factory=dict)
    needs_counts: bool = False  # it cannot take negative values
    mixes: tuple[str, ...] = ()  # its parameters that name the learners that it chooses between

    def load(self) -> Kind:
        return cast(Kind, import_module(self.module))


def _checked(convert: Callable[[Any], Any], holds: Callable[[Any], bool]) -> Callable[[Any], Any]:
    def read(given: Any) -> Any:
        value = convert(given)
        if isinstance(given, bool) or not holds(value):
            raise ValueError(given)
        return value

    return read


def whole(default: int | None, least: int, most: int = 10**9) -> Parameter:
    check = _checked(float, lambda value: least <= value <= most and value.is_integer())
    return Parameter(
        default, lambda given: int(check(given)), f"a whole number, {least} to {most:,}"
    )


def real(default: float, least: float, most: float = math.inf) -> Parameter:
    allowed = f"a number from {least:g} to {most:g}"
    return Parameter(default, _checked(float, lambda value: least <= value <= most), allowed)


def choice(*names: str) -> Parameter:
    """The first is the default."""
    read = _checked(lambda given: str(given).lower().replace("_", "-"), names.__contains__)
    return Parameter(names[0], read, "one of " + ", ".join(names))


def switch(default: bool) -> Parameter:
    words = choice("yes", "true", "1", "no", "false", "0")
    return Parameter(default, lambda given: words.read(str(given))[0] in "yt1", "yes or no")


def text(default: str) -> Parameter:
    return Parameter(default, _checked(os.fspath, bool), "a name or a path")
