"""`wintriage corrections`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from wintriage.errors import InputError
from wintriage.settings import load_settings
from wintriage.store import find_repository, open_database
from wintriage.store.decisions import Correction, list_corrections


def run(
    repo: Annotated[
        str | None, typer.Argument(metavar="[OWNER/REPO]", help="All repositories by default.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
) -> None:
    """Export maintainers' corrections, redacted, for `wintriage train --corrections FILE`."""
    engine = open_database(load_settings().database_url)
    stored = find_repository(engine, repo) if repo else None
    if repo and stored is None:
        raise InputError(f"the database knows no repository {repo!r}: check DATABASE_URL.")
    corrections = list_corrections(engine, stored.id if stored else None)
    text = "".join(f"{json.dumps(_as_example(*each))}\n" for each in corrections)
    if output is None:
        sys.stdout.write(text)
    else:
        try:
            output.write_text(text, "utf-8")
        except OSError as error:
            raise InputError(f"cannot write {output}: {error.strerror}") from error
    print(f"Corrections exported: {len(corrections)}", file=sys.stderr)


def _as_example(repo: str, correction: Correction) -> dict[str, object]:
    return {
        "id": f"{repo}#{correction.number}",
        "title": correction.title,
        "body": correction.body,
        "origin": "correction",
        "ecosystem": correction.ecosystem,
        "expected": {"failure_class": correction.failure_class, "platform": correction.platform},
    }
