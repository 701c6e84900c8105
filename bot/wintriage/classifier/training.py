"""Fits the whole model. Each stage learns from what the one before it said on held-out projects."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from wintriage.causes import Catalogue, Cause
from wintriage.classifier.examples import Example
from wintriage.classifier.features import (
    Features,
    Overview,
    class_features,
    overview,
    ranking_features,
)
from wintriage.classifier.fitting import Sample, fit, sample
from wintriage.classifier.linear import Linear
from wintriage.classifier.model import CLASSES, LINE_CLASSES, PLATFORMS, Model
from wintriage.classifier.prediction import (
    Answer,
    Prediction,
    Questions,
    answer,
    conclude,
    confidence_features,
    questions,
    rank,
)
from wintriage.classifier.reports import Candidate, Report, build_report, message
from wintriage.classifier.words import words
from wintriage.logs import read_log
from wintriage.records import FailureClass

PRECISION_TARGET = 0.95
FOLDS = 6

# scikit-learn's C for each head, chosen by cross-validation.
FREEDOM = {"ranker": 3.0, "line_class": 3.0, "cause_shown": 1.0, "gate": 0.7, "platform": 1.0}
# A project's weight grows with the root of its size, so that no tracker sets the model's taste.
_FULL_WEIGHT_PROJECT = 100
_SYNTHETIC_WEIGHT = 0.5
_FEWEST_TO_CALIBRATE = 200


@dataclass(frozen=True, slots=True)
class Training:
    model: Model
    held_out: Sequence[tuple[Example, Prediction]]
    """For each example, the answer of a model fitted without its project."""


@dataclass(frozen=True, slots=True)
class _Case:
    example: Example
    report: Report
    rows: Sequence[Features]
    whole: Overview
    weight: float
    fold: int

    def sample(self, features: Features, label: int, share: float = 1.0) -> Sample:
        """Leave out the project's own name, from which a model would learn the tracker."""
        project = self.example.project
        name = project.lower()
        kept = {f: value for f, value in features.items() if not _mentions(f, name)}
        return sample(kept if self.example.repo else features, label, self.weight * share, project)


def _mentions(feature: str, project: str) -> bool:
    words_used = feature.partition(":")[2].split()
    return any(len(word) > 3 and project.startswith(word) for word in words_used)


def train(
    examples: Sequence[Example],
    lines: Sequence[tuple[str, FailureClass]],
    catalogue: Catalogue,
    progress: Callable[[str], None] = lambda stage: None,
) -> Training:
    """Fit on labelled reports, single labelled lines and the catalogue's own examples."""
    progress("Reading the examples")
    cases = _cases(examples, catalogue)
    # One thread, because the order of parallel sums would change the last digits.
    with threadpool_limits(1):
        progress("Learning which line decides, and its class")
        ranker, rankers = _fit_by_fold(cases, _ranking_samples, 1, "ranker")
        line_class, line_classes = _fit_by_fold(
            cases, _class_samples, len(LINE_CLASSES), "line_class", _line_samples(lines, catalogue)
        )
        rankings = [rank(c.report, c.rows, rankers[c.fold], line_classes[c.fold]) for c in cases]
        asked = [questions(c.report, c.whole, r) for c, r in zip(cases, rankings, strict=True)]
        progress("Learning to judge whole reports")
        model, models = _fit_judges(cases, asked, ranker, line_class)
        answers = [
            answer(ranking, question, models[case.fold])
            for case, ranking, question in zip(cases, rankings, asked, strict=True)
        ]
        progress("Calibrating")
        return _calibrated(model, cases, answers)


def _cases(examples: Sequence[Example], catalogue: Catalogue) -> list[_Case]:
    sizes = Counter(example.project for example in examples)
    folds, loads = {}, [0] * FOLDS
    for project, size in sizes.most_common():
        folds[project] = loads.index(min(loads))
        loads[folds[project]] += size
    cases = []
    for example in examples:
        report = build_report(example.lines(), catalogue)
        weight = min(1.0, (_FULL_WEIGHT_PROJECT / sizes[example.project]) ** 0.5)
        weight *= _SYNTHETIC_WEIGHT if example.is_synthetic else 1
        rows, whole = ranking_features(report), overview(report)
        cases.append(_Case(example, report, rows, whole, weight, folds[example.project]))
    return cases


def _fit_by_fold(
    cases: Sequence[_Case],
    samples_of: Callable[[_Case], Iterator[Sample]],
    outputs: int,
    head: str,
    always: Sequence[Sample] = (),
) -> tuple[Linear, list[Linear]]:
    """Return the head fitted on everything, and one for each fold fitted without it."""
    samples = [(case.fold, each) for case in cases for each in samples_of(case)]
    *by_fold, whole = (
        fit(
            [*always, *(each for fold, each in samples if fold != left_out)], outputs, FREEDOM[head]
        )
        for left_out in range(FOLDS + 1)
    )
    return whole, by_fold


