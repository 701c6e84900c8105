import pytest

from tests.threads.trackers import report
from wintriage.diagnosis import diagnose_issue
from wintriage.linking import Linker
from wintriage.records import Issue
from wintriage.store import open_database


@pytest.fixture
def engine(database_url):
    engine = open_database(database_url)
    yield engine
    engine.dispose()


@pytest.fixture
def linker(engine):
    return Linker(engine)


@pytest.fixture
def shown():
    """The threads that a new report of this log would be given."""

    def look_up(linker, repository_id, log):
        issue = Issue(number=9999, title="Cannot build on Windows", body=report(log))
        threads = linker.related(repository_id, issue, diagnose_issue(issue))
        return [thread.number for thread in threads if thread.shown]

    return look_up
