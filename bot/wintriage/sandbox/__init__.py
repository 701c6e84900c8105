"""A stateful fake GitHub on loopback, for `wintriage demo`, the tests and the benchmarks.

    with Sandbox() as github:
        repo = github.add_repository("acme/widget")
        issue = repo.open_issue("Cannot build on Windows", log, by="reporter")
        ...  # Run the bot with github.settings(), or github.environment() in a subprocess.
        assert issue.labels == ["os: windows"]

Python calls act as people, unchecked. The bot comes in over HTTP, where credentials,
permissions and limits are enforced. Its addresses are laid out like GitHub Enterprise Server's.
"""

from wintriage.sandbox.faults import Fault
from wintriage.sandbox.issues import FakeComment, FakeIssue
from wintriage.sandbox.repositories import FakeRepository
from wintriage.sandbox.server import Sandbox

__all__ = ["FakeComment", "FakeIssue", "FakeRepository", "Fault", "Sandbox"]
