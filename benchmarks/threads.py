"""The thread index at 20,000 and 100,000 issues. Exits 1 if a target is missed. Linux only.

python benchmarks/threads.py [ISSUES ...]

The issues are invented, with as many terms and comments as those of real trackers have on average.
They go into SQLite. A fresh process with a worker's imports then loads and uses them.
Times are CPU time, so that a busy machine does not blur them.
"""

import importlib
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime
from itertools import accumulate
from pathlib import Path

from wintriage.diagnosis import diagnose_issue
from wintriage.linking import Linker
from wintriage.records import Issue
from wintriage.store import open_database, remember_repository
from wintriage.store.threads import writing
from wintriage.threads import Referral, Remark, digest_issue
from wintriage.threads.terms import Field, make_bag, word_terms

REPOSITORY = 1
LOOK_UP_MS = 100
PEAK_MB = {20_000: 400, 100_000: 1000}
VOCABULARY = 1_000_000
COMMENTS, COMMENT_WORDS = 5, 20
WORDS = {Field.TITLE: 7, Field.BODY: 85, Field.LITERALS: 115, Field.ERRORS: 13, Field.SPELLING: 60}
START = 1_400_000_000
ERROR = "a.c(3): fatal error C1083: Cannot open include file: 'part{}x.h': No such file"


def word(rank):
    return "zq" + "".join(chr(ord("g") + int(digit)) for digit in str(rank))


def invented_issue(number):
    chance = random.Random(number)
    words = [word(int(VOCABULARY ** chance.random())) for _ in range(150)]
    return Issue(
        number=number,
        title=f"Cannot build {' '.join(words[:4])} on Windows",
        body=f"{' '.join(words)}\n```\n{ERROR.format(number)}\n```",
        created_at=datetime.fromtimestamp(START + number * 3600, UTC),
    )


def fill(url, issues):
    """Store digests directly, as diagnosing so many issues is no part of what is measured."""
    engine, chance = open_database(url), random.Random(0)
    remember_repository(engine, REPOSITORY, "acme/widget")
    terms = [word_terms(word(rank))[0] for rank in range(1, VOCABULARY + 1)]
    zipf = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
    template = digest_issue(invented_issue(1), diagnose_issue(invented_issue(1)))

    def bag(sizes):
        return make_bag({f: chance.choices(terms, cum_weights=zipf, k=n) for f, n in sizes.items()})

    with writing(engine, REPOSITORY, time.time()) as index:
        for number in range(1, issues + 1):
            created = START + number * 3600.0
            report = replace(template, number=number, created=created, bag=bag(WORDS))
            remarks = {
                n: Remark(
                    author=f"user{n}",
                    association="MEMBER",
                    created=created + n,
                    referrals={chance.randint(1, number): Referral.SEE} if n == number % 50 else {},
                    bag=bag({Field.COMMENTS: COMMENT_WORDS}),
                )
                for n in range(COMMENTS)
            }
            index.put_thread(report, remarks)


def milliseconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return (time.process_time() - start) * 1000


def measure(url, issues):
    importlib.import_module("wintriage.jobs")
    linker = Linker(open_database(url))
    new = [invented_issue(issues + n) for n in range(1, 201)]
    reports = [(issue, diagnose_issue(issue)) for issue in new]

    def add_and_find(issue, diagnosis):
        linker.record(REPOSITORY, issue)
        again = replace(issue, number=issue.number + 1)
        assert linker.related(REPOSITORY, again, diagnosis)[0].number == issue.number

    load = milliseconds(linker.related, REPOSITORY, *reports[0])
    look_ups = sorted(milliseconds(linker.related, REPOSITORY, *report) for report in reports)
    additions = [milliseconds(add_and_find, *report) for report in reports]
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    print(
        f"{issues:,} issues: first load {load / 1000:.1f} s; "
        f"look-up median {statistics.median(look_ups):.0f} ms, p99 {look_ups[-3]:.0f} ms; "
        f"add and find median {statistics.median(additions):.0f} ms, worst {max(additions):.0f} ms "
        f"({max(additions) / load:.1%} of a load); peak memory {peak:.0f} MB"
    )
    within_memory = peak < PEAK_MB.get(issues, float("inf"))
    return look_ups[-3] < LOOK_UP_MS and max(additions) < load / 10 and within_memory


def main(sizes):
    failed = False
    for issues in sizes:
        with tempfile.TemporaryDirectory() as folder:
            url = f"sqlite:///{folder}/threads.sqlite"
            fill(url, issues)
            command = [sys.executable, __file__, "--measure", url, str(issues)]
            failed |= subprocess.run(command).returncode != 0
    return failed


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        sys.exit(not measure(sys.argv[2], int(sys.argv[3])))
    sys.exit(main([int(size) for size in sys.argv[1:]] or PEAK_MB))
