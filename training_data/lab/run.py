"""Runs the recipes against real toolchains and writes their failures to logs.jsonl."""

import argparse
import json
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tomllib
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from windows_text import as_on_windows, first_leak

from wintriage.records import FailureClass

LAB = Path(__file__).parent
LOGS = LAB / "logs.jsonl"
MAX_LOG_BYTES = 15_000
TIMEOUT_SECONDS = 120
USERS = ("Admin", "dev", "User", "ci", "Owner", "student", "pc")


class RecipeError(Exception):
    """A recipe did not fail in the way that it claims."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipe:
    name: str
    ecosystem: str
    shell: Literal["cmd", "sh"]
    """`cmd` runs Windows programs under Wine; `sh` runs cross tools on Linux."""
    folder: str
    """The project's place on drive C. It shows in the log, so it must not hint at the class."""
    command: str
    failure_class: str
    deciding_line: str
    """A regular expression. Every line that it matches is an accepted deciding line."""
    files: Mapping[str, str] = field(default_factory=dict)
    prepare: str = ""
    """Commands that must succeed first. Their output is not kept."""
    variables: Mapping[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"
    """That of the command's output."""


def load_recipes() -> Iterator[Recipe]:
    for path in sorted(LAB.glob("recipes/*.toml")):
        document = tomllib.loads(path.read_text(encoding="utf-8"))
        for table in document["recipe"]:
            yield Recipe(**document["defaults"] | table)


def base_variables(tools: Path) -> dict[str, str]:
    """Nothing is inherited, so neither a proxy nor an index setting can reach a log."""
    return {
        "PATH": f"{tools}/bin:{tools}/rust/bin:/usr/bin:/bin",
        "HOME": f"{tools}/wine/drive_c/users/builder",
        "TMPDIR": f"{tools}/wine/drive_c/temp",
        "USER": "builder",
        "LC_ALL": "C.UTF-8",
        "LOCPATH": f"{tools}/locales:/usr/lib/locale",
        "WINEPREFIX": f"{tools}/wine",
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",
        "WINEPATH": r"C:\Python311;C:\Python311\Scripts;C:\Python311\Library\bin;C:\nodejs",
    }


def execute(command: str, recipe: Recipe, tools: Path) -> tuple[int, str]:
    """Return the command's exit status and its output."""
    drive = tools / "wine/drive_c"
    output = drive / "temp/output.txt"
    if recipe.shell == "cmd":
        # A batch file spares the command a second round of quoting. cmd does the redirecting
        # because, under Wine, Node cannot write to a Linux pipe nor Python to a Linux file.
        (drive / "temp/step.bat").write_text(f"@echo off\n{command}\n", newline="\r\n")
        arguments = ["wine", "cmd", "/c", r"C:\temp\step.bat <nul >C:\temp\output.txt 2>&1"]
    else:
        arguments = ["sh", "-ec", f"exec >{shlex.quote(str(output))} 2>&1\n{command}"]
    output.write_bytes(b"")
    process = subprocess.run(
        arguments,
        cwd=drive / recipe.folder,
        env=base_variables(tools) | dict(recipe.variables),
        stdin=subprocess.DEVNULL,
        timeout=TIMEOUT_SECONDS,
    )
    return process.returncode, output.read_bytes().decode(recipe.encoding, errors="replace")


def provoke(recipe: Recipe, tools: Path) -> str:
    """Build the recipe's project and return the log of its failure."""
    project = tools / "wine/drive_c" / recipe.folder
    project.mkdir(parents=True)
    try:
        for name, text in recipe.files.items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(text, encoding="utf-8")
        if recipe.prepare:
            status, output = execute(recipe.prepare, recipe, tools)
            if status != 0:
                raise RecipeError(f"the preparation failed:\n{output}")
        status, output = execute(recipe.command, recipe, tools)
    finally:
        shutil.rmtree(project)
    if status == 0:
        raise RecipeError(f"the command succeeded:\n{output}")
    prompt = "C:\\" + recipe.folder.replace("/", "\\")
    user = USERS[zlib.crc32(recipe.name.encode()) % len(USERS)]
    return as_on_windows(f"{prompt}>{recipe.command}\n{output}", tools, user)


def as_example(recipe: Recipe, log: str) -> dict[str, object]:
    """Check the log against its recipe and return it in the training data's format."""
    numbered = enumerate(log.split("\n"), start=1)
    lines = [number for number, line in numbered if re.search(recipe.deciding_line, line)]
    if not lines:
        raise RecipeError(f"no line matches {recipe.deciding_line!r}:\n{log}")
    if leak := first_leak(log):
        raise RecipeError(f"this line needs a rewrite in windows_text.py:\n{leak}")
    if len(log.encode()) > MAX_LOG_BYTES:
        raise RecipeError(f"the log is over {MAX_LOG_BYTES} bytes")
    return {
        "id": recipe.name,
        "title": "",
        "body": log,
        "kind": "log",
        "origin": "lab",
        "ecosystem": recipe.ecosystem,
        "expected": {
            "failure_class": FailureClass(recipe.failure_class),
            "platform": "windows",
            "lines": lines,
        },
    }


def prepare_sandbox(tools: Path) -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("The lab must have no network: run it under `unshare -n`.")
    if not (tools / "wine").is_dir():
        sys.exit(f"No toolchains in {tools}: run install.sh first.")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    (tools / "wine/drive_c/temp").mkdir(exist_ok=True)
    # Wine's server opens the sockets, so one left running outside would lend its network.
    subprocess.run(["wineserver", "--wait"], env=base_variables(tools), check=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", type=Path, help="the folder given to install.sh")
    parser.add_argument("names", nargs="*", help="rerun these recipes and keep the other logs")
    options = parser.parse_args()
    recipes = {recipe.name: recipe for recipe in load_recipes()}
    if unknown := set(options.names) - set(recipes):
        parser.error(f"no such recipe: {', '.join(sorted(unknown))}")
    tools = options.tools.resolve()
    prepare_sandbox(tools)

    saved = LOGS.read_text(encoding="utf-8").splitlines() if LOGS.exists() else []
    rows = {json.loads(row)["id"]: row for row in saved}
    status = 0
    for name in options.names or recipes:
        try:
            rows[name] = json.dumps(as_example(recipes[name], provoke(recipes[name], tools)))
            print(f"ok     {name}", flush=True)
        except (RecipeError, subprocess.TimeoutExpired) as error:
            print(f"ERROR  {name}: {error}", flush=True)
            status = 1
    LOGS.write_text("".join(f"{rows[name]}\n" for name in recipes if name in rows), "utf-8")
    return status


if __name__ == "__main__":
    sys.exit(main())
