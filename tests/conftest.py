import os
import sys
import tempfile
import warnings
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings
from needs import missing

os.environ["TAXOTEXT_OFFLINE"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# With an empty cache, `auto` trains on words. The workers of xdist inherit the real one's path.
_HUB_HOME = os.environ.get("HF_HOME", os.environ.get("XDG_CACHE_HOME", "~/.cache") + "/huggingface")
REAL_HUB_CACHE = os.environ.setdefault(
    "TAXOTEXT_TESTS_HUB_CACHE",
    str(Path(os.environ.get("HF_HUB_CACHE", f"{_HUB_HOME}/hub")).expanduser()),
)
_EMPTY_HUB_CACHE = tempfile.TemporaryDirectory(prefix="empty-hub-cache-")
os.environ["HF_HUB_CACHE"] = _EMPTY_HUB_CACHE.name

# No deadline, since the first example may compile a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

PROJECT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def project():
    return PROJECT


@pytest.fixture(scope="session")
def mirror():
    """The folder of real corpora."""
    folder = (PROJECT / "../shared/corpora").resolve()
    if not folder.is_dir():
        missing("the mirror of corpora")
    return folder


@pytest.fixture(scope="session")
def reuters(mirror):
    """The training set, the test set and the taxonomy."""
    from taxotext.datasets.reuters import read_reuters

    return read_reuters(mirror / "reuters21578/reuters21578.tar.gz")


@cache
def _fetched(name):
    from taxotext.encoders.sources import open_encoder
    from taxotext.errors import InputError

    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("TAXOTEXT_OFFLINE")
        try:
            return open_encoder(name)
        except InputError as error:
            missing(f"the encoder. {error}")


@pytest.fixture
def pretrained(monkeypatch):
    """The English encoder. The test and its subprocesses see the real cache, which holds it."""
    monkeypatch.setenv("HF_HUB_CACHE", REAL_HUB_CACHE)
    return _fetched("english")


@pytest.fixture
def multilingual(pretrained):
    return _fetched("multilingual")


@pytest.fixture
def taxotext(monkeypatch, capfd):
    """Run the command line in this process. Gives what it printed, as `out` and `err`."""
    from taxotext.cli import main

    def run(*arguments, expect=0):
        monkeypatch.setattr(sys, "argv", ["taxotext", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended, warnings.catch_warnings():
            main()
        printed = capfd.readouterr()
        assert (ended.value.code or 0) == expect, printed.err
        return printed

    return run
