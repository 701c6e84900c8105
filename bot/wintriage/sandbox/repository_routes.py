"""The REST API below /repos/OWNER/NAME, which is also /repositories/ID."""

import base64
import hashlib
from bisect import bisect_right
from collections.abc import Callable
from datetime import datetime
from operator import attrgetter
from typing import Any, NoReturn

from flask import Blueprint, Response, abort, g, request

from wintriage.sandbox import shapes
from wintriage.sandbox.gate import (
    caller,
    error,
    link_to_next,
    numbered_page,
    page_size,
    refuse,
    reply,
    world,
)
from wintriage.sandbox.issues import FakeComment, FakeIssue
from wintriage.sandbox.repositories import FakeRepository

routes = Blueprint("repository", __name__)

_MAX_COMMENT_CHARACTERS = 65_536
_MAX_LABEL_CHARACTERS = 50
_MAX_DESCRIPTION_CHARACTERS = 100
_MAX_CONTENT_BYTES = 2**20


@routes.url_value_preprocessor
def _find_repository(endpoint: str | None, values: dict[str, Any] | None) -> None:
    assert values is not None
    name = f"{values.pop('owner')}/{values.pop('repo')}".lower() if "owner" in values else None
    found = world().names.get(name) if name else world().repositories.get(values.pop("repo_id"))
    if not found or not _is_visible(found):
        refuse()
    if name and name != found.full_name.lower():
        _redirect(found, request.full_path.rstrip("?")[len(f"/api/v3/repos/{name}") :])
    g.repo = found


def _is_visible(repo: FakeRepository) -> bool:
    if caller().kind == "app":
        return request.path.endswith("/installation")
    return not repo.private or bool(_granted(repo) or caller().login in repo.roles)


def _granted(repo: FakeRepository) -> dict[str, str]:
    """Return a bot's permissions on a repository."""
    if caller().kind == "actions":
        return {"issues": "write", "contents": "read"}
    installation = repo.installation
    if installation and installation.id == caller().installation_id and not installation.suspended:
        return installation.permissions
    return {}


def _redirect(repo: FakeRepository, rest: str) -> NoReturn:
    url = f"{world().api_url}/repositories/{repo.id}{rest}"
    response = error(301 if request.method == "GET" else 307, "Moved Permanently", url=url)
    response.headers["Location"] = url
    abort(response)


def _repo() -> FakeRepository:
    repo: FakeRepository = g.repo
    return repo


def _require_write(role: str = "pull") -> None:
    """Refuse a bot without the Issues permission, or a person whose role lacks `role`."""
    if caller().kind == "anonymous":
        refuse(401, "Requires authentication")
    if _repo().archived:
        refuse(403, "Repository was archived so is read-only.")
    if caller().kind in ("installation", "actions"):
        if _granted(_repo()).get("issues") != "write":
            refuse(403, "Resource not accessible by integration")
    elif not shapes.permissions(_repo().roles.get(caller().login, "read"))[role]:
        refuse(403, "Must have admin rights to Repository.")


def _issue(number: int) -> FakeIssue:
    issue = _repo().issues.get(number) or refuse()
    if issue.deleted:
        refuse(410, "This issue was deleted")
    if issue.moved_to:
        rest = request.path.rpartition(f"/issues/{number}")[2]
        _redirect(issue.moved_to.repo, f"/issues/{issue.moved_to.number}{rest}")
    return issue


def _comment(comment_id: int) -> FakeComment:
    comment = _repo().comments.get(comment_id)
    return comment if comment and not comment.issue.is_gone else refuse()


def _invalid(resource: str, field: str, code: str = "invalid") -> NoReturn:
    refuse(422, "Validation Failed", errors=[{"resource": resource, "field": field, "code": code}])


def _comment_body() -> str:
    body = request.get_json().get("body")
    if not isinstance(body, str) or not 0 < len(body) <= _MAX_COMMENT_CHARACTERS:
        _invalid("IssueComment", "body")
    return body


