"""Issues as the store takes them."""

from collections.abc import Iterable

from wintriage.classifier import Model
from wintriage.diagnosis import diagnose_issue
from wintriage.records import Comment, Issue
from wintriage.threads import Remark, Report, digest_comment, digest_issue
from wintriage.threads.history import as_filed


def report_of(issue: Issue, model: Model | None) -> Report:
    """Digest the opening post alone, as a listing gives no more."""
    return digest_issue(issue, diagnose_issue(as_filed(issue), model=model))


def remarks_of(comments: Iterable[Comment], repo: str | None) -> dict[int, Remark | None]:
    return {
        comment.id or position: digest_comment(comment, repo)
        for position, comment in enumerate(comments)
    }
