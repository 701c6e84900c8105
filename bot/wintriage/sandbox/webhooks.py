"""Signed webhook deliveries, sent in order from a thread of their own."""

import hashlib
import hmac
import json
import secrets
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import requests

from wintriage.sandbox.accounts import now

_TIMEOUT_SECONDS = 10


@dataclass(frozen=True, kw_only=True)
class Webhook:
    """An event as it is sent. Sending it again keeps its `guid`."""

    event: str
    body: bytes
    headers: dict[str, str]

    @property
    def guid(self) -> str:
        return self.headers["X-GitHub-Delivery"]

    @property
    def payload(self) -> Any:
        return json.loads(self.body)

    def __str__(self) -> str:
        return f"{self.event}.{self.payload['action']}"


@dataclass(frozen=True, kw_only=True)
class Attempt:
    id: int
    webhook: Webhook
    status_code: int
    """Zero if the listener could not be reached."""
    is_redelivery: bool
    delivered_at: datetime = field(default_factory=now)


class Webhooks:
    """Events are dropped until `url` is set or `hold` is called, so seeding a history is cheap."""

    def __init__(self) -> None:
        self.url: str | None = None
        self.secret = secrets.token_hex()
        self.attempts: list[Attempt] = []
        self._held: list[Webhook] | None = None
        self._tried: set[str] = set()
        self._sender = ThreadPoolExecutor(1, "sandbox-webhooks")
        self._session = requests.Session()
        self._session.trust_env = False  # No proxy stands between us and loopback.

    def hold(self) -> None:
        """Keep new events back, for `take` or `release`."""
        self._held = self._held or []

    def take(self) -> list[Webhook]:
        """Return the events held so far, to drop, repeat, shuffle or `send`. Holding goes on."""
        held = self._held or []
        return [held.pop(0) for _ in range(len(held))]

    def release(self) -> None:
        """Send what is held, and stop holding."""
        held, self._held = self._held or [], None
        self.send(held)

    def send(self, webhooks: Iterable[Webhook]) -> None:
        for webhook in webhooks:
            self._sender.submit(self._attempt, webhook)

    def wait(self) -> None:
        """Return once everything sent so far has been answered or has failed."""
        self._sender.submit(lambda: None).result()

    def emit(self, event: str, make_payload: Callable[[], dict[str, Any]]) -> None:
        if self._held is not None:
            self._held.append(self.sign(event, json.dumps(make_payload()).encode()))
        elif self.url:
            self.send([self.sign(event, json.dumps(make_payload()).encode())])

    def sign(self, event: str, body: bytes) -> Webhook:
        digest = hmac.new(self.secret.encode(), body, hashlib.sha256).hexdigest()
        headers = {
            "Content-Type": "application/json",
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": str(uuid.uuid4()),
            "X-Hub-Signature-256": f"sha256={digest}",
        }
        return Webhook(event=event, body=body, headers=headers)

    def close(self) -> None:
        self.url = None
        self._sender.shutdown(cancel_futures=True)
        self._session.close()

    def _attempt(self, webhook: Webhook) -> None:
        try:
            status = self._session.post(
                self.url or "",
                data=webhook.body,
                headers=webhook.headers,
                timeout=_TIMEOUT_SECONDS,
                allow_redirects=False,
            ).status_code
        except requests.RequestException:
            status = 0
        attempt = Attempt(
            id=len(self.attempts) + 1,
            webhook=webhook,
            status_code=status,
            is_redelivery=webhook.guid in self._tried,
        )
        self._tried.add(webhook.guid)
        self.attempts.append(attempt)
