"""How an encoder reads a text, and how it pools the vectors of the tokens into one."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np

MAX_TOKENS = 128

# From (tokens, dimensions) to (dimensions,), by the names that sentence-transformers uses.
# Each also takes a tensor of PyTorch's.
POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens[tokens.argmax(axis=0), range(tokens.shape[1])],
    "mean": lambda tokens: tokens.mean(axis=0),
    "lasttoken": lambda tokens: tokens[-1],
    "graph": lambda pooled: pooled,  # the graph pools for itself
}


@dataclass(frozen=True)
class Settings:
    pooling: str = "mean"
    prefix: str = ""
    lowercase: bool = False
    lowers_capitals: bool = False  # of a text with no small letter, which it would spell out
    max_tokens: int = MAX_TOKENS
    truncate_dim: int = 0  # how many of the first dimensions are kept; 0 is all

    def __post_init__(self) -> None:
        typed = all(type(getattr(self, field.name)) is field.type for field in fields(self))
        if not typed or self.pooling not in POOLINGS or not 2 < self.max_tokens <= MAX_TOKENS:
            raise ValueError(f"impossible settings: {self}")
