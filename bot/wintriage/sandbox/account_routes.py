"""The REST API about the App, its installations and users."""

from datetime import timedelta

from flask import Blueprint, Response

from wintriage.github.payloads import format_time
from wintriage.sandbox import shapes
from wintriage.sandbox.accounts import Identity, TokenKind, now
from wintriage.sandbox.gate import caller, numbered_page, refuse, reply, world
from wintriage.sandbox.repositories import FakeRepository

routes = Blueprint("accounts", __name__)


def _require(*kinds: TokenKind) -> None:
    if caller().kind == "anonymous" or (kinds == ("app",) and caller().kind != "app"):
        refuse(401, "Requires authentication")
    if caller().kind not in kinds:
        refuse(403, "Resource not accessible by integration")


def _covered_by(installation_id: int | None) -> list[FakeRepository]:
    repositories = world().repositories.values()
    return [r for r in repositories if r.installation and r.installation.id == installation_id]


@routes.get("/app")
def get_app() -> Response:
    _require("app")
    return reply(shapes.app(world()))


@routes.get("/app/installations")
def list_installations() -> Response:
    _require("app")
    installations = list(world().installations.values())
    return numbered_page(installations, lambda each: shapes.installation(world(), each))


@routes.post("/app/installations/<int:installation_id>/access_tokens")
def create_token(installation_id: int) -> Response:
    _require("app")
    installation = world().installations.get(installation_id) or refuse()
    if installation.suspended:
        refuse(403, "This installation has been suspended")
    expires_at = now() + timedelta(hours=1)
    identity = Identity(
        kind="installation",
        login=world().app.login,
        installation_id=installation_id,
        expires_at=expires_at.timestamp(),
    )
    token = {"token": world().tokens.issue(identity), "expires_at": format_time(expires_at)}
    return reply({**token, "permissions": installation.permissions}, 201)


@routes.get("/installation/repositories")
def list_installed_repositories() -> Response:
    _require("installation")
    return numbered_page(_covered_by(caller().installation_id), shapes.repository, "repositories")


@routes.get("/app/hook/deliveries")
def list_deliveries() -> Response:
    _require("app")
    return numbered_page(world().webhooks.attempts[::-1], shapes.delivery)


@routes.post("/app/hook/deliveries/<int:delivery_id>/attempts")
def redeliver(delivery_id: int) -> Response:
    _require("app")
    webhooks = world().webhooks
    if not 0 < delivery_id <= len(webhooks.attempts):
        refuse()
    webhooks.send([webhooks.attempts[delivery_id - 1].webhook])
    return reply({}, 202)


@routes.post("/app-manifests/<code>/conversions")
def convert_manifest(code: str) -> Response:
    manifest = world().one_time_codes.pop(f"manifest {code}", None) or refuse()
    app = world().app
    app.slug = manifest.get("name", app.slug).lower().replace(" ", "-")
    app.permissions = manifest.get("default_permissions", {})
    app.events = manifest.get("default_events", [])
    app.callback_urls = manifest.get("callback_urls", [])
    secrets = {
        "pem": app.private_key,
        "client_secret": app.client_secret,
        "webhook_secret": world().webhooks.secret if "hook_attributes" in manifest else None,
    }
    return reply(shapes.app(world()) | secrets, 201)


@routes.get("/user")
def get_user() -> Response:
    _require("personal", "user")
    return reply(shapes.profile(world(), caller().login))


@routes.get("/user/installations")
def list_user_installations() -> Response:
    _require("user")
    shared = [each for each in world().installations.values() if _shared_with_user(each.id)]
    return numbered_page(shared, lambda each: shapes.installation(world(), each), "installations")


@routes.get("/user/installations/<int:installation_id>/repositories")
def list_user_repositories(installation_id: int) -> Response:
    _require("user")

    def shape(repo: FakeRepository) -> shapes.Json:
        permissions = shapes.permissions(repo.roles[caller().login])
        return {**shapes.repository(repo), "permissions": permissions}

    return numbered_page(_shared_with_user(installation_id) or refuse(), shape, "repositories")


def _shared_with_user(installation_id: int) -> list[FakeRepository]:
    return [repo for repo in _covered_by(installation_id) if caller().login in repo.roles]


@routes.get("/rate_limit")
def get_rate_limit() -> Response:
    allowance, limit = world().allowances[caller().allowance_key], world().rate_limit
    rate = {
        "limit": limit,
        "used": allowance.used,
        "remaining": max(limit - allowance.used, 0),
        "reset": int(allowance.resets_at),
    }
    return reply({"resources": {"core": rate, "search": rate}, "rate": rate})
