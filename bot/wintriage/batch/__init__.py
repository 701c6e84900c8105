"""Re-triage of a whole backlog: plan it, report on it, apply it, undo it."""

from wintriage.batch.applying import apply_retriage
from wintriage.batch.findings import Retriage
from wintriage.batch.planning import plan_retriage
from wintriage.batch.request import Request
from wintriage.batch.selection import Selection
from wintriage.batch.undoing import list_runs, undo_run
from wintriage.batch.visiting import Tally
from wintriage.progress import Progress

__all__ = [
    "Progress",
    "Request",
    "Retriage",
    "Selection",
    "Tally",
    "apply_retriage",
    "list_runs",
    "plan_retriage",
    "undo_run",
]
