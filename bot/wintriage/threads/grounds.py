"""What a link may rest on. Being the best candidate is not enough: all may be unrelated.

The limits are cosines. They were set by reading pairs of issues that nobody had linked.
"""

from collections.abc import Mapping
from typing import NamedTuple

from wintriage.threads.digests import Report, Thread

SENT_THERE = "similar reports were sent there"
# A signature in more candidates than this is a tool's stock phrase, unless it names its subject.
_COMMON = 12


class Grounds(NamedTuple):
    reason: str
    admissible: bool = False
    """The link may be shown, if the gate also finds it likely."""
    sufficient: bool = False
    """The link is shown whatever the gate says, as must happen in a young repository."""


def grounds_for(
    report: Report, thread: Thread, feature: Mapping[str, float], holders: int
) -> Grounds:
    """Return the strongest grounds. `holders` counts the candidates with the report's signature."""
    named = report.subject_kind is not None
    telling = named or holders <= _COMMON
    errors, body, title = feature["errors"], feature["body"], feature["title"]
    found = []
    if feature["signature"]:
        decides_there = report.signature == thread.report.signature
        close = (errors >= 0.45 and body >= 0.27) or title >= 0.7
        sure = decides_there and (named or (telling and errors >= 0.65 and body >= 0.3))
        found.append(Grounds("same error", named or close, sure))
    if (second := feature["second_sender"]) >= 0.22:
        alike = second >= 0.35 and (telling or errors >= 0.65)
        found.append(Grounds(SENT_THERE, telling or alike, alike))
    if feature["signature_in_duplicate"]:
        found.append(Grounds("same error in a duplicate", telling or errors >= 0.65, named))
    if feature["signature_in_comments"]:
        found.append(Grounds("same error in a comment", telling, named))
    names_another_thing = named and thread.report.subject_kind and not feature["signature"]
    if not names_another_thing:
        if errors >= 0.5 and body >= 0.27 and _errors_agree(report, feature):
            found.append(Grounds("similar error", admissible=True))
        found.append(Grounds("similar text", admissible=title >= 0.7 and body >= 0.3))
    best = max(found, key=lambda grounds: (grounds.sufficient, grounds.admissible), default=None)
    return best or Grounds("similar text")


def _errors_agree(report: Report, feature: Mapping[str, float]) -> bool:
    """Whether the likeness of the error lines comes from more than wrappers."""
    if report.signature is None:
        return feature["rare_signature"] >= 1 / _COMMON
    shares_a_line = feature["rare_signature"] > 0
    return feature["deciding_words"] >= (0.3 if shares_a_line else 0.5)
