import gzip
import io
import threading
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.servers import send, serve
from wintriage.github.attachments import LIMITS, find_links, is_github_url, read_attachments
from wintriage.records import Comment, Issue

LOG = "LINK : fatal error LNK1104: 无法打开文件 'zlib.lib'\n"
GITHUB = "https://github.com"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read(server, url, **limits):
    return read_attachments(Issue(body=f"See [log]({url})."), server.url, replace(LIMITS, **limits))


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("build.log", LOG.encode(), "build.log"),
        ("out (1).TXT", LOG.encode("utf-16"), "out (1).TXT"),
        ("build.log.gz", gzip.compress(LOG.encode()), "build.log.gz"),
        (
            "logs.zip",
            zipped({"a/b.log": LOG, "CMakeLists.txt": "", "a.obj": ""}),
            "logs.zip/a/b.log",
        ),
    ],
    ids=["log", "utf-16", "gzip", "zip"],
)
def test_each_kind_of_file_is_read(github, name, content, shown):
    (attachment,) = read(github, github.attach(name, content))
    assert (attachment.name, attachment.text, attachment.problem) == (shown, LOG, None)


def test_a_gist_is_read_from_its_page_or_its_raw_address(github):
    page = github.gist(LOG.encode())
    raw = github.url + next(iter(github.files))
    github.files[raw.removeprefix(github.url).removesuffix(".log")] = LOG.encode()
    for url in (page, f"{page}#file-build-log", f"{page}/raw", raw, raw.removesuffix(".log")):
        assert [attachment.text for attachment in read(github, url)] == [LOG]


def test_only_the_reporters_latest_links_are_read(github):
    urls = [github.attach(f"{index}.log", b"text") for index in range(6)]
    comments = (
        Comment(id=1, author="ada", body=f"{urls[2]}, {urls[3]} and {urls[1]} again"),
        Comment(id=2, author="bystander", body=urls[4]),
        Comment(id=3, author="ada", body=github.attach("screen.png")),
    )
    issue = Issue(author="ada", body=f"{urls[0]} {urls[1]}", comments=comments)

    found = read_attachments(issue, github.url)

    assert [(a.name, a.comment_id) for a in found] == [("1.log", None), ("2.log", 1), ("3.log", 1)]
    assert len(github.requests) == 6


def test_another_host_is_never_asked(github):
    with serve() as elsewhere:
        assert read(github, f"{elsewhere.url}/user-attachments/files/1/build.log") == ()
        outside = elsewhere.url.removeprefix("http:")
        for target in (f"http:{outside}/a", f"{outside}/a", f"{github.url}@{outside[2:]}/a"):
            (attachment,) = read(github, github.attach("build.log", redirect_to=target))
            assert (attachment.text, attachment.problem) == (None, "it redirects away from GitHub")
        second_hop = github.attach("b.log", redirect_to=f"{elsewhere.url}/a")
        assert read(github, github.attach("a.log", redirect_to=second_hop))[0].text is None
    assert elsewhere.received == []


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://github.com/user-attachments/files/1/a.log", True),
        ("https://objects.githubusercontent.com/a?signed", True),
        ("https://gist.githubusercontent.com/a/b/raw", True),
        ("http://github.com/a", False),
        ("https://github.com.example.org/a", False),
        ("https://github.com@example.org/a", False),
        ("https://github.com\\@example.org/a", False),
        ("https://github.com:8443/a", False),
        ("https://example.org/https://github.com/", False),
    ],
)
def test_which_addresses_are_githubs(url, allowed):
    assert is_github_url(url, GITHUB) is allowed


def test_no_credential_is_sent(github, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("GITHUB_TOKEN", github.personal_token())
    assert read(github, github.attach("build.log", b"text"))[0].text == "text"
    assert [request.has_credentials for request in github.requests] == [False, False]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"x" * 5001, "larger than 5,000 bytes"),
        (gzip.compress(b"x" * 10**6), "unpacks to more than 10,000 bytes"),
        (zipped({"a.log": "x" * 10**6}), "unpacks to more than"),
        (zipped({"a.log": "x" * 6000, "b.log": "x" * 6000}), "unpacks to more than"),
        (zipped({"a.log": "x"}, zipfile.ZIP_BZIP2), "holds no .log"),
        (zipped({"a.exe": "x"}), "holds no .log"),
        (zipped({"a.log": "x"})[:-10], "damaged"),
        (gzip.compress(b"text")[:-10], "damaged"),
        (bytes(range(256)), "not a text file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(github, content, problem):
    url = github.attach("logs.zip", content)
    (attachment,) = read(github, url, download_bytes=5000, unpacked_bytes=10_000)
    assert attachment.text is None
    assert problem in attachment.problem


@pytest.mark.parametrize(
    ("status", "body", "headers", "problem"),
    [
        (404, b"", {}, "GitHub answered 404"),
        (200, b"<html>", {"Content_Type": "text/html"}, "sign in"),
        (302, b"", {"Location": "/again"}, "too many times"),
        (302, b"", {"Location": "http://["}, "download failed"),
        (200, b"cut", {"Content_Length": "99"}, "download failed"),
        (200, gzip.compress(b"x" * 10**6), {"Content_Encoding": "gzip"}, "larger than"),
    ],
    ids=["missing", "private", "loop", "bad-redirect", "cut-short", "compressed"],
)
def test_a_server_that_misbehaves(status, body, headers, problem):
    with serve(lambda handler: send(handler, status, body, **headers)) as server:
        url = f"{server.url}/acme/widget/files/1/a.log"
        assert problem in read(server, url, download_bytes=5000)[0].problem


def test_a_server_that_trickles_is_given_up_on():
    done = threading.Event()

    def trickle(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nSlow: ")
        while not done.wait(0.02):
            handler.wfile.write(b"x")

    with serve(trickle) as server:
        (attachment,) = read(server, f"{server.url}/user-attachments/files/1/a.log", seconds=0.3)
        done.set()
    assert attachment.problem == "it took too long to download"


PIECES = [GITHUB, "https://gist.github.com", "/user-attachments", "/files/1", "/a.log", "/raw"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "/" + "ab" * 16, *"@./\\:() ", ".example.org"])))
def test_every_link_found_is_githubs(pieces):
    text = "".join(pieces) + f" {GITHUB}/user-attachments/files/2/last.log."
    links = list(find_links(text, GITHUB))
    assert links[-1].name == "last.log"
    assert all(is_github_url(link.url, GITHUB) for link in links)
