"""A stand-in for GitHub's runner: a new process and an empty folder for every job."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ENTRY_POINT = (sys.executable, "-m", "wintriage", "action")
CONFIG = "threshold: 0.5\n"  # These tests should not move with the calibration.


@dataclass
class Result:
    run_id: int
    status: int
    log: str
    summary: str
    outputs: str
    folder: Path

    @property
    def errors(self):
        prefix = "::error title=wintriage::"
        return "\n".join(c.removeprefix(prefix) for c in obeyed(self.log) if c.startswith(prefix))


def looks_like_command(line):
    return line.lstrip().startswith("::") or "##[" in line


def obeyed(log):
    """Return the lines that the runner would take for commands, but for stopping and resuming."""
    commands, resume = [], None
    for line in re.split(r"[\r\n]", log):
        if resume:
            resume = None if resume in line else resume
        elif line.startswith("::stop-commands::"):
            resume = f"::{line.removeprefix('::stop-commands::')}::"
        elif looks_like_command(line):
            commands.append(line)
    assert resume is None, "commands were never resumed"
    return commands


class Runner:
    """Plays the cache and artifact steps of action.yml around the real entry point."""

    def __init__(self, github, repo, folder):
        self.cache = folder / "cache"
        self.command = ENTRY_POINT
        self._github, self._repo, self._folder = github, repo, folder
        self._runs = 0
        github.webhooks.hold()

    def newest_event(self):
        """Return the last event that a person caused. Earlier pending ones are dropped."""
        events = self._github.webhooks.take()
        return [event for event in events if event.payload["sender"]["type"] != "Bot"][-1]

    def on(self, event=None, *, status=0, **variables):
        event = event or self.newest_event()
        return self.finish(self.start(event.event, event.body, **variables), status)

    def schedule(self, *, status=0):
        return self.finish(self.start("schedule"), status)

    def dispatch(self, task, *, status=0, **inputs):
        return self.finish(self.start_dispatch(task, **inputs), status)

    def start_dispatch(self, task, **inputs):
        inputs = {name: str(value) for name, value in {"task": task, **inputs}.items()}
        variables = {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
        return self.start("workflow_dispatch", json.dumps({"inputs": inputs}).encode(), **variables)

    def start(self, event_name, payload=b"{}", **variables):
        self._runs += 1
        temp = self._temp(self._runs)
        (temp / "wintriage").mkdir(parents=True)
        (temp / "event.json").write_bytes(payload)
        if self.cache.exists():
            shutil.copytree(self.cache, temp / "wintriage/cache")
        artifact = self._temp(variables.get("INPUT_RUN")) / "wintriage/artifact"
        if artifact.exists():
            shutil.copytree(artifact, temp / "wintriage/undo/wintriage-backlog-apply-1")
        environment = self._github.environment(
            "actions",
            GITHUB_EVENT_NAME=event_name,
            GITHUB_EVENT_PATH=str(temp / "event.json"),
            GITHUB_REPOSITORY=self._repo.full_name,
            GITHUB_ACTOR="maintainer",
            GITHUB_RUN_ID=str(self._runs),
            GITHUB_STEP_SUMMARY=str(temp / "summary.md"),
            GITHUB_OUTPUT=str(temp / "outputs"),
            RUNNER_TEMP=str(temp),
            DATABASE_URL="mysql://for-the-job's-own-tests",
        )
        self.token = environment["GITHUB_TOKEN"]
        for name in ("summary.md", "outputs"):
            (temp / name).touch()
        return subprocess.Popen(
            self.command,
            env=os.environ | environment | variables,
            cwd=temp,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def finish(self, process, status=0):
        log, other_log = (output.decode() for output in process.communicate(timeout=300))
        assert other_log == ""
        assert status is None or process.returncode == status, log
        temp = self._temp(self._runs)
        summary, outputs = ((temp / n).read_text("utf-8") for n in ("summary.md", "outputs"))
        if outputs == "index=updated\n":
            shutil.copytree(temp / "wintriage/cache", self.cache, dirs_exist_ok=True)
        return Result(self._runs, process.returncode, log, summary, outputs, temp / "wintriage")

    def _temp(self, run_id):
        return self._folder / f"run-{run_id}"
