"""The log that maintainers read: what the bot did or skipped, and why."""

from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import Engine, delete, insert, select

from wintriage.store.tables import activity

KEPT_PER_REPOSITORY = 1000

ActivityKind = Literal["wrote", "skipped", "command", "config-error"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Activity:
    kind: ActivityKind
    message: str
    """Plain text, which may repeat a stranger's words."""
    number: int | None
    run_id: str
    created_at: datetime = field(default_factory=lambda: datetime.now(UTC))


def log_activity(engine: Engine, repository_id: int, entry: Activity) -> None:
    """Add an entry. One that repeats the issue's last entry takes its place."""
    ours = activity.c.repository_id == repository_id
    newest_first = select(activity).where(ours).order_by(activity.c.id.desc())
    with engine.begin() as connection:
        last = connection.execute(newest_first.filter_by(number=entry.number).limit(1)).first()
        if last and (last.kind, last.message) == (entry.kind, entry.message):
            connection.execute(delete(activity).filter_by(id=last.id))
        connection.execute(insert(activity).values(repository_id=repository_id, **asdict(entry)))
        too_old = connection.execute(newest_first.offset(KEPT_PER_REPOSITORY).limit(1)).first()
        if too_old:
            connection.execute(delete(activity).where(ours, activity.c.id <= too_old.id))


def list_activity(engine: Engine, repository_id: int) -> list[Activity]:
    """Return the entries newest first."""
    query = select(*(activity.c[field.name] for field in fields(Activity)))
    query = query.filter_by(repository_id=repository_id).order_by(activity.c.id.desc())
    with engine.connect() as connection:
        return [Activity(**row) for row in connection.execute(query).mappings()]
