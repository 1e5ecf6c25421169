"""A file, a pipe or an archive's member as a stream of bytes, text or lines."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

from taxotext import limits
from taxotext.errors import InputError
from taxotext.files import PathLike
from taxotext.io.pipes import Pipe, can_pause

Opener = PathLike | Callable[[], IO[bytes]]

BLOCK_BYTES = 1 << 20
BATCH_ROWS = 8192
BATCH_CHARACTERS = 1 << 24

COMPRESSIONS: dict[str, tuple[bytes, Any]] = {
    ".gz": (rb"\x1f\x8b", gzip),
    ".bz2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2),
    ".xz": (rb"\xfd7zXZ\x00", lzma),
}
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, BadZipFile)
_PAGE = re.compile(rb"(?is)(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<(!doctype html|html|head|body)\b")
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5", "euc-jp"),
)


def endings(path: PathLike) -> tuple[str, str]:
    """Return the file's format extension and its compression extension, if it has one."""
    name = Path(os.fspath(path).lower())
    if name.suffix in COMPRESSIONS:
        return Path(name.stem).suffix, name.suffix
    return name.suffix, ""


def damaged(name: object, error: object) -> InputError:
    return InputError(f"{name} is damaged or cut short ({error}). Get or save the file again.")


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Turn any failure of a parser, even a Rust panic, into an `InputError` naming the file."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except BaseException as error:
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise damaged(name, str(error).strip()[:200]) from None
        raise


def too_long(place: str) -> InputError:
    return InputError(
        f"{place} is longer than {limits.MAX_DOCUMENT_CHARACTERS:,} characters, the limit. "
        "Split it into several documents."
    )


class Stream:
    """Decompressed content that can be read once. Its `head` can be looked at first.

    With `live`, a pipe's lines are passed on as they come, and not in blocks of a fixed size.
    """

    def __init__(self, name: str, opener: Opener, encoding: str | None, live: bool = False) -> None:
        self.name, self.encoding = name, encoding
        self.sheet: str | None = None  # the one to read, if this is a workbook
        self.notes: list[str] = []  # what reading has found, for a summary
        pipe = Pipe() if live else None
        self._rest = _read(name, opener, pipe)
        self.head = next(self._rest, b"")
        self.pipe = pipe if pipe and pipe.in_use else None

    def checked(self) -> Stream:
        """Return this stream, or raise `InputError` if it is a failed download or export."""
        if not self.head.removeprefix(codecs.BOM_UTF8).strip() and len(self.head) < BLOCK_BYTES:
            raise InputError(f"{self.name} is empty. Get or save the file again.")
        if _PAGE.match(self.head[:4096]):
            raise InputError(
                f"{self.name} is an HTML page, not data. Download the file itself, or export it."
            )
        return self

    def blocks(self) -> Iterator[bytes]:
        return chain([self.head], self._rest)

    def preview(self) -> list[str]:
        """Return the first lines, to detect the format from. The last may be cut short."""
        self._detect(self.head)
        text = self._decoder("replace").decode(self.head[: 1 << 16]).lstrip("\ufeff")
        return io.StringIO(text, newline="").readlines()

    def seekable(self) -> str | IO[bytes]:
        """Return a path or file for random access. Only a pipe has to be held in memory."""
        if Path(self.name).is_file() and not endings(self.name)[1]:
            return self.name
        return io.BytesIO(b"".join(self.blocks()))

    def texts(self) -> Iterator[str]:
        """Yield decoded blocks. The encoding is chosen at the first that is not plain ASCII."""
        decoder = None
        for number, block in enumerate(chain(self.blocks(), [b""])):
            self._detect(block)
            if decoder is None and self.encoding:
                decoder = self._decoder()
            try:
                text = decoder.decode(block, final=not block) if decoder else block.decode()
            except UnicodeError as error:
                raise self._undecodable(f"cannot be read as text ({error})") from None
            yield text if number else text.lstrip("\ufeff")

    def pieces(self) -> Iterator[str]:
        """Yield decoded blocks of whole lines."""
        held: list[str] = []
        for text in self.texts():
            # A final CR waits, since its LF may open the next block.
            end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
            if end:
                yield "".join([*held, text[:end]])
                held = []
            held.append(text[end:])
            if sum(map(len, held)) > limits.MAX_DOCUMENT_CHARACTERS + BLOCK_BYTES:
                raise too_long(f"A line of {self.name}")
        if last := "".join(held):
            yield last

    def lines(self) -> Iterator[str]:
        """Yield each line with its ending, which may be LF, CRLF or CR."""
        return chain.from_iterable(io.StringIO(piece, newline="") for piece in self.pieces())

    def lookahead(self, lines: int) -> int:
        """Return how many of the first `lines` lines can be read without waiting for a pipe."""
        return min(lines, (self.pipe and self.pipe.first_lines) or lines)

    def whole_lines(self) -> Iterator[str]:
        """Yield each line with its ending. Where lines end in LF, a lone CR ends none."""
        lines = self.lines()
        start = list(islice(lines, self.lookahead(100)))
        rest = chain(start, lines)
        return joined(self.name, rest) if any(line[-1] == "\n" for line in start) else rest

    def _detect(self, block: bytes) -> None:
        """Set `encoding` from `block`, unless it is set or the block is plain ASCII."""
        if self.encoding or (block.isascii() and b"\0" not in block[:8]):
            return
        import chardet

        self.encoding = chardet.detect(
            block, max_bytes=len(block), include_encodings=_ENCODINGS, compat_names=False
        )["encoding"]
        if self.encoding is None:
            raise self._undecodable("is not text in a known encoding")
        if not self.encoding.startswith("utf-8"):
            self.notes.append(f"Read {self.name} as {self.encoding}; --encoding names another.")

    def _decoder(self, errors: str = "strict") -> codecs.IncrementalDecoder:
        codec = self.encoding or "utf-8"
        try:
            "a".encode(codec)  # refuses codecs that are not for text, such as base64
            marked = self.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            if codecs.lookup(codec).name == "utf-16" and not marked:
                codec = "utf-16-le"
            return codecs.getincrementaldecoder(codec)(errors)
        except LookupError:
            raise InputError(f"There is no encoding {codec!r}. Try utf-8 or cp1252.") from None

    def _undecodable(self, why: str) -> InputError:
        return InputError(f"{self.name} {why}. Save it as UTF-8, or name its --encoding.")


