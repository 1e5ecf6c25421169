"""The command line. `app` declares the commands, and each has a module that does its work."""

import logging
import os
import sys
import warnings

from taxotext.errors import InputError
from taxotext.process import STOPPED, collect_less_garbage, unwind_when_stopped


def main() -> None:
    collect_less_garbage()
    unwind_when_stopped()
    from taxotext.cli.app import app
    from taxotext.cli.console import Saying, say

    logging.getLogger("taxotext").handlers = [Saying(logging.WARNING)]
    warnings.showwarning = lambda message, *place: say(f"Warning: {message}")
    try:
        app(prog_name="taxotext")
    except SystemExit as ended:
        if ended.code in STOPPED:  # Scratch files are gone; do not wait for running kernels.
            os._exit(int(ended.code))
        raise
    except InputError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        say(f"Error: {place}{error.strerror or error}. Check the path and the free space.")
        sys.exit(1)
    except MemoryError:
        say("Error: out of memory. Use fewer threads or documents, or --learner svm.")
        sys.exit(1)
