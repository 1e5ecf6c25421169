"""What some tests need beside the checkout."""

import os

import pytest


def missing(what):
    """Skip the test or, in CI, which has everything, fail it."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")
