"""One file from one address, tried again and resumed when the transfer breaks."""

import gzip
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import requests
import tenacity
from urllib3.exceptions import HTTPError, ReadTimeoutError

from taxotext.errors import InputError
from taxotext.io.streams import DAMAGE

_TRIES = 3  # in a row that bring nothing new
_CONNECT_SECONDS = 5.0
_BUSY = (408, 429, 500, 502, 503, 504)


class _Interrupted(InputError):
    """A failure that another try may get past."""


@dataclass
class _Transfer:
    url: str
    path: Path
    timeout: float
    version: str | None = None  # the ETag or date of the bytes so far
    encoding: str = ""
    furthest: int = 0
    fruitless: int = 0

    def attempt(self) -> None:
        self.fruitless += 1
        try:
            self._receive()
        except requests.ReadTimeout, ReadTimeoutError:
            raise _Interrupted(f"no answer in {self.timeout:g} seconds") from None
        except HTTPError:
            raise _Interrupted("the download was cut short") from None
        except requests.RequestException as error:
            # With no network at all, every run would wait for each address.
            kind = _Interrupted if self.furthest else InputError
            raise kind(f"the connection failed ({type(error).__name__})") from None

    def _receive(self) -> None:
        headers, have = {"Accept-Encoding": "identity"}, self.path.stat().st_size
        if have:
            headers["Range"] = f"bytes={have}-"
            if self.version:  # a file that has changed is then sent whole
                headers["If-Range"] = self.version
        timeouts = min(_CONNECT_SECONDS, self.timeout), self.timeout
        with requests.get(self.url, headers=headers, stream=True, timeout=timeouts) as response:
            if not response.ok:
                kind = _Interrupted if response.status_code in _BUSY else InputError
                raise kind(f"the server answered {response.status_code}")
            said, resumed = response.headers, response.status_code == 206
            if not resumed:
                self.version = said.get("ETag") or said.get("Last-Modified")
                self.encoding = said.get("Content-Encoding", "").lower()
            elif not said.get("Content-Range", "").startswith(f"bytes {have}-"):
                self.path.write_bytes(b"")
                raise _Interrupted("the server sent the wrong part of the file")
            with self.path.open("ab" if resumed else "wb") as file:
                while block := response.raw.read1(1 << 16, decode_content=False):
                    file.write(block)
                    if file.tell() > self.furthest:
                        self.furthest, self.fruitless = file.tell(), 0


def transfer(url: str, path: Path, timeout: float, gzipped: bool) -> None:
    """Write the file at `url` to `path`. `gzipped` says that the file itself is a gzip file."""
    path.write_bytes(b"")
    state = _Transfer(url, path, timeout)
    tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(_Interrupted),
        stop=lambda _: state.fruitless >= _TRIES,
        wait=lambda _: timeout / 10 * 2**state.fruitless,
        reraise=True,
    )(state.attempt)
    if state.encoding in ("gzip", "x-gzip"):
        _decode(path, gzipped)


def _decode(path: Path, gzipped: bool) -> None:
    """Undo the server's compression. Some servers only mean that the file is a gzip file."""
    with tempfile.TemporaryFile(dir=path.parent) as decoded:
        try:
            with gzip.open(path) as file:
                if gzipped and not file.peek(2).startswith(b"\x1f\x8b"):
                    return
                shutil.copyfileobj(file, decoded)
        except DAMAGE:
            raise InputError("the download is damaged or cut short") from None
        decoded.seek(0)
        with path.open("wb") as target:
            shutil.copyfileobj(decoded, target)
