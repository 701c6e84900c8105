"""A listener and a worker in one process."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from wintriage.jobs.backend import Backend
from wintriage.jobs.downtime import WATCH_SECONDS, DowntimeWatch
from wintriage.jobs.tasks import perform
from wintriage.jobs.worker import GRACE_SECONDS, Routine, Worker
from wintriage.server.app import create_app
from wintriage.server.listener import Listener


@contextmanager
def working(backend: Backend, grace_seconds: int = GRACE_SECONDS) -> Iterator[None]:
    worker = Worker(backend.engine, partial(perform, backend))
    worker.start()
    try:
        yield
    finally:
        worker.stop(grace_seconds)


@contextmanager
def serving(
    backend: Backend, bound: socket.socket, grace_seconds: int = GRACE_SECONDS
) -> Iterator[str]:
    """Listen and work, yielding the listener's address. The listener is the first to stop."""
    watch = DowntimeWatch(backend.engine, backend.queue, is_app=backend.connector.is_app)
    listener = Listener(create_app(backend, watch.note_gap), bound)
    with ExitStack() as stack:
        stack.enter_context(working(backend, grace_seconds))
        for part in (listener, Routine("downtime watch", WATCH_SECONDS, watch.tick)):
            part.start()
            stack.callback(part.stop)
        yield listener.url
