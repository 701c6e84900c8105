"""The sandbox's App, its installations, and who each token stands for."""

import secrets
import time
import zlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from typing import Literal

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

TokenKind = Literal["anonymous", "app", "installation", "actions", "personal", "user"]

ACTIONS_LOGIN = "github-actions[bot]"


def now() -> datetime:
    """GitHub keeps whole seconds."""
    return datetime.now(UTC).replace(microsecond=0)


def account_id(login: str) -> int:
    return zlib.crc32(login.lower().encode()) % 10**9 + 1


@cache
def _key() -> rsa.RSAPrivateKey:
    """Made once for the process, because it takes a while."""
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def _least_permissions() -> dict[str, str]:
    return {"issues": "write", "contents": "read", "metadata": "read"}


@dataclass(kw_only=True)
class FakeApp:
    id: int = 4711
    slug: str = "wintriage"
    client_id: str = "Iv23sandbox"
    client_secret: str = field(default_factory=secrets.token_hex)
    permissions: dict[str, str] = field(default_factory=_least_permissions)
    events: list[str] = field(default_factory=lambda: ["issues", "issue_comment", "repository"])
    callback_urls: list[str] = field(default_factory=list)
    """Where OAuth may send people back to. While it is empty, anywhere."""

    @property
    def login(self) -> str:
        return f"{self.slug}[bot]"

    @property
    def private_key(self) -> str:
        return (
            _key()
            .private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.TraditionalOpenSSL,
                serialization.NoEncryption(),
            )
            .decode()
        )

    def has_signed(self, token: str) -> bool:
        try:
            claims = jwt.decode(token, _key().public_key(), algorithms=["RS256"])
        except jwt.PyJWTError:
            return False
        is_ours = claims.get("iss") in (str(self.id), self.client_id)
        return is_ours and 0 < claims.get("exp", 0) <= time.time() + 600


@dataclass(kw_only=True)
class FakeInstallation:
    id: int
    account: str
    permissions: dict[str, str]
    suspended: bool = False


@dataclass(frozen=True, kw_only=True)
class Identity:
    kind: TokenKind
    login: str = ""
    installation_id: int | None = None
    expires_at: float = float("inf")

    @property
    def allowance_key(self) -> str:
        """Whose rate limit a request counts against."""
        return f"installation {self.installation_id}" if self.installation_id else self.login


class Tokens:
    def __init__(self) -> None:
        self._identities: dict[str, Identity] = {}

    def issue(self, identity: Identity) -> str:
        prefix = {"personal": "ghp", "user": "ghu"}.get(identity.kind, "ghs")
        token = f"{prefix}_{secrets.token_hex(18)}"
        self._identities[token] = identity
        return token

    def identify(self, token: str) -> Identity | None:
        identity = self._identities.get(token)
        return identity if identity and identity.expires_at > time.time() else None

    def revoke_all(self) -> None:
        self._identities.clear()
