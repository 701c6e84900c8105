"""What lies outside the API: registering an App, OAuth, attachments and gists."""

import json
import secrets
import time
from urllib.parse import urlencode

from flask import Blueprint, Response, request

from wintriage.sandbox.accounts import Identity
from wintriage.sandbox.gate import refuse, reply, world

routes = Blueprint("web", __name__)

_USER_TOKEN_SECONDS = 8 * 3600


def _redirect(url: str) -> Response:
    return Response(status=302, headers={"Location": url})


def _send_back(url: str, **query: str) -> Response:
    if "state" in request.args:
        query["state"] = request.args["state"]
    return _redirect(f"{url}{'&' if '?' in url else '?'}{urlencode(query)}")


def _one_time_code(purpose: str, value: object) -> str:
    code = secrets.token_hex(10)
    world().one_time_codes[f"{purpose} {code}"] = value
    return code


@routes.post("/settings/apps/new")
@routes.post("/organizations/<organization>/settings/apps/new")
def register_app(organization: str | None = None) -> Response:
    """GitHub asks the person to confirm first; here they agree at once."""
    manifest = json.loads(request.form["manifest"])
    if "url" not in manifest or "redirect_url" not in manifest:
        refuse(422, "Invalid GitHub App configuration")
    return _send_back(manifest["redirect_url"], code=_one_time_code("manifest", manifest))


@routes.get("/login/oauth/authorize")
def authorize() -> Response:
    app, login = world().app, world().browser_user
    if request.args.get("client_id") != app.client_id:
        refuse()
    callback = request.args.get("redirect_uri") or next(iter(app.callback_urls), None)
    if not callback or (app.callback_urls and callback not in app.callback_urls):
        refuse(400, "The redirect_uri is not associated with this application.")
    if login is None:
        return _send_back(callback, error="access_denied")
    return _send_back(callback, code=_one_time_code("oauth", login))


@routes.post("/login/oauth/access_token")
def exchange_code() -> Response:
    """Like GitHub, answer 200 even to refuse."""
    form, app = request.get_json(silent=True) or request.values, world().app
    if (form.get("client_id"), form.get("client_secret")) != (app.client_id, app.client_secret):
        return reply({"error": "incorrect_client_credentials"})
    login = world().one_time_codes.pop(f"oauth {form.get('code')}", None)
    if login is None:
        return reply({"error": "bad_verification_code"})
    identity = Identity(kind="user", login=login, expires_at=time.time() + _USER_TOKEN_SECONDS)
    return reply({"access_token": world().tokens.issue(identity), "token_type": "bearer"})


@routes.get("/<owner>/<name>/issues/<int:number>")
def show_issue(owner: str, name: str, number: int) -> Response:
    """As plain text, so that the links in the demo's inbox lead somewhere."""
    repo = world().names.get(f"{owner}/{name}".lower())
    issue = repo.issues.get(number) if repo and not repo.private else None
    if issue is None or issue.is_gone:
        refuse()
    heading = f"#{number} {issue.title} ({issue.state})\nLabels: {', '.join(issue.labels)}"
    said = [(issue.author, issue.body), *((each.author, each.body) for each in issue.comments)]
    posts = [f"--- {author} ---\n\n{body or ''}" for author, body in said]
    return Response("\n\n".join([heading, *posts]), mimetype="text/plain")


@routes.get("/user-attachments/<path:_>")
@routes.get("/storage/<path:_>")
@routes.get("/gist/<path:_>")
def download(_: str) -> Response:
    if request.path in world().redirects:
        return _redirect(world().redirects[request.path])
    if request.path not in world().files:
        refuse()
    return Response(world().files[request.path], content_type="application/octet-stream")
