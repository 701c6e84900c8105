"""Alembic revisions, run by `wintriage.store.migrate`."""
