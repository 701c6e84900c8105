"""The `wintriage` command. Each subcommand is a module, imported only when it runs."""

import io
import sys
from importlib import import_module

import typer

from wintriage.errors import WintriageError

# `diagnose` must start in about a second, so it cannot pay for the server's imports.
COMMANDS = {
    "diagnose": "Diagnose logs, Markdown, issue exports or OWNER/REPO#N. Writes nothing.",
    "demo": "Triage a sample issue in a sandbox GitHub, and show the result.",
    "serve": "Run the webhook listener and a worker.",
    "worker": "Run a worker alone.",
    "migrate": "Create or upgrade the database.",
    "jobs": "List parked jobs, or retry them.",
    "sync": "Bring a repository's thread index up to date.",
    "replay": "Show what the bot would have said on each past issue.",
    "reply": "Draft a maintainer's reply, or post it.",
    "corrections": "Export maintainers' corrections as training data.",
    "retriage": "Re-triage old issues. A dry run unless --apply.",
    "undo": "Take back the writes of a retriage run.",
    "train": "Fit the classifier, or adapt it to corrections.",
    "evaluate": "Measure the classifier on labelled reports.",
    "setup": "Register the GitHub App and write its settings.",
    "check": "Verify an installation or a config file.",
    "action": "The GitHub Action's entry point.",
}
USAGE_ERROR = 2


def build_app(command: str | None) -> typer.Typer:
    """Return the app with `command` loaded, and the others listed by name alone."""
    app = typer.Typer(
        help='Triage "cannot build on Windows" issues.',
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name, summary in COMMANDS.items():
        if name == command:
            app.command(name, short_help=summary)(import_module(f"wintriage.cli.{name}").run)
        else:
            app.command(name, short_help=summary)(lambda: None)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A console on a legacy code page cannot show every character of a log.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    command = next((word for word in sys.argv[1:] if not word.startswith("-")), None)
    try:
        build_app(command)(prog_name="wintriage")
    except WintriageError as error:
        print(f"wintriage: {error}", file=sys.stderr)
        sys.exit(USAGE_ERROR)
