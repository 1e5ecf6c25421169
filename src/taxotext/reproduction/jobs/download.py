"""The download job: find or fetch a corpus's files, check them, and record the outcome.

The Snakefile calls `why_absent` to plan the tables, so the readers are imported only when needed.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from taxotext.datasets.download import Unavailable, fetch, is_offline
from taxotext.errors import InputError
from taxotext.reproduction.sources import read_json, stamps, write_json


@dataclass(frozen=True)
class Source:
    """A corpus's settings, the folder to look in for each file, and its folder of results."""

    spec: Mapping[str, Any]
    downloads: Mapping[str, Any]
    folders: Mapping[str, str]
    results: Path

    def _key(self) -> str:
        cached = dict.fromkeys(self.folders, str(self.results / "downloads"))
        state = [self.spec, self.downloads, self.folders, stamps(self.folders), stamps(cached)]
        return hashlib.sha256(json.dumps(state, sort_keys=True, default=str).encode()).hexdigest()

    def _recall(self) -> dict[str, Any]:
        """Return the last outcome, unless a setting or a file has changed since."""
        record = self.results / "checked.json"
        return read_json(record).get(self._key(), {}) if record.exists() else {}

    def _record(self, outcome: Mapping[str, Any]) -> None:
        self.results.mkdir(parents=True, exist_ok=True)
        write_json(self.results / "checked.json", {self._key(): outcome})

    def _verify(self, name: str, path: Path) -> None:
        from taxotext.datasets.catalog import verify

        verify(self.spec, name, path)

    def _fetch(self, name: str, offline: bool) -> Path:
        source = self.downloads.get(name, {})
        return fetch(
            name,
            urls=source.get("urls", []),
            sha256=source.get("sha256"),
            size=source.get("size"),
            mirror_folder=Path(self.folders[name]),
            cache_folder=self.results / "downloads",
            offline=offline,
            check=partial(self._verify, name),
        )

    def _lacking(self) -> list[str]:
        return [
            name
            for name, folder in self.folders.items()
            if not (Path(folder, name).exists() or (self.results / "downloads" / name).exists())
        ]

    def files(self, offline: bool, record: bool = True) -> dict[str, dict[str, str]]:
        """Return each file's path and SHA-256, once the whole corpus has been read without fault.

        Raises `Unavailable` for a file that cannot be had, and `InputError` for a faulty one.
        """
        if not self.folders or "files" in self._recall():
            return self._recall().get("files", {})
        paths = {}
        for name in self.folders:
            try:
                paths[name] = self._fetch(name, offline)
            except Unavailable as error:
                others = [other for other in self._lacking() if other != name]
                reason = str(error) + (f" It also needs {', '.join(others)}." if others else "")
                if record and not is_offline(offline):
                    self._record({"missing": reason})
                raise Unavailable(reason) from None
        from taxotext.datasets.catalog import read_through

        read_through(self.spec, paths)
        files = {
            name: {"path": str(each), "sha256": _checksum(each)} for name, each in paths.items()
        }
        if record:
            self._record({"files": files})
        return files

    def why_absent(self, offline: bool, dry_run: bool) -> InputError | OSError | None:
        """Return what keeps the corpus out of a run, if anything does.

        A dry run downloads nothing. It expects a download to end as it last did, or else well.
        """
        lacking = self._lacking()
        addressed = all(self.downloads.get(name, {}).get("urls") for name in lacking)
        if dry_run and lacking and addressed and not is_offline(offline):
            reason = self._recall().get("missing")
            return Unavailable(reason) if reason else None
        try:
            self.files(offline or dry_run, record=not dry_run)
        except (InputError, OSError) as error:
            return error.with_traceback(None)
        return None


def download(source: Source, offline: bool, status: Path) -> None:
    files = source.files(offline)
    if source.spec["format"] == "pydocs":  # it has no files, and changes with the libraries
        from taxotext.datasets.pydocs import docstrings

        content = json.dumps(list(docstrings())).encode()
        files = {"docstrings": {"path": "", "sha256": hashlib.sha256(content).hexdigest()}}
    write_json(status, {"files": files})


def _checksum(path: Path) -> str:
    """Of a file, or of a folder's files joined in name order."""
    digest = hashlib.sha256()
    for each in filter(Path.is_file, (path, *sorted(path.rglob("*")))):
        with each.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
