"""What the bot says. A stranger's text gets in only through `quoting`."""

from wintriage.replies.answers import Answer, settling_answer
from wintriage.replies.drafts import (
    draft_comment,
    draft_log_received,
    draft_reply,
    draft_retraction,
    draft_withdrawal,
    without_threads,
)
from wintriage.replies.json_line import as_json
from wintriage.replies.marker import Marker, read_marker, stamp, without_marker
from wintriage.replies.redaction import redact

__all__ = [
    "Answer",
    "Marker",
    "as_json",
    "draft_comment",
    "draft_log_received",
    "draft_reply",
    "draft_retraction",
    "draft_withdrawal",
    "read_marker",
    "redact",
    "settling_answer",
    "stamp",
    "without_marker",
    "without_threads",
]
