"""What the audited rows of a reviewed file say about the accepted ones."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from taxotext.model.validation import wilson
from taxotext.review.sheet import ACCEPT, AUDIT, REVIEW


@dataclass
class Audit:
    decisions: Counter[str] = field(default_factory=Counter)  # of all the rows
    reviewed: dict[str, list[str]] = field(default_factory=dict)  # texts, by their decision
    right: int = 0  # of the audited rows

    def add(self, decision: str, text: str, is_right: bool | None) -> None:
        """Count a row. `is_right` is None unless the reviewer decided it."""
        self.decisions[decision] += 1
        if is_right is not None:
            self.reviewed.setdefault(decision, []).append(text)
            self.right += is_right and decision == AUDIT

    def stands_for(self) -> dict[str, float]:
        """Return for each reviewed text how many of the file's rows it stands for, if audited."""
        sizes = {
            AUDIT: self.decisions[ACCEPT] + self.decisions[AUDIT],
            REVIEW: self.decisions[REVIEW],
        }
        found = {kind: texts for kind, texts in self.reviewed.items() if kind in sizes}
        weights = {
            text: sizes[kind] / len(texts) for kind, texts in found.items() for text in texts
        }
        return weights if AUDIT in found else {}

    def describe(self) -> list[str]:
        if not (size := len(self.reviewed.get(AUDIT, ()))):
            return []
        low, high = (wilson(np.array(self.right), np.array(size), z) for z in (-1.96, 1.96))
        return [
            f"Of {size:,} audited rows, {self.right:,} were right: the accepted rows have a "
            f"precision of {self.right / size:.1%} (95% interval {low:.1%} to {high:.1%})."
        ]
