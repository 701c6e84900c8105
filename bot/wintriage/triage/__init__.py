"""Read, diagnose, plan, apply: shared by the webhook, the Action, batch runs and the inbox."""

from wintriage.policy.case import Occasion, Skip
from wintriage.triage.bookkeeping import Outcome
from wintriage.triage.runner import DraftGone, IssueChanged, Triage

__all__ = ["DraftGone", "IssueChanged", "Occasion", "Outcome", "Skip", "Triage"]
