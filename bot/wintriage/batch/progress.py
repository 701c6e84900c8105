"""How a long run reports on itself, and how it waits for GitHub."""

import sys
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from wintriage.github.errors import RateLimited, Transient
from wintriage.github.records import Page
from wintriage.replies.quoting import printable
from wintriage.store.journal import IssueBusy

T = TypeVar("T")

# A passing fault is usually gone at once. One that outlasts these pauses is an outage.
_PAUSES = (0.1, 0.5, 2, 5, 15, 40)
_SECONDS_BETWEEN_LINES = 10


class Progress:
    """Shows nothing: a subclass does."""

    def begin(self, step: str, total: int | None = None) -> None:
        """A new step starts, of `total` items if that is known."""

    def advance(self, count: int = 1) -> None:
        """So many more items of the step are done."""

    def note(self, message: str) -> None:
        """Something that the user should read now."""


class LoggedProgress(Progress):
    """For a file or a CI log, where a bar cannot be redrawn."""

    def begin(self, step: str, total: int | None = None) -> None:
        self._step, self._total, self._done = step, total, 0
        self.note(f"{step}..." if total is None else f"{step}: 0 of {total:,}")

    def advance(self, count: int = 1) -> None:
        self._done += count
        if time.monotonic() - self._shown_at >= _SECONDS_BETWEEN_LINES:
            of_total = "" if self._total is None else f" of {self._total:,}"
            self.note(f"{self._step}: {self._done:,}{of_total}")

    def note(self, message: str) -> None:
        self._shown_at = time.monotonic()
        print(printable(message), file=sys.stderr, flush=True)


class Patience:
    """Waits out rate limits and passing faults. Past `longest_wait` seconds, it lets them rise."""

    def __init__(self, progress: Progress, longest_wait: float) -> None:
        self._progress = progress
        self._longest_wait = longest_wait

    def call(self, attempt: Callable[[], T]) -> T:
        """Call until it succeeds, so `attempt` must be safe to repeat."""
        pauses = iter(_PAUSES)
        while True:
            try:
                return attempt()
            except RateLimited as limit:
                if limit.seconds > self._longest_wait:
                    raise
                until = time.strftime("%H:%M:%S", time.localtime(time.time() + limit.seconds))
                self._progress.note(f"GitHub's rate limit was reached: waiting until {until}.")
                time.sleep(limit.seconds)
            except (Transient, IssueBusy):
                pause = next(pauses, None)
                if pause is None or pause > self._longest_wait:
                    raise
                time.sleep(pause)

    def items(self, listing: Callable[..., Iterator[Page[T]]]) -> Iterator[T]:
        """Yield a listing's items. After a wait, it goes on from the page that failed."""
        cursor = None

        def next_page() -> Page[T] | None:
            return next(listing(cursor=cursor), None)

        while page := self.call(next_page):
            self._progress.advance(len(page.items))
            yield from page.items
            if (cursor := page.cursor) is None:
                return
