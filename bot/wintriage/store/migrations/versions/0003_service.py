"""Worker heartbeats, and what catching up after downtime needs."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    for table, key_type in (("workers", sa.Text()), ("listening", sa.Integer())):
        op.create_table(
            table,
            sa.Column("id", key_type, autoincrement=False),
            sa.Column("seen_at", _TIME, nullable=False),
            sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        )
    op.create_table(
        "subscriptions",
        sa.Column("repository_id", sa.BigInteger, nullable=False),
        sa.Column("since", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("repository_id", name="pk_subscriptions"),
        sa.ForeignKeyConstraint(
            ["repository_id"],
            ["repositories.id"],
            name="fk_subscriptions_repository_id",
            ondelete="CASCADE",
        ),
    )
