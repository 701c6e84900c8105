"""A triage bot for "cannot build on Windows" issues.

The public Python API is what `__all__` names. Everything else may change between releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wintriage.errors import InputError, WintriageError
from wintriage.records import Comment, Diagnosis, FailureClass, Issue

if TYPE_CHECKING:
    from wintriage.diagnosis import diagnose_issue, diagnose_log

__all__ = [
    "Comment",
    "Diagnosis",
    "FailureClass",
    "InputError",
    "Issue",
    "WintriageError",
    "diagnose_issue",
    "diagnose_log",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `wintriage --help` need not compile the catalogue.
    if name in ("diagnose_issue", "diagnose_log"):
        return getattr(import_module("wintriage.diagnosis"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
