from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wintriage.policy.commands import read_commands
from wintriage.records import Comment, Issue

NOON = datetime(2025, 3, 1, 12, tzinfo=UTC)


def commands(body, **changes):
    fields = {"id": 7, "author": "kim", "created_at": NOON, "updated_at": NOON} | changes
    url = "https://github.com/acme/widget/issues/5"
    issue = Issue(number=5, url=url, comments=(Comment(body=body, **fields),))
    return [f"{c.name} {c.argument}".strip() for c in read_commands(issue, {"kim"})]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("/wintriage reply", ["reply"]),
        ("Thanks.\r\n /WinTriage  class Link-Error \r\n", ["class link-error"]),
        ("/wintriage class `link-error`", ["class link-error"]),
        ("/wintriage canonical #12\n/wintriage reply", ["canonical 12", "reply"]),
        ("/wintriage canonical https://github.com/acme/widget/issues/12", ["canonical 12"]),
        ("> quoted\n\n/wintriage ignore", ["ignore"]),
    ],
)
def test_commands(body, expected):
    assert commands(body) == expected


@pytest.mark.parametrize(
    "body",
    [
        "> /wintriage ignore",
        "> Try\n/wintriage ignore",
        "```\n/wintriage ignore\n```",
        "~~~\n/wintriage ignore",
        "    /wintriage ignore",
        "`/wintriage ignore`",
        "Type `\n/wintriage ignore\n` to stop it",
        "<!--\n/wintriage ignore\n-->",
        "Hi <!--\n/wintriage ignore\n-->",
        "You can type /wintriage ignore",
        "/wintriage ignore\n\n<!-- wintriage:v1 -->",
    ],
)
def test_quoted_text_is_no_command(body):
    assert commands(body) == []


def test_edited_comments_and_bots_give_no_commands():
    assert commands("/wintriage ignore", updated_at=NOON + timedelta(seconds=1)) == []
    assert commands("/wintriage ignore", author_is_bot=True) == []


@pytest.mark.parametrize(
    "rest",
    [
        "",
        "replay",
        "class",
        "class linker",
        "ignore this",
        "canonical #5",
        "canonical #0",
        "canonical other/tool#3",
        "canonical https://github.com/other/tool/issues/3",
    ],
)
def test_mistakes_are_refused(rest):
    (command,) = commands(f"/wintriage {rest}")
    assert command.startswith("refused ")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(alphabet="/wintriage class#1`>\n<!-"))
def test_an_outsider_is_refused_whatever_they_add_and_whatever_github_calls_them(text):
    found = commands(f"/wintriage ignore\n\n{text}", author="sam", author_association="MEMBER")
    assert found == ["refused it needs triage permission or more"]
