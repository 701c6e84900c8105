"""Runs the revisions inside the transaction, and so under the lock, that `migrate` holds."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"],
    # The job queue shares this database, and may keep an Alembic table of its own.
    version_table="wintriage_version",
)
context.run_migrations()
