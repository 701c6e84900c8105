"""The database: SQLite by default, PostgreSQL across machines."""

from wintriage.store.database import create_database_engine, migrate, open_database, upsert
from wintriage.store.repositories import (
    StoredRepository,
    find_repository,
    forget_repository,
    list_repositories,
    remember_repository,
)

__all__ = [
    "StoredRepository",
    "create_database_engine",
    "find_repository",
    "forget_repository",
    "list_repositories",
    "migrate",
    "open_database",
    "remember_repository",
    "upsert",
]
