"""Checking where results will go, before any work is done."""

import os
from collections.abc import Iterable
from pathlib import Path

from taxotext.errors import InputError
from taxotext.review.sheet import first_reviewed_row


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """No output may be an input, lie in an input folder, or be another output or hold a review."""
    taken = [Path("/dev/stdin") if str(path) == "-" else path for path in inputs if path]
    for output in outputs:
        if output is None or str(output) == "-":
            continue
        target = output.resolve()
        for other in taken:
            if target.is_relative_to(other.resolve()) or (
                target.is_file() and other.exists() and target.samefile(other)
            ):
                raise InputError(f"Writing {output} would change {other}. Name another file.")
        folder = (
            next(parent for parent in target.parents if parent.exists())
            if target.parents
            else target
        )
        if target.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(f"{output} cannot be written. Name a file in a writable folder.")
        if target.is_file() and (row := first_reviewed_row(target)):
            raise InputError(
                f"{output} has been reviewed (row {row}), and writing it would lose that work. "
                "Name another file, or delete it first."
            )
        taken.append(output)
