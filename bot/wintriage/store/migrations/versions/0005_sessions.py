"""Sign-ins to the inbox."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "sessions",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("login", sa.Text, nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sessions"),
    )
    op.create_table(
        "grants",
        sa.Column("session_id", sa.Text, nullable=False),
        sa.Column("repository", sa.BigInteger, nullable=False),
        sa.Column("confirmed_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("session_id", "repository", name="pk_grants"),
        sa.ForeignKeyConstraint(
            ["session_id"], ["sessions.id"], name="fk_grants_session_id", ondelete="CASCADE"
        ),
    )
