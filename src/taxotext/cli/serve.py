"""taxotext serve"""

import logging
from importlib.util import find_spec
from pathlib import Path

from taxotext.cli.console import Saying
from taxotext.errors import InputError


def run(path: Path, host: str, port: int) -> None:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError("Serving needs FastAPI and Uvicorn. Run: pip install 'taxotext[serve]'")
    from taxotext.server.running import serve

    logging.getLogger("taxotext").handlers = [Saying()]  # the server's log has more than warnings
    serve(path, host, port)