def _label_name(name: object) -> str:
    if not isinstance(name, str) or not 0 < len(name) <= _MAX_LABEL_CHARACTERS:
        _invalid("Label", "name")
    return name


def _listed(items: Callable[[], list[Any]], default_direction: str) -> list[Any]:
    """Sort and filter issues or comments as the query asks."""
    field = "updated_at" if request.args.get("sort") == "updated" else "created_at"
    reverse = request.args.get("direction", default_direction) == "desc"
    ordered = _repo().listing(
        f"{request.path} {request.args.get('state')} {field} {reverse}",
        lambda: sorted(items(), key=attrgetter(field, "id"), reverse=reverse),
    )
    since = request.args.get("since", type=datetime.fromisoformat)
    return [item for item in ordered if item.updated_at >= since] if since else ordered


@routes.get("")
def get_repository() -> Response:
    return reply(shapes.repository(_repo()))


@routes.get("/installation")
def get_installation() -> Response:
    if caller().kind != "app":
        refuse(401, "A JSON web token could not be decoded")
    return reply(shapes.installation(world(), _repo().installation or refuse()))


@routes.get("/issues")
def list_issues() -> Response:
    repo, state, size = _repo(), request.args.get("state", "open"), page_size()

    def wanted() -> list[FakeIssue]:
        return [i for i in repo.issues.values() if not i.is_gone and state in ("all", i.state)]

    issues = _listed(wanted, "desc")
    if labels := request.args.get("labels"):
        names = set(labels.lower().split(","))
        issues = [issue for issue in issues if names <= set(map(str.lower, issue.labels))]
    page = max(request.args.get("page", 1, type=int), 1)
    if after := request.args.get("after"):
        start = bisect_right(issues, tuple(map(int, after.split("_"))), key=_position)
    elif page * size >= world().page_number_cap:
        refuse(422, "Pagination with the page parameter is not supported for large datasets.")
    else:
        start = (page - 1) * size
    response = reply([shapes.issue(issue) for issue in issues[start : start + size]])
    if start + size >= len(issues):
        return response
    cursor = "_".join(map(str, _position(issues[start + size - 1])))
    return link_to_next(response, after=cursor, page=page + 1)


def _position(issue: FakeIssue) -> tuple[int, int]:
    """Return a key that rises along the listing, whichever way it is sorted."""
    time = issue.updated_at if request.args.get("sort") == "updated" else issue.created_at
    sign = 1 if request.args.get("direction") == "asc" else -1
    return sign * round(time.timestamp() * 10**6), sign * issue.id


@routes.get("/issues/<int:number>")
def get_issue(number: int) -> Response:
    return reply(shapes.issue(_issue(number)))


@routes.get("/issues/comments")
def list_all_comments() -> Response:
    if not world().bulk_endpoints:
        refuse()
    comments = _listed(lambda: [c for c in _repo().comments.values() if not c.issue.is_gone], "asc")
    return numbered_page(comments, shapes.comment)


@routes.get("/issues/events")
def list_all_events() -> Response:
    if not world().bulk_endpoints:
        refuse()
    repo = _repo()
    events = repo.listing("events", lambda: [e for e in repo.events[::-1] if not e.issue.is_gone])
    return numbered_page(events, lambda e: {**shapes.event(e), "issue": shapes.issue(e.issue)})


@routes.get("/issues/<int:number>/events")
def list_events(number: int) -> Response:
    return numbered_page(_issue(number).events, shapes.event)


@routes.get("/issues/<int:number>/comments")
def list_comments(number: int) -> Response:
    return numbered_page(_issue(number).comments, shapes.comment)


@routes.post("/issues/<int:number>/comments")
def create_comment(number: int) -> Response:
    issue = _issue(number)
    _require_write()
    if issue.locked and not shapes.permissions(_repo().roles.get(caller().login))["push"]:
        refuse(403, "Unable to create comment because issue is locked.")
    return reply(shapes.comment(issue.comment(_comment_body(), by=caller().login)), 201)


