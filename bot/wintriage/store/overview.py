"""Reviews and the log across many repositories, a page at a time."""

from collections.abc import Collection
from dataclasses import fields
from datetime import timedelta
from typing import Any, TypeVar

from sqlalchemy import Engine, Select, func, select

from wintriage.store.activity import Activity
from wintriage.store.reviews import Review
from wintriage.store.tables import activity, reviews

# A run logs a config error first, and what it did within this time.
_LONGEST_RUN = timedelta(minutes=1)

Record = TypeVar("Record", Review, Activity)


def count_reviews(engine: Engine, repository_ids: Collection[int]) -> list[tuple[int, str, int]]:
    """Return a repository's id, a state, and how many of its reviews are in that state."""
    key = (reviews.c.repository_id, reviews.c.state)
    query = select(*key, func.count()).where(key[0].in_(repository_ids)).group_by(*key)
    with engine.connect() as connection:
        return [(owner, state, count) for owner, state, count in connection.execute(query)]


def page_of_reviews(
    engine: Engine, repository_ids: Collection[int], state: str | None, *, offset: int, limit: int
) -> list[tuple[int, Review]]:
    """Return each with its repository's id, the last changed first."""
    query = select(reviews).where(reviews.c.repository_id.in_(repository_ids))
    query = query.filter_by(state=state) if state else query
    order = (reviews.c.updated_at.desc(), reviews.c.repository_id, reviews.c.number.desc())
    return _read(engine, query.order_by(*order).offset(offset).limit(limit), Review)


def page_of_activity(
    engine: Engine, repository_ids: Collection[int], kind: str | None, *, offset: int, limit: int
) -> list[tuple[int, Activity]]:
    """Return each entry with its repository's id, newest first."""
    query = select(activity).where(activity.c.repository_id.in_(repository_ids))
    query = query.filter_by(kind=kind) if kind else query
    return _read(engine, query.order_by(activity.c.id.desc()).offset(offset).limit(limit), Activity)


def standing_config_errors(
    engine: Engine, repository_ids: Collection[int]
) -> list[tuple[int, Activity]]:
    """Return each repository's last config error, unless a later run has gone without it."""
    owner = activity.c.repository_id
    last_errors = select(func.max(activity.c.id)).filter_by(kind="config-error")
    last_errors = last_errors.where(owner.in_(repository_ids)).group_by(owner)
    query = select(activity).where(activity.c.id.in_(last_errors)).order_by(activity.c.id.desc())
    errors = _read(engine, query, Activity)
    latest = select(owner, func.max(activity.c.created_at)).where(owner.in_(dict(errors)))
    with engine.connect() as connection:
        last_run = dict(connection.execute(latest.group_by(owner)).all())
    return [
        (each, error)
        for each, error in errors
        if each in last_run and last_run[each] - error.created_at < _LONGEST_RUN
    ]


def _read(engine: Engine, query: Select[Any], record: type[Record]) -> list[tuple[int, Record]]:
    names = [field.name for field in fields(record)]
    with engine.connect() as connection:
        rows = connection.execute(query).mappings().all()
    return [(row["repository_id"], record(**{name: row[name] for name in names})) for row in rows]
