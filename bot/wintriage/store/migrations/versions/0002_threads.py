"""The thread index."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _create(table: str, key: dict[str, Any], *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        sa.Column("repository_id", sa.BigInteger, nullable=False),
        *(sa.Column(name, column_type, nullable=False) for name, column_type in key.items()),
        *columns,
        sa.PrimaryKeyConstraint("repository_id", *key, name=f"pk_{table}"),
        sa.ForeignKeyConstraint(
            ["repository_id"],
            ["repositories.id"],
            name=f"fk_{table}_repository_id",
            ondelete="CASCADE",
        ),
    )


def upgrade() -> None:
    _create(
        "thread_indexes",
        {},
        sa.Column("format", sa.Integer, nullable=False),
        sa.Column("epoch", sa.Text, nullable=False),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("bookmark", sa.JSON),
    )
    _create(
        "threads",
        {"number": sa.Integer},
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("read_at", sa.Double, nullable=False),
        sa.Column("comments_read_at", sa.Double),
        sa.Column("comment_count", sa.Integer),
        sa.Column("facts", sa.Text),
        sa.Column("bag", sa.LargeBinary),
    )
    op.create_index("ix_threads_repository_id_version", "threads", ["repository_id", "version"])
    _create(
        "thread_comments",
        {"number": sa.Integer, "id": sa.BigInteger},
        sa.Column("facts", sa.Text),
        sa.Column("bag", sa.LargeBinary),
    )