def _accepted(case: _Case) -> list[Candidate]:
    lines = case.example.deciding_lines or ()
    return [candidate for candidate in case.report.candidates if candidate.line.number in lines]


def _ranking_samples(case: _Case) -> Iterator[Sample]:
    example, accepted = case.example, _accepted(case)
    shows_none = example.failure_class is FailureClass.NO_CAUSE_SHOWN
    if not (accepted or shows_none):
        return
    rejected = len(case.rows) - len(accepted)
    for candidate, row in zip(case.report.candidates, case.rows, strict=True):
        decides = candidate in accepted
        share = 1 / len(accepted) if decides else 1 / rejected**0.5
        yield case.sample(row, decides, share)


def _class_samples(case: _Case) -> Iterator[Sample]:
    if case.example.failure_class not in LINE_CLASSES:
        return
    label, accepted = LINE_CLASSES.index(case.example.failure_class), _accepted(case)[:4]
    for candidate in accepted:
        # Each line is also shown without the rules' hints, to carry messages that none knows.
        for with_rules, share in ((True, 1.0), (False, 0.5)):
            row = class_features(case.report, candidate, with_rules=with_rules)
            yield case.sample(row, label, share / len(accepted))


def _line_samples(lines: Sequence[tuple[str, FailureClass]], catalogue: Catalogue) -> list[Sample]:
    causes = [entry for entry in catalogue.entries.values() if isinstance(entry, Cause)]
    labelled = [(text, c.failure_class) for c in causes for text in c.matches if "\n" not in text]
    samples = []
    for number, (text, failure_class) in enumerate([*lines, *labelled]):
        report = build_report(read_log(text), catalogue)
        if failure_class in LINE_CLASSES and report.lines:
            line = report.lines[0]
            plain = Candidate(0, line, words(message(line)), "plain", None, follows_header=False)
            row = class_features(report, plain, with_rules=False)
            samples.append(sample(row, LINE_CLASSES.index(failure_class), 0.6, f"#{number}"))
    return samples


def _fit_judges(
    cases: Sequence[_Case], asked: Sequence[Questions], ranker: Linear, line_class: Linear
) -> tuple[Model, list[Model]]:
    asked_of = {id(case): question for case, question in zip(cases, asked, strict=True)}

    def fit_head(
        head: str, outputs: int, label_of: Callable[[Example], int | None]
    ) -> list[Linear]:
        def samples_of(case: _Case) -> Iterator[Sample]:
            if (label := label_of(case.example)) is not None:
                features = getattr(asked_of[id(case)], head)
                yield case.sample(features, label)

        whole, by_fold = _fit_by_fold(cases, samples_of, outputs, head)
        return [whole, *by_fold]

    heads = zip(
        fit_head(
            "cause_shown",
            1,
            lambda e: e.failure_class in LINE_CLASSES if e.is_build_failure else None,
        ),
        fit_head("gate", 1, lambda e: e.is_build_failure),
        fit_head("platform", len(PLATFORMS), lambda e: PLATFORMS.index(e.platform)),
        strict=True,
    )
    whole, *by_fold = (
        Model(
            ranker=ranker,
            line_class=line_class,
            cause_shown=cause_shown,
            gate=gate,
            platform=platform,
            calibration=Linear.zero(1),
            adaptation=Linear.zero(len(CLASSES)),
            threshold=1.0,
        )
        for cause_shown, gate, platform in heads
    )
    return whole, by_fold


def _calibrated(model: Model, cases: Sequence[_Case], answers: Sequence[Answer]) -> Training:
    pairs = list(zip(cases, answers, strict=True))
    real = [pair for pair in pairs if not pair[0].example.is_synthetic]
    # Written examples are easier than real ones, so they calibrate only when those are too few.
    judged = real if len(real) >= _FEWEST_TO_CALIBRATE else pairs
    samples = [
        sample(
            confidence_features(found),
            case.example.is_windows_build_failure
            and case.example.failure_class is found.failure_class,
            case.weight,
            case.example.project,
        )
        for case, found in judged
    ]
    calibration = fit(samples, 1, freedom=1.0, min_projects=1)
    confidences = [conclude(found, calibration).confidence for _, found in judged]
    threshold = _threshold(confidences, samples)
    return Training(
        replace(model, calibration=calibration, threshold=threshold),
        [(case.example, conclude(found, calibration)) for case, found in pairs],
    )


def _threshold(confidences: Sequence[float], samples: Sequence[Sample]) -> float:
    """Return the lowest confidence, in hundredths, from which answers meet the precision target."""
    right = np.array([each.label for each in samples])
    weights = np.array([each.weight for each in samples])
    for hundredths in range(50, 100):
        acted = np.array(confidences) >= hundredths / 100
        if acted.any() and np.average(right[acted], weights=weights[acted]) >= PRECISION_TARGET:
            return hundredths / 100
    return 0.99
