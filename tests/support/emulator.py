"""A GitHub emulator that others wrote (vercel-labs/emulate), as a check on our own sandbox."""

import json
import os
import socket
import subprocess
import time

import requests

from tests.support.tools import cached
from wintriage.github.registration import PERMISSIONS
from wintriage.sandbox.accounts import FakeApp
from wintriage.settings import load_settings


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Emulator:
    """Holds maintainer/widget, the users maintainer, reporter and helper, and the App.

    The webhook's address is fixed when it starts: have the bot listen on `webhook_port`.
    """

    repo = "maintainer/widget"
    installation_id = 100
    webhook_secret = "emulator-secret"

    def __init__(self, folder):
        self.app = FakeApp()
        self.webhook_port = free_port()
        self._port = free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        self._folder = folder

    def __enter__(self):
        program = [cached("node/bin/node"), cached("emulator/node_modules/.bin/emulate")]
        seed, log = self._folder / "seed.json", self._folder / "emulator.log"
        seed.write_text(json.dumps(self._seed()))
        options = ["--service", "github", "--host", "127.0.0.1", "--port", str(self._port)]
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                [*program, "start", *options, "--base-url", self.url, "--seed", seed],
                cwd=self._folder,
                stdout=output,
                stderr=output,
            )
        deadline = time.monotonic() + 60
        while self._process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self._port)) == 0:
                    return self
            time.sleep(0.05)
        self.__exit__()
        raise RuntimeError(f"the emulator did not start: {log.read_text()}")

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def call(self, method, path, body=None, *, by="maintainer"):
        """Act as a person on a path below the repository, such as "/issues"."""
        response = requests.request(
            method,
            f"{self.url}/repos/{self.repo}{path}",
            json=body,
            headers={"Authorization": f"Bearer token_{by}"},
            timeout=30,
        )
        response.raise_for_status()
        return response.json() if response.content else None

    def open_issue(self, title, body="", *, by="reporter"):
        return self.call("POST", "/issues", {"title": title, "body": body}, by=by)["number"]

    def environment(self, **variables):
        return {
            "GITHUB_API_URL": self.url,
            "GITHUB_APP_ID": str(self.app.id),
            "GITHUB_PRIVATE_KEY": self.app.private_key,
            "GITHUB_WEBHOOK_SECRET": self.webhook_secret,
            "PORT": str(self.webhook_port),
            "WINTRIAGE_SETTINGS": os.devnull,
            **variables,
        }

    def settings(self, **variables):
        return load_settings(self.environment(**variables))

    def _seed(self):
        users = ("maintainer", "reporter", "helper")
        installation = {
            "installation_id": self.installation_id,
            "account": "maintainer",
            "repository_selection": "all",
        }
        app = {
            "app_id": self.app.id,
            "slug": self.app.slug,
            "name": self.app.slug,
            "private_key": self.app.private_key,
            "permissions": PERMISSIONS,
            "events": self.app.events,
            "webhook_url": f"http://127.0.0.1:{self.webhook_port}/webhook",
            "webhook_secret": self.webhook_secret,
            "installations": [installation],
        }
        return {
            "tokens": {f"token_{user}": {"login": user, "scopes": ["repo"]} for user in users},
            "github": {
                "users": [{"login": user} for user in users],
                "repos": [{"owner": "maintainer", "name": "widget"}],
                "apps": [app],
            },
        }
