import gzip
import json
import os
import subprocess
import sys

import pytest

from tests.diagnosis.test_diagnosis import SDK_LOG, fenced


def wintriage(*arguments, stdin=b"", cwd=None, **environment):
    return subprocess.run(
        [sys.executable, "-m", "wintriage", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        cwd=cwd,
        env=os.environ | environment,
    )


def answers(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_every_kind_of_input_gives_a_line_of_json_in_order(tmp_path):
    issue = {"number": 7, "repo": "acme/widget", "title": "Cannot build", "body": fenced(SDK_LOG)}
    files = {
        "powershell.log": SDK_LOG.replace("\n", "\r\n").encode("utf-16"),
        "packed.log.gz": gzip.compress(SDK_LOG.encode()),
        "report.md": f"I cannot build:\n{fenced(SDK_LOG)}".encode("utf-8-sig"),
        "issues.json": json.dumps([issue]).encode(),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    done = wintriage("diagnose", "--json", *files, "-", stdin=SDK_LOG.encode(), cwd=tmp_path)
    assert done.returncode == 0
    assert [(each["number"], each["evidence"]["line"]) for each in answers(done)] == [
        (None, 8),
        (None, 8),
        (None, 10),
        (7, 9),
        (None, 8),
    ]
    assert all("build: sdk-component-missing" in each["labels"] for each in answers(done))


def test_an_issue_is_read_from_github_and_nothing_is_written(github, repo):
    issue = repo.open_issue("Cannot build on Windows", fenced(SDK_LOG))
    done = wintriage("diagnose", "--json", f"acme/widget#{issue.number}", **github.environment())
    assert [each["cause"] for each in answers(done)] == ["windows-sdk-libs-missing"]
    assert (list(issue.labels), list(issue.comments)) == ([], [])


def test_a_bad_input_is_named_and_the_rest_go_on(tmp_path):
    (tmp_path / "tool.exe").write_bytes(b"MZ" + bytes(100))
    (tmp_path / "build.log").write_text(SDK_LOG)
    with (tmp_path / "huge.log").open("wb") as huge:
        huge.truncate(300 * 2**20)
    names = ["absent.log", "tool.exe", "huge.log", "build.log"]
    done = wintriage("diagnose", "--json", *names, cwd=tmp_path)
    assert (done.returncode, len(answers(done))) == (1, 1)
    absent, binary, huge = done.stderr.decode().splitlines()
    assert absent.startswith("wintriage: absent.log: ")
    assert binary.startswith("wintriage: tool.exe: this is binary data")
    assert huge.startswith("wintriage: huge.log: 300 MB is over the limit")


@pytest.mark.parametrize("console", ["utf-8", "cp437"])
def test_the_terminal_view_shows_it_all_and_keeps_the_log_inert(console):
    log = SDK_LOG.replace("ninja: build", "[red]无法\x1b]0;owned\x07\x1b[2J ninja: build")
    done = wintriage("diagnose", "-", stdin=log.encode(), PYTHONIOENCODING=console, COLUMNS="160")
    shown = done.stdout.decode(console)
    for expected in ("sdk-component-missing", "> 8 LINK :", "[red]", "2022", "Draft comment"):
        assert expected in shown
    assert "\x1b" not in shown
