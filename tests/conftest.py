import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["TAXOTEXT_OFFLINE"] = "1"

# No deadline, since the first example may compile a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

PROJECT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def project():
    return PROJECT


@pytest.fixture(scope="session")
def mirror():
    """The folder of real corpora. A test that asks for it is skipped where there is none."""
    folder = (PROJECT / "../shared/corpora").resolve()
    if not folder.is_dir():
        pytest.skip("needs the mirror of corpora")
    return folder
