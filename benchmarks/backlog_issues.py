"""An invented backlog, for the retriage benchmarks."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

_START = datetime(2015, 1, 1, tzinfo=UTC)
_YEARS = timedelta(days=3650)
_ERRORS = (
    r"D:\widget\src\{0}.cpp(41): error C2065: '{0}_count': undeclared identifier",
    r"D:\widget\src\{0}.cpp(7): error C2039: '{0}': is not a member of 'widget'",
    "main.obj : error LNK2019: unresolved external symbol {0}_open referenced in function main",
    "LINK : fatal error LNK1104: cannot open file 'kernel32.lib'",
    r"D:\widget\src\{0}.c(3): fatal error C1083: Cannot open include file: 'unistd.h': No such file"
    " or directory",
)
_REQUESTS = (
    "It would be nice to have an option for {0}, so that we need not patch the {1} module.",
    "The documentation of {0} does not say how it differs from {1}. Could you add an example?",
    "Calling {0} twice returns a stale value, although {1} was reset in between.",
)
_SYLLABLES = ("ka", "lo", "mi", "ren", "tor", "vu", "zen", "pa", "dri", "sol", "bex", "nu")


@dataclass(frozen=True, slots=True)
class Invented:
    title: str
    body: str
    author: str
    filed: datetime
    is_failure: bool
    is_closed: bool
    comments: tuple[tuple[str, str], ...]
    """Each author, and what they said."""


def invent(count: int, failure_share: float) -> Iterator[Invented]:
    """Yield ten years of issues, oldest first. The others are 200 words of prose."""
    chance = random.Random(count)

    def name() -> str:
        return "".join(chance.choices(_SYLLABLES, k=3))

    for position in range(count):
        author, is_failure = f"user{chance.randrange(count)}", chance.random() < failure_share
        if is_failure:
            steps = (f"[{n}/40] Building CXX object src/{name()}.cpp.obj\n" for n in range(1, 25))
            title = f"Cannot build {name()} on Windows 11"
            body = (
                "The build fails on Windows 11 with Visual Studio 2022:\n\n```\n"
                "D:\\widget> cmake --build build\n"
                f"-- The CXX compiler identification is MSVC 19.38.33135.0\n{''.join(steps)}"
                f"FAILED: widget.exe\n{chance.choice(_ERRORS).format(name())}\n"
                "ninja: build stopped: subcommand failed.\n```\n"
            )
        else:
            title = f"Let {name()} work with {name()}"
            body = "\n\n".join(chance.choice(_REQUESTS).format(name(), name()) for _ in range(12))
        talk = (
            ("maintainer", f"This is fixed on main: update, and delete the {name()} folder."),
            (author, "That worked, thanks!"),
        )
        is_closed = chance.random() < 0.7
        filed = _START + timedelta(seconds=int(_YEARS.total_seconds() * position / count))
        yield Invented(title, body, author, filed, is_failure, is_closed, talk[: 2 * is_closed])
