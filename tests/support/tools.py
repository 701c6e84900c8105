"""Finding what `.ci/install-node-tools` installs, and a browser."""

import shutil
from pathlib import Path

import pytest

CACHE = Path(__file__).parents[2] / ".cache"


def cached(path):
    if not (CACHE / path).exists():
        pytest.skip(f".cache/{path} is missing: run .ci/install-node-tools")
    return CACHE / path


def chromium():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
    return found or pytest.skip("Chromium is not on PATH")
