from datetime import UTC, datetime, timedelta

import pytest

from wintriage.github import errors
from wintriage.sandbox import Fault

START = datetime(2020, 1, 1, tzinfo=UTC)


def minute(count):
    return START + timedelta(minutes=count)


def items(pages):
    return [item for page in pages for item in page.items]


def test_twelve_thousand_issues_take_120_requests(github, repo, repository):
    for index in range(12_000):
        repo.open_issue(f"Issue {index}")
    with pytest.raises(errors.Rejected):
        repository.send("GET", "/issues?per_page=100&page=101")
    github.requests.clear()

    numbers = [issue.number for issue in items(repository.issue_pages())]

    assert numbers == list(range(12_000, 0, -1))
    assert len(github.requests) == 120


def test_a_listing_resumes_after_a_limit_a_new_issue_and_a_rename(github, repo, repository):
    for index in range(250):
        repo.open_issue(f"Issue {index}")
    github.faults.inject(Fault.TOO_MANY_REQUESTS, "GET .*/issues", skip=1)
    pages = repository.issue_pages()
    first = next(pages)
    with pytest.raises(errors.RateLimited):
        next(pages)
    repo.open_issue("Filed meanwhile")
    repo.rename("gadget")

    rest = items(repository.issue_pages(cursor=first.cursor))

    assert [issue.number for issue in (*first.items, *rest)] == list(range(250, 0, -1))


def test_issues_changed_since_come_oldest_first(repo, repository):
    issues = [repo.open_issue(f"Issue {index}", at=minute(index)) for index in range(5)]
    issues[0].close(at=minute(9))
    assert [i.number for i in items(repository.issue_pages(since=minute(3)))] == [4, 5, 1]
    assert [i.number for i in items(repository.issue_pages(state="closed"))] == [1]


@pytest.mark.parametrize("in_the_same_second", [1, 7, 100, 130])
def test_comments_get_past_the_cap_each_once(github, repo, repository, in_the_same_second):
    github.page_number_cap = 100
    issue = repo.open_issue("Busy", at=START)
    made = [issue.comment("x", at=minute(n // in_the_same_second)).id for n in range(650)]
    assert [comment.id for _, comment in items(repository.comment_pages())] == made


def test_no_comment_is_skipped_when_earlier_ones_change_meanwhile(repo, repository):
    issue = repo.open_issue("Busy", at=START)
    made = [issue.comment("old", at=minute(index)) for index in range(150)]
    first = next(repository.comment_pages())
    made[0].delete()
    made[99].edit("new")

    rest = [comment for _, comment in items(repository.comment_pages(cursor=first.cursor))]

    assert [comment.id for comment in rest] == [each.id for each in (*made[100:], made[99])]
    assert rest[-1].body == "new"


@pytest.mark.parametrize("bulk", [True, False])
def test_a_whole_history_without_its_pull_requests(github, repo, repository, bulk):
    github.bulk_endpoints = bulk
    for index in range(105):
        repo.open_issue(f"Issue {index}", at=minute(index))
    repo.open_issue("A fix", pull_request=True, labels=["fix"]).comment("Thanks")
    repo.issues[2].add_label("bug")
    repo.issues[2].comment("first", at=minute(200)).edit("first, edited")
    repo.issues[2].comment("second", at=minute(201))

    issues, comments = items(repository.issue_pages()), items(repository.comment_pages())
    first = next(repository.label_event_pages())
    rest = items(repository.label_event_pages(cursor=first.cursor)) if first.cursor else []

    assert len(issues) == 105
    assert [
        (number, comment.body) for number, comment in sorted(comments, key=lambda c: c[1].id)
    ] == [
        (2, "first, edited"),
        (2, "second"),
    ]
    assert [(event.number, event.label) for event in (*first.items, *rest)] == [(2, "bug")]
    assert any("/issues/2/" in request.path for request in github.requests) is not bulk
