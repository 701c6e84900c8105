"""Time a dry run with an HTML report, as a whole command, on backlogs of growing size.

    python benchmarks/retriage_speed.py [--sizes 10000 100000] [--failure-share 0.05]
    python benchmarks/retriage_speed.py EXPORT

It fails under 300 issues a second, or if the largest backlog costs a fifth more for each issue
than the smallest. On a busy machine, go by the CPU time: it is what two free cores would share.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from backlog_issues import invent

FEWEST_PER_SECOND = 300
MOST_GROWTH = 1.2


def write_export(path: Path, count: int, failure_share: float) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for number, issue in enumerate(invent(count, failure_share), start=1):
            record = {
                "repo": "acme/widget",
                "number": number,
                "title": issue.title,
                "body": issue.body,
                "user": {"login": issue.author},
                "state": "closed" if issue.is_closed else "open",
                "created_at": issue.filed.isoformat(),
                "comments": [{"user": {"login": by}, "body": text} for by, text in issue.comments],
            }
            print(json.dumps(record), file=file)
    return path


def measure(export: Path, folder: Path) -> tuple[float, float]:
    """Print a line of figures, and return the wall and the CPU seconds for each issue."""
    command = [sys.executable, "-m", "wintriage", "retriage", str(export)]
    environment = os.environ | {
        "DATABASE_URL": f"sqlite:///{folder / 'unused.sqlite'}",
        "WINTRIAGE_SETTINGS": os.devnull,
    }
    before, started = os.times(), time.monotonic()
    printed = subprocess.run(
        [*command, "--report", str(folder / "report.html")],
        env=environment,
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    wall, after = time.monotonic() - started, os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    count = int(re.findall(r"Read ([\d,]+) issue", printed)[0].replace(",", ""))
    load = f", load {os.getloadavg()[0]:.1f}" if hasattr(os, "getloadavg") else ""
    print(
        f"{count:>7,} issues: {wall:6.1f} s, {count / wall:5.0f} a second; "
        f"CPU {cpu:6.1f} s, {1000 * cpu / count:.2f} ms each{load}",
        flush=True,
    )
    return wall / count, cpu / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", nargs="?", type=Path)
    parser.add_argument("--sizes", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--failure-share", type=float, default=0.05)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        invented = (
            write_export(folder / "export.jsonl", size, options.failure_share)
            for size in sorted(options.sizes)
        )
        costs = [
            measure(each, folder) for each in ([options.export] if options.export else invented)
        ]
    growth = costs[-1][1] / costs[0][1] if costs[0][1] else costs[-1][0] / costs[0][0]
    if len(costs) > 1:
        print(f"The largest backlog costs {growth:.2f} times as much for each issue.")
    if max(wall for wall, _ in costs) > 1 / FEWEST_PER_SECOND or growth > MOST_GROWTH:
        sys.exit("Too slow.")


if __name__ == "__main__":
    main()