def joined(name: str, lines: Iterable[str], inside: str = "\r") -> Iterator[str]:
    """Yield `lines`, each that ends in a lone CR joined to the next by `inside`."""
    held, size = [], 0
    for line in lines:
        if line[-1] == "\r":
            held.append(line[:-1])
            if (size := size + len(line)) > limits.MAX_DOCUMENT_CHARACTERS:
                raise too_long(f"A line of {name}")
        elif held:
            yield inside.join([*held, line])
            held, size = [], 0
        else:
            yield line
    if held:
        yield inside.join(held)


def _read(name: str, opener: Opener, pipe: Pipe | None) -> Iterator[bytes]:
    try:
        file: Any = opener() if callable(opener) else Path(opener).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}. Check the path.") from None
    with ExitStack() as stack:
        file = stack.enter_context(file if hasattr(file, "peek") else io.BufferedReader(file))
        try:
            for magic, module in COMPRESSIONS.values():
                if re.match(magic, file.peek(10)):
                    file = stack.enter_context(module.open(file))
                    break
            else:
                if pipe and can_pause(file):
                    yield from pipe.blocks(file, BLOCK_BYTES)
                    return
            while block := file.read(BLOCK_BYTES):
                # End on a whole UTF-8 character, so that a block can be judged by itself.
                for _ in range(3):
                    if b"\x80" <= file.peek(1)[:1] <= b"\xbf":
                        block += file.read(1)
                yield block
        except DAMAGE as error:
            raise damaged(name, error) from None


def open_stream(path: PathLike, encoding: str | None = None, live: bool = False) -> Stream:
    """Open the file at `path`, or standard input for `-`, as a `Stream`."""
    if (name := os.fspath(path)) == "-":
        return Stream("standard input", lambda: sys.stdin.buffer, encoding, live).checked()
    return Stream(name, name, encoding, live).checked()


def batches[Item](
    items: Iterable[Item], characters: Callable[[Item], int], pipe: Pipe | None = None
) -> Iterator[list[Item]]:
    """Yield lists of consecutive `items`, bounded both in number and in characters.

    If the items are read from a `pipe`, a list also ends where that pauses.
    """
    size = 0

    def is_full(batch: list[Item]) -> bool:
        nonlocal size
        size = characters(batch[-1]) + (size if len(batch) > 1 else 0)
        return len(batch) == BATCH_ROWS or size >= BATCH_CHARACTERS

    if pipe:
        yield from pipe.batches(items, is_full)
        return
    batch = []
    for item in items:
        batch.append(item)
        if is_full(batch):
            yield batch
            batch = []
    if batch:
        yield batch
