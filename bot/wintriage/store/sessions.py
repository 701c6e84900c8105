"""Who is signed in to the inbox, and which repositories GitHub last said they may triage."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from sqlalchemy import (
    BigInteger,
    Column,
    Engine,
    ForeignKey,
    Table,
    Text,
    delete,
    insert,
    select,
    update,
)

from wintriage.store.repositories import StoredRepository
from wintriage.store.tables import UtcTime, metadata, repositories

LIFETIME = timedelta(hours=12)

sessions = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),  # A hash, so that a copy of the table signs nobody in.
    Column("login", Text, nullable=False),
    Column("expires_at", UtcTime, nullable=False),
)

grants = Table(
    "grants",
    metadata,
    Column("session_id", Text, ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True),
    # GitHub's id, and no foreign key: the bot may first meet the repository after the sign-in.
    Column("repository", BigInteger, primary_key=True),
    Column("confirmed_at", UtcTime, nullable=False),
)


@dataclass(frozen=True, slots=True)
class Session:
    id: str
    login: str


@dataclass(frozen=True, slots=True)
class Grant(StoredRepository):
    confirmed_at: datetime


def start_session(engine: Engine, login: str, repository_ids: Collection[int]) -> str:
    """Return the secret that finds the session again. Expired ones are swept away."""
    secret, now = secrets.token_urlsafe(32), datetime.now(UTC)
    session_id = _id_of(secret)
    with engine.begin() as connection:
        connection.execute(delete(sessions).where(sessions.c.expires_at <= now))
        connection.execute(
            insert(sessions).values(id=session_id, login=login, expires_at=now + LIFETIME)
        )
        if repository_ids:
            granting = insert(grants).values(session_id=session_id, confirmed_at=now)
            connection.execute(granting, [{"repository": each} for each in repository_ids])
    return secret


def find_session(engine: Engine, secret: str) -> Session | None:
    query = select(sessions.c.id, sessions.c.login).filter_by(id=_id_of(secret))
    with engine.connect() as connection:
        row = connection.execute(query.where(sessions.c.expires_at > datetime.now(UTC))).first()
    return Session(*row) if row else None


def end_session(engine: Engine, secret: str) -> None:
    with engine.begin() as connection:
        connection.execute(delete(sessions).filter_by(id=_id_of(secret)))


def list_grants(engine: Engine, session: Session) -> list[Grant]:
    """Return those whose repository the bot has met, the last seen first."""
    known = repositories.c
    query = (
        select(known.id, known.full_name, known.installation_id, grants.c.confirmed_at)
        .join(grants, grants.c.repository == known.id)
        .where(grants.c.session_id == session.id)
        .order_by(known.seen_at.desc())
    )
    with engine.connect() as connection:
        return [Grant(*row) for row in connection.execute(query)]


def confirm_grant(engine: Engine, session: Session, repository_id: int) -> None:
    statement = update(grants).filter_by(session_id=session.id, repository=repository_id)
    with engine.begin() as connection:
        connection.execute(statement.values(confirmed_at=datetime.now(UTC)))


def withdraw_grant(engine: Engine, session: Session, repository_id: int) -> None:
    statement = delete(grants).filter_by(session_id=session.id, repository=repository_id)
    with engine.begin() as connection:
        connection.execute(statement)


def _id_of(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
