"""The server's process: load, warm up, listen, and watch the model's file."""

import gc
import logging
import socket
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from taxotext.errors import InputError
from taxotext.server.app import create_app
from taxotext.server.guard import is_loopback
from taxotext.server.label_app import create_label_app
from taxotext.server.labelling import Labelling
from taxotext.server.served import WatchedModel, log


def serve(path: Path, host: str, port: int) -> None:
    """Answer requests until the process is stopped. Port 0 takes any free one."""
    watched, stop = WatchedModel(path), threading.Event()
    try:
        _run(
            partial(create_app, watched),
            partial(watched.watch, stop),
            f"Serving {path}",
            host,
            port,
        )
    finally:
        stop.set()


def serve_labelling(labelling: Labelling, port: int) -> None:
    """Serve the page for labelling. It writes a file, so only this machine may reach it."""
    app = partial(create_label_app, labelling)
    _run(app, labelling.keep_learning, "Open the page", "127.0.0.1", port)


def _run(
    app: Callable[[str | None], FastAPI],
    meanwhile: Callable[[], None],
    doing: str,
    host: str,
    port: int,
) -> None:
    log.setLevel(logging.INFO)
    # A short command puts off collecting garbage. A server collects often, but not its imports.
    gc.freeze()
    gc.set_threshold(2000)
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        local = is_loopback(address)
        config = uvicorn.Config(
            app(host if local else None),
            log_config=None,
            access_log=False,  # a URL may hold a text
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=10,
        )
        config.load()
        threading.Thread(target=meanwhile, daemon=True).start()
        log.info("%s at http://%s:%d", doing, f"[{host}]" if ":" in host else host, port)
        if not local:
            log.warning("There is no password: whoever reaches this address can use the model.")
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {reason}. Choose another --host or --port."
        ) from None
    # Connections inherit this. Without it, each response waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
