"""What a link may rest on. Being the best candidate is not enough: all may be unrelated."""

from collections.abc import Mapping
from typing import NamedTuple

from wintriage.threads.digests import Report, Thread


class Grounds(NamedTuple):
    reason: str
    admissible: bool = False
    """The link may be shown, if the gate also finds it likely."""
    sufficient: bool = False
    """The link is shown whatever the gate says, as must happen in a young repository."""


def grounds_for(report: Report, thread: Thread, feature: Mapping[str, float]) -> Grounds:
    other = thread.report
    same_deciding = report.signature is not None and report.signature == other.signature
    if feature["signature"]:
        return Grounds("same error", True, same_deciding and report.subject_kind is not None)
    if feature["second_sender"] >= 0.4:
        return Grounds("similar reports were sent there", True, True)
    if feature["signature_in_comments"]:
        return Grounds("same error in a comment", True, report.subject_kind is not None)
    if report.subject_kind and report.subject_kind == other.subject_kind:
        return Grounds("similar text")
    if feature["errors"] >= 0.5:
        return Grounds("similar error", True)
    return Grounds("similar text", feature["title"] >= 0.5)
