"""Diagnoses a backlog's issues on every core."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from joblib import Parallel, delayed

from wintriage.classifier import load_model
from wintriage.diagnosis import diagnose_issue
from wintriage.errors import InputError
from wintriage.policy import Config
from wintriage.records import Diagnosis, Issue
from wintriage.threads import Thread, assemble, digest_comment, digest_issue

_ISSUES_PER_TASK = 100
_WORTH_MORE_PROCESSES = 600  # Starting a process costs about as much as this many diagnoses.


@dataclass(frozen=True, slots=True)
class Surveyed:
    diagnosis: Diagnosis
    thread: Thread | None
    """Its entry for the thread index, if it is a build failure or every thread was wanted."""


def survey(
    issues: Sequence[tuple[Issue, Config]], model_path: Path | None, *, every_thread: bool
) -> Iterator[Surveyed | InputError]:
    """Yield a result for each issue, in order. Each comes with its repository's config."""
    tasks = (
        delayed(_survey)(issues[start : start + _ISSUES_PER_TASK], model_path, every_thread)
        for start in range(0, len(issues), _ISSUES_PER_TASK)
    )
    # joblib starts fresh interpreters on every system, as Windows must.
    processes = -1 if len(issues) >= _WORTH_MORE_PROCESSES else 1
    for results in Parallel(processes, return_as="generator", batch_size=1)(tasks):
        yield from results


def thread_of(issue: Issue, diagnosis: Diagnosis) -> Thread:
    remarks = (digest_comment(comment, issue.repo) for comment in issue.comments)
    return assemble(digest_issue(issue, diagnosis), [remark for remark in remarks if remark])


def _survey(
    issues: Sequence[tuple[Issue, Config]], model_path: Path | None, every_thread: bool
) -> list[Surveyed | InputError]:
    model = load_model(model_path)
    results: list[Surveyed | InputError] = []
    for issue, config in issues:
        try:
            diagnosis = diagnose_issue(
                issue, model=model, own_causes=config.causes, threshold=config.threshold
            )
        except InputError as error:
            results.append(error)
            continue
        is_wanted = issue.number is not None and (every_thread or diagnosis.is_build_failure)
        results.append(Surveyed(diagnosis, thread_of(issue, diagnosis) if is_wanted else None))
    return results