@routes.route("/issues/comments/<int:comment_id>", methods=["PATCH", "DELETE"])
def change_comment(comment_id: int) -> Response:
    comment = _comment(comment_id)
    _require_write("pull" if comment.author == caller().login else "push")
    if request.method == "DELETE":
        comment.delete(by=caller().login)
        return Response(status=204)
    comment.edit(_comment_body(), by=caller().login)
    return reply(shapes.comment(comment))


@routes.post("/issues/comments/<int:comment_id>/reactions")
def react(comment_id: int) -> Response:
    comment, login, content = _comment(comment_id), caller().login, request.get_json()["content"]
    _require_write()
    is_new = (login, content) not in comment.reactions
    if is_new:
        comment.reactions.append((login, content))
    return reply(shapes.reaction(comment, login, content), 201 if is_new else 200)


@routes.get("/issues/comments/<int:comment_id>/reactions")
def list_reactions(comment_id: int) -> Response:
    comment = _comment(comment_id)
    return numbered_page(comment.reactions, lambda each: shapes.reaction(comment, *each))


@routes.get("/labels")
def list_labels() -> Response:
    return numbered_page(list(_repo().labels.values()), lambda label: shapes.label(_repo(), label))


@routes.post("/labels")
def create_label() -> Response:
    _require_write("push")
    data = request.get_json()
    name, description = _label_name(data.get("name")), data.get("description")
    if name.lower() in _repo().labels:
        _invalid("Label", "name", "already_exists")
    if len(description or "") > _MAX_DESCRIPTION_CHARACTERS:
        _invalid("Label", "description")
    label = _repo().create_label(name, data.get("color", "ededed"), description)
    return reply(shapes.label(_repo(), label), 201)


@routes.delete("/labels/<path:name>")
def delete_label(name: str) -> Response:
    _require_write("push")
    if name.lower() not in _repo().labels:
        refuse()
    _repo().delete_label(name)
    return Response(status=204)


@routes.post("/issues/<int:number>/labels")
def add_labels(number: int) -> Response:
    issue = _issue(number)
    _require_write("triage")
    for name in [_label_name(name) for name in request.get_json()["labels"]]:
        issue.add_label(name, by=caller().login)
    return reply(shapes.labels(issue))


@routes.delete("/issues/<int:number>/labels/<path:name>")
def remove_label(number: int, name: str) -> Response:
    issue = _issue(number)
    _require_write("triage")
    if name.lower() not in map(str.lower, issue.labels):
        refuse(404, "Label does not exist")
    issue.remove_label(name, by=caller().login)
    return reply(shapes.labels(issue))


@routes.get("/contents/<path:path>")
def get_file(path: str) -> Response:
    is_bot = caller().kind == "installation"
    if is_bot and _repo().private and "contents" not in _granted(_repo()):
        refuse(403, "Resource not accessible by integration")
    content = _repo().files[path] if path in _repo().files else refuse()
    url, fits = f"{shapes.api_url(_repo())}/contents/{path}", len(content) <= _MAX_CONTENT_BYTES
    return reply(
        {
            "type": "file",
            "name": path.rpartition("/")[2],
            "path": path,
            "size": len(content),
            "sha": hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest(),
            "encoding": "base64" if fits else "none",
            "content": base64.encodebytes(content).decode() if fits else "",
            **dict.fromkeys(("url", "git_url", "html_url", "download_url"), url),
            "_links": dict.fromkeys(("self", "git", "html"), url),
        }
    )


@routes.get("/collaborators/<login>/permission")
def get_permission(login: str) -> Response:
    if caller().kind == "anonymous":
        refuse(401, "Requires authentication")
    role = _repo().roles.get(login, None if _repo().private else "read")
    coarse = {"maintain": "write", "triage": "read", None: "none"}.get(role, role)
    named = {"role_name": role or ""}
    user = {**shapes.user(world(), login), **named, "permissions": shapes.permissions(role)}
    return reply({"permission": coarse, **named, "user": user})
