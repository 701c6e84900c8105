"""Whether a closed thread holds an answer that the report can quote as one."""

import re

from wintriage.records import Issue
from wintriage.replies import Answer, settling_answer

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\n")
_FIX = re.compile(
    r"\b(?:fixed|solved|resolved|solution|work(?:ed)?[- ]?around|merged?|you (?:need|have) to"
    r"|you (?:must|should|could|can))\b"
    r"|^(?:\d+\. |- |please |just )?(?:(?:re)?install|update|upgrade|downgrade|use|run|set|add"
    r"|remove|delete|enable|switch|open|pass|try|make sure)\b|^`[^`]+ [^`]+`$",
    re.IGNORECASE,
)
_GIVING_UP = re.compile(r"\b(?:abandoned|stale|inactiv\w+|no (?:response|reply))\b", re.IGNORECASE)


def quotable_answer(thread: Issue) -> Answer | None:
    """Return the settling answer, if the part that is quoted states a fix and does not ask."""
    answer = settling_answer(thread)
    if answer is None or _GIVING_UP.search(answer.excerpt):
        return None
    statements = (each for each in _SENTENCE_END.split(answer.excerpt) if not each.endswith("?"))
    return answer if any(map(_FIX.search, statements)) else None
