"""What the library raises and warns of when the input, and not the code, is at fault."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A mistake in the user's data or settings. The message names the cause and the remedy."""


class ConvergenceWarning(UserWarning):
    """A solver stopped at its limit of passes."""


def nearest(name: str, known: Iterable[str]) -> str:
    """The known name that `name` most resembles."""
    return next(iter(get_close_matches(name, list(known), n=1, cutoff=0)), "")


def first_line(error: BaseException) -> str:
    """Return the start of another library's message, to go inside a sentence of ours."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
