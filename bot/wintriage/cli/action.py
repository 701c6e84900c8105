"""`wintriage action`."""

import typer

from wintriage.action import run_job


def run() -> None:
    """The GitHub Action's entry point. It takes its task from the runner's environment."""
    raise typer.Exit(0 if run_job() else 1)
