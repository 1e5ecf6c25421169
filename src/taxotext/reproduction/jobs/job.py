"""What every workflow script runs inside."""

import logging
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from taxotext.errors import InputError
from taxotext.memory import peak_bytes
from taxotext.process import collect_less_garbage, unwind_when_stopped
from taxotext.recipes import Recipe
from taxotext.reproduction.sources import read_json


def recipe_of(snakemake: Any) -> Recipe:
    """Return a job's recipe: the one chosen from its grid, or else the config's."""
    chosen = snakemake.input.get("choice")
    return Recipe.from_json(
        read_json(chosen[0])["settings"] if chosen else snakemake.params.settings
    )


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Keep the rule's log. A user's mistake ends as one message there and on the console."""
    collect_less_garbage()
    unwind_when_stopped()
    log, began = logging.getLogger("taxotext"), time.perf_counter()
    console = logging.StreamHandler()
    console.setLevel(logging.WARNING)
    file = logging.FileHandler(Path(snakemake.log[0]), "w", encoding="utf-8")
    logging.basicConfig(format="%(message)s", handlers=[file, console])
    logging.captureWarnings(True)
    log.setLevel(logging.INFO)
    log.info("%s %s, on %d threads", snakemake.rule, dict(snakemake.wildcards), snakemake.threads)
    try:
        yield
    except KeyboardInterrupt:
        os._exit(130)  # without waiting for running kernels
    except Exception as error:
        expected = isinstance(error, InputError | OSError)
        log.error("Error: %s", error if expected else traceback.format_exc())
        sys.exit(1)
    # For choosing a cluster's resources.
    seconds, megabytes = time.perf_counter() - began, peak_bytes() / 1e6
    log.info(f"Done in {seconds:.1f} s, with {megabytes:,.0f} MB at most")
