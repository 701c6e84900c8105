"""Registering the App from a manifest: what it asks for, and the credentials it gets."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from wintriage.github.transport import Transport

# Contents is for reading .github/wintriage.yml in private repositories.
PERMISSIONS = {"issues": "write", "contents": "read", "metadata": "read"}
EVENTS = ("issues", "issue_comment", "repository")


@dataclass(frozen=True, slots=True, kw_only=True)
class RegisteredApp:
    """GitHub shows these secrets once."""

    id: int
    slug: str
    url: str
    client_id: str
    client_secret: str = field(repr=False)
    private_key: str = field(repr=False)
    webhook_secret: str = field(repr=False)

    @property
    def install_url(self) -> str:
        return f"{self.url}/installations/new"


def manifest(name: str, bot_url: str, redirect_url: str) -> dict[str, Any]:
    return {
        "name": name,
        "description": 'Labels and answers "cannot build on Windows" issues.',
        "url": bot_url,
        "hook_attributes": {"url": f"{bot_url}/webhook", "active": True},
        "callback_urls": [f"{bot_url}/inbox/callback"],
        "redirect_url": redirect_url,
        "public": False,
        "default_permissions": PERMISSIONS,
        "default_events": list(EVENTS),
    }


def form_url(web_url: str, organization: str | None, state: str) -> str:
    """Return where a browser must post the manifest."""
    owner = f"/organizations/{quote(organization, safe='')}" if organization else ""
    return f"{web_url}{owner}/settings/apps/new?{urlencode({'state': state})}"


def convert(api_url: str, code: str) -> RegisteredApp:
    """Trade the code that the browser brought back for the new App's credentials."""
    path = f"/app-manifests/{quote(code, safe='')}/conversions"
    data = Transport(api_url).send("POST", path, token=None).data
    return RegisteredApp(
        id=data["id"],
        slug=data["slug"],
        url=data["html_url"],
        client_id=data["client_id"],
        client_secret=data["client_secret"],
        private_key=data["pem"],
        webhook_secret=data["webhook_secret"] or "",
    )
