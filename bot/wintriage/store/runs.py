"""Retriage runs. Their writes are in the journal, under the run's id."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import JSON, Column, Engine, Table, Text, exists, insert, select, union, update

from wintriage.store.tables import (
    AnyText,
    UtcTime,
    commands,
    journal,
    metadata,
    repositories,
    repository_key,
    reviews,
)

RunState = Literal["applying", "applied", "undoing", "undone"]

# A run on an export of several repositories has a row for each.
runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    repository_key(),
    Column("scope", AnyText, nullable=False),
    Column("state", Text, nullable=False),
    Column("labels_before", JSON, nullable=False),
    Column("started_at", UtcTime, nullable=False),
)


@dataclass(frozen=True, slots=True)
class RunPart:
    repository_id: int
    full_name: str
    labels_before: Sequence[str]
    """The repository's labels when the run began."""


@dataclass(frozen=True, slots=True)
class Run:
    id: str
    scope: str
    """What was asked for. Asking for the same again resumes an unfinished run."""
    state: RunState
    started_at: datetime
    parts: list[RunPart]


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


def begin_run(
    engine: Engine, run_id: str, repository_id: int, scope: str, labels_before: Sequence[str]
) -> None:
    """Record that a run has reached a repository, unless it had before it was interrupted."""
    key = {"id": run_id, "repository_id": repository_id}
    row = {"scope": scope, "labels_before": labels_before, "started_at": datetime.now(UTC)}
    with engine.begin() as connection:
        if not connection.scalar(select(runs.c.id).filter_by(**key)):
            connection.execute(insert(runs).values(**key, **row, state="applying"))


def unfinished_run(engine: Engine, repository_ids: Sequence[int], scope: str) -> str | None:
    """Return the id of these repositories' latest run, if it has this scope and was cut short."""
    query = select(runs).where(runs.c.repository_id.in_(repository_ids))
    with engine.connect() as connection:
        row = connection.execute(query.order_by(runs.c.started_at.desc()).limit(1)).first()
    return str(row.id) if row and (row.state, row.scope) == ("applying", scope) else None


def set_state(engine: Engine, run_id: str, state: RunState) -> None:
    with engine.begin() as connection:
        connection.execute(update(runs).where(runs.c.id == run_id).values(state=state))


def list_runs(engine: Engine) -> list[Run]:
    """Return the runs that wrote anything, or may have, newest first."""
    has_written = exists().where(
        journal.c.run_id == runs.c.id,
        journal.c.repository_id == runs.c.repository_id,
        journal.c.state != "failed",
    )
    query = select(runs, repositories.c.full_name).join(repositories).where(has_written)
    found: dict[str, Run] = {}
    with engine.connect() as connection:
        for row in connection.execute(query.order_by(runs.c.started_at)):
            run = found.setdefault(row.id, Run(row.id, row.scope, row.state, row.started_at, []))
            run.parts.append(RunPart(row.repository_id, row.full_name, row.labels_before))
    return list(found.values())[::-1]


def remembered_issues(engine: Engine, repository_id: int) -> set[int]:
    """Return the issues with a write, a command or a review, to spare a query for each other."""
    queries = (
        select(table.c.number).where(table.c.repository_id == repository_id)
        for table in (journal, commands, reviews)
    )
    with engine.connect() as connection:
        return set(connection.scalars(union(*queries)))
