"""The backlog on demand, and undoing it from the artifact alone."""

import time
from datetime import UTC, datetime, timedelta

from tests.triage.reports import COMPILE_LINE, SDK_LABEL, TITLE, report
from wintriage.action.pacing import YieldingProgress
from wintriage.sandbox import Fault


def old_reports(repo, count):
    filed = datetime.now(UTC) - timedelta(days=400)
    return [repo.open_issue(TITLE, report(), labels=["bug"], at=filed) for _ in range(count)]


def test_a_backlog_is_planned_applied_and_undone(github, repo, runner):
    plain, confirmed, relabelled = old_reports(repo, 3)
    ancient = repo.open_issue(TITLE, report(COMPILE_LINE), at=datetime(2015, 1, 1, tzinfo=UTC))
    dry = runner.dispatch("backlog-dry-run")
    assert github.writes == []
    assert "4 issues would change" in dry.summary
    reports = {"report.html", "report.csv", "report.json"}
    assert {path.name for path in (dry.folder / "artifact").iterdir()} == reports
    assert "left no journal" in runner.dispatch("undo", run=dry.run_id, status=1).errors

    applied = runner.dispatch("backlog-apply", since="2016-01-01")
    assert f"task `undo` and run `{applied.run_id}`" in applied.summary
    assert SDK_LABEL in plain.labels
    assert (ancient.labels, plain.comments) == ([], [])
    for path in (applied.folder / "artifact").iterdir():
        assert runner.token.encode() not in path.read_bytes()

    later = datetime.now(UTC) + timedelta(seconds=2)
    confirmed.comment("/wintriage class sdk-component-missing", at=later)
    relabelled.remove_label("os: windows")
    relabelled.add_label("os: windows")
    runner.dispatch("undo", run=applied.run_id)
    assert plain.labels == ["bug"]
    assert confirmed.labels == ["bug", SDK_LABEL]
    assert relabelled.labels == ["bug", "os: windows"]


def test_a_killed_run_can_be_undone(github, repo, runner):
    issues = old_reports(repo, 3)
    github.faults.inject(Fault.HANG_AFTER, r"POST .*/issues/\d+/labels", skip=1, seconds=300)
    process = runner.start_dispatch("backlog-apply")
    while sum(SDK_LABEL in issue.labels for issue in issues) < 2 and process.poll() is None:
        time.sleep(0.02)
    process.kill()
    killed = runner.finish(process, status=None)
    assert sum(SDK_LABEL in issue.labels for issue in issues) == 2

    runner.dispatch("undo", run=killed.run_id)
    assert [issue.labels for issue in issues] == [["bug"]] * 3
    assert list(repo.labels) == ["bug"]


def test_a_long_task_leaves_the_last_requests_to_new_issues(github, repository, capsys):
    github.rate_limit, github.rate_limit_window_seconds = 10, 2

    def advance():
        progress = YieldingProgress(repository)
        progress.begin("Applying")
        progress.advance()
        return capsys.readouterr().err

    assert "Leaving" not in advance()
    while repository.rate_limit().remaining > 2:
        repository.labels()
    assert "Leaving the last requests" in advance()
    assert repository.rate_limit().remaining == 10
