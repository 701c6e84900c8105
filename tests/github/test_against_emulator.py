"""Our client against a GitHub that we did not write."""

import base64
from datetime import UTC, datetime

import pytest

from wintriage.github import errors
from wintriage.github.connector import Connector
from wintriage.github.records import Label


def test_the_app_reads_labels_and_comments(emulator):
    number = emulator.open_issue("Cannot build", "log")
    connector = Connector(emulator.settings())
    repository = connector.repository(emulator.repo)

    for _ in range(2):
        repository.create_label(Label("os: windows", "0078d4", "Only on Windows"))
    repository.add_labels(number, ["os: windows", "area/build"])
    for _ in range(2):
        repository.remove_label(number, "area/build")
    kept, dropped = (repository.create_comment(number, text) for text in ("first", "second"))
    repository.edit_comment(kept.id, "edited")
    repository.delete_comment(dropped.id)
    repository.react(kept.id, "+1")

    issue = repository.issue(number)
    assert (issue.author, issue.body, issue.labels) == ("reporter", "log", ("os: windows",))
    assert [(c.author, c.body) for c in issue.comments] == [(connector.login(), "edited")]
    assert Label("os: windows", "0078d4", "Only on Windows") in repository.labels()
    assert [(e.label, e.added, e.actor) for e in repository.label_events(number)] == [
        ("os: windows", True, "wintriage[bot]"),
        ("area/build", True, "wintriage[bot]"),
        ("area/build", False, "wintriage[bot]"),
    ]
    with pytest.raises(errors.Gone):
        repository.issue(99)


def test_listings_do_without_the_bulk_endpoints(emulator):
    numbers = [emulator.open_issue(f"Issue {index}") for index in range(105)]
    emulator.call("POST", "/issues/2/comments", {"body": "See #1"})
    emulator.call("POST", "/issues/3/labels", {"labels": ["bug"]})
    repository = Connector(emulator.settings()).repository(emulator.repo, emulator.installation_id)

    issues = [issue for page in repository.issue_pages() for issue in page.items]
    comments = [pair for page in repository.comment_pages() for pair in page.items]
    changed = repository.issue_pages(since=datetime(2000, 1, 1, tzinfo=UTC))
    events = [event for page in repository.label_event_pages() for event in page.items]

    assert sorted(issue.number for issue in issues) == numbers
    assert sorted(issue.number for page in changed for issue in page.items) == numbers
    assert [(number, comment.body) for number, comment in comments] == [(2, "See #1")]
    assert [(event.number, event.label) for event in events] == [(3, "bug")]


def test_config_permissions_and_limits(emulator):
    connector = Connector(emulator.settings())
    repository = connector.repository(emulator.repo)
    assert repository.config_file() is None
    content = base64.b64encode(b"mode: labels\n").decode()
    emulator.call("PUT", "/contents/.github/wintriage.yml", {"message": "Add", "content": content})
    assert repository.config_file() == b"mode: labels\n"

    assert repository.can_triage("maintainer")
    assert not repository.can_triage("reporter")
    for permission, expected in (("pull", False), ("triage", True), ("push", True)):
        emulator.call("PUT", "/collaborators/helper", {"permission": permission})
        assert repository.can_triage("helper") is expected

    assert repository.info().full_name == emulator.repo
    assert repository.rate_limit().remaining > 0
    assert connector.failed_deliveries(datetime.now(UTC)) is None
