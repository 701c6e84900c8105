"""Lets one `retriage --apply` or `undo` at a time write to a repository.

A resumed run takes its own unfinished writes for those of a dead process, and repeats the ones that
it cannot find. That is safe only if the process is dead. The locks here end with their process,
however it ends, so a run that was killed can be resumed at once.
"""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager

from sqlalchemy import BigInteger, Engine, cast, func, select

from wintriage.errors import WintriageError


class RunUnderWay(WintriageError):
    """Another process holds the lock."""


@contextmanager
def only_run(engine: Engine, names_by_id: Mapping[int, str]) -> Iterator[None]:
    """Hold the lock of each of these repositories, or raise `RunUnderWay` without waiting."""
    try_lock = _try_file_lock if engine.dialect.name == "sqlite" else _try_advisory_lock
    with ExitStack() as held:
        for repository_id, name in sorted(names_by_id.items()):
            if not held.enter_context(try_lock(engine, repository_id)):
                raise RunUnderWay(
                    f"another `retriage --apply` or `undo` is at work on {name}, so this one wrote "
                    "nothing. Let it finish or stop it, and then run this again."
                )
        yield


@contextmanager
def _try_file_lock(engine: Engine, repository_id: int) -> Iterator[bool]:
    """Lock an empty database beside the real one, as SQLite can lock a file on every system."""
    path = f"{engine.url.database}-{repository_id}.lock"
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
        try:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            yield False
        else:
            yield True


@contextmanager
def _try_advisory_lock(engine: Engine, repository_id: int) -> Iterator[bool]:
    key = cast(-repository_id, BigInteger)  # Negative, so that it is never the migrations' key.
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        try:
            yield bool(connection.scalar(select(func.pg_try_advisory_lock(key))))
        finally:
            connection.invalidate()  # Back in the pool, its session would keep the lock.
