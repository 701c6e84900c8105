"""Repositories, and what triage remembers about their issues."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_TIME = sa.DateTime(timezone=True)


def _required(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, column_type, nullable=False) for name, column_type in types.items()]


def _create_under_repository(table: str, key: list[str], *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        sa.Column("repository_id", sa.BigInteger, nullable=False),
        *columns,
        sa.PrimaryKeyConstraint(*key, name=f"pk_{table}"),
        sa.ForeignKeyConstraint(
            ["repository_id"],
            ["repositories.id"],
            name=f"fk_{table}_repository_id",
            ondelete="CASCADE",
        ),
    )


def upgrade() -> None:
    op.create_table(
        "repositories",
        sa.Column("id", sa.BigInteger, autoincrement=False),
        *_required(full_name=sa.Text, seen_at=_TIME),
        sa.Column("installation_id", sa.BigInteger),
        sa.Column("good_config", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_repositories"),
    )
    _create_under_repository(
        "journal",
        ["repository_id", "number", "position"],
        *_required(number=sa.Integer, position=sa.Integer, run_id=sa.Text, kind=sa.Text),
        *_required(text=sa.Text, state=sa.Text, created_at=_TIME),
        sa.Column("previous_text", sa.Text),
        sa.Column("comment_id", sa.BigInteger),
    )
    op.create_index("ix_journal_run_id", "journal", ["run_id"])
    _create_under_repository(
        "commands",
        ["id"],
        *_required(id=sa.Integer, number=sa.Integer, name=sa.Text, argument=sa.Text),
        *_required(author=sa.Text, created_at=_TIME),
        sa.Column("comment_id", sa.BigInteger),
    )
    op.create_index("ix_commands_repository_id_number", "commands", ["repository_id", "number"])
    _create_under_repository(
        "corrections",
        ["repository_id", "number"],
        *_required(number=sa.Integer, failure_class=sa.Text, predicted_class=sa.Text),
        *_required(platform=sa.Text, ecosystem=sa.Text, title=sa.Text, body=sa.Text),
        *_required(created_at=_TIME),
    )
    _create_under_repository(
        "reviews",
        ["repository_id", "number"],
        *_required(number=sa.Integer, state=sa.Text, title=sa.Text, author=sa.Text, url=sa.Text),
        *_required(failure_class=sa.Text, confidence=sa.Float, draft=sa.Text, details=sa.JSON),
        *_required(fingerprint=sa.Text, updated_at=_TIME),
    )
    _create_under_repository(
        "activity",
        ["id"],
        *_required(id=sa.Integer, run_id=sa.Text, kind=sa.Text, message=sa.Text, created_at=_TIME),
        sa.Column("number", sa.Integer),
    )
    op.create_index("ix_activity_repository_id_id", "activity", ["repository_id", "id"])
