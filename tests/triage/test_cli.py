import json

import pytest
from typer.testing import CliRunner

from tests.triage.reports import (
    COMPILE_LINE,
    SDK_LINE,
    TITLE,
    only_comment,
    report,
    settled_thread,
)
from wintriage.cli import build_app
from wintriage.errors import WintriageError


@pytest.fixture
def wintriage(github, repo, sqlite_url):
    repo.set_config("threshold: 0.4")

    def run(*arguments, credentials="token"):
        variables = github.environment(credentials, DATABASE_URL=sqlite_url)
        app = build_app(arguments[0])
        return CliRunner().invoke(app, arguments, env=variables, catch_exceptions=False).stdout

    return run


def test_reply_prints_and_then_posts_once_as_the_maintainer(github, repo, bot, wintriage):
    thread = settled_thread(repo)
    issue = repo.open_issue(TITLE, report())
    printed = wintriage("reply", f"acme/widget#{issue.number}")
    assert SDK_LINE in printed
    assert f"in #{thread.number}:\n\n> Install the Windows SDK" in printed
    assert github.writes == []

    for _ in range(2):
        wintriage("reply", f"acme/widget#{issue.number}", "--post")
    issue.edit(body=report(COMPILE_LINE))
    bot(issue)
    assert [(c.author, c.body) for c in issue.comments] == [("maintainer", printed.strip())]


def test_with_the_app_the_reply_is_the_bots_one_comment(repo, bot, wintriage):
    issue = repo.open_issue(TITLE, report())
    bot(issue)
    wintriage("reply", f"acme/widget#{issue.number}", "--post", credentials="app")
    assert only_comment(issue).startswith("Thanks for the report.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("reply", "acme/widget"), "OWNER/REPO#N"),
        (("reply", "acme/widget#1", "--post"), "it is not a build failure"),
        (("reply", "acme/widget#2"), "acme/widget#2 is not there"),
        (("corrections", "acme/other"), "knows no repository"),
    ],
)
def test_what_cannot_be_done_is_explained(github, repo, wintriage, arguments, message):
    repo.open_issue("Add a dark theme", "It would be nice.")
    with pytest.raises(WintriageError, match=message):
        wintriage(*arguments)
    assert github.writes == []


def test_corrections_are_exported_redacted_as_training_data(repo, bot, wintriage, tmp_path):
    issue = repo.open_issue(TITLE, report())
    issue.comment(report(COMPILE_LINE.replace("D:", r"C:\Users\kim")), by="reporter")
    issue.comment("/wintriage class unix-only")
    bot(issue)
    wintriage("corrections", "--output", str(tmp_path / "corrections.jsonl"))
    exported = (tmp_path / "corrections.jsonl").read_text("utf-8")
    assert exported == wintriage("corrections", "Acme/Widget")
    assert json.loads(exported) == {
        "id": "acme/widget#1",
        "title": TITLE,
        "body": report(COMPILE_LINE.replace("D:", r"C:\Users\<user>")),
        "origin": "correction",
        "ecosystem": "cmake",
        "expected": {"failure_class": "unix-only", "platform": "windows"},
    }
