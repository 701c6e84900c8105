"""Signing a person in through the App's OAuth web flow."""

from urllib.parse import urlencode

import requests

from wintriage.github import errors
from wintriage.github.credentials import TokenCaller, list_all
from wintriage.github.payloads import parse_repository
from wintriage.github.records import User
from wintriage.github.transport import TIMEOUT_SECONDS, Transport
from wintriage.settings import Settings, SettingsError


class SignIn:
    def __init__(self, settings: Settings) -> None:
        if not settings.oauth:
            raise SettingsError("signing in needs GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET.")
        self._client = settings.oauth
        self._web_url = settings.web_url
        self._transport = Transport(settings.api_url)

    def authorize_url(self, state: str, redirect_uri: str | None = None) -> str:
        """Return where to send the browser. By default it comes back to the App's callback."""
        query = {"client_id": self._client.id, "state": state}
        if redirect_uri:
            query["redirect_uri"] = redirect_uri
        return f"{self._web_url}/login/oauth/authorize?{urlencode(query)}"

    def finish(self, code: str) -> User:
        """Trade the callback's code for who signed in. Their token is used here, and not kept.

        The caller must first compare the callback's `state` with the one it sent.
        """
        caller = TokenCaller(self._transport, self._exchange(code))
        repositories = []
        for installation in list_all(caller, "/user/installations", "installations"):
            if installation.get("suspended_at"):
                continue
            path = f"/user/installations/{installation['id']}/repositories"
            for data in list_all(caller, path, "repositories"):
                if any(map(data.get("permissions", {}).get, ("triage", "push", "admin"))):
                    repositories.append(parse_repository(data))
        return User(caller.send("GET", "/user").data["login"], tuple(repositories))

    def _exchange(self, code: str) -> str:
        try:
            answer = requests.post(
                f"{self._web_url}/login/oauth/access_token",
                {"client_id": self._client.id, "client_secret": self._client.secret, "code": code},
                headers={"Accept": "application/json"},
                timeout=TIMEOUT_SECONDS,
                allow_redirects=False,
            )
            answer.raise_for_status()
            data = answer.json()
        except requests.RequestException as error:
            raise errors.Transient("GitHub did not finish the sign-in: try again.") from error
        if "access_token" not in data:  # A refusal has status 200 too.
            raise errors.BadCredentials(f"GitHub refused the sign-in ({data.get('error')}).")
        return str(data["access_token"])
