"""An issue or a log, to a Diagnosis."""

from wintriage.diagnosis.failures import reclassify
from wintriage.diagnosis.posts import diagnose_issue, diagnose_log

__all__ = ["diagnose_issue", "diagnose_log", "reclassify"]
