"""Diagnoses one text, which may hold several attempts or jobs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from wintriage.causes import Catalogue
from wintriage.classifier import Model, Prediction, Report, build_report, predict
from wintriage.diagnosis.failures import Source, describe
from wintriage.environment import extract_environment
from wintriage.records import Environment, Failure, Line

_MOST_BLOCKS = 8
_DIGITS = str.maketrans("", "", "0123456789")


@dataclass(frozen=True, slots=True)
class Reading:
    """What one text shows."""

    is_build_failure: bool
    confidence: float
    main: Failure
    failures: tuple[Failure, ...]
    shows_failing_log: bool


@dataclass(frozen=True, slots=True)
class Reader:
    model: Model
    catalogue: Catalogue

    def read(
        self, lines: Sequence[Line], source: Source, earlier: Failure | None = None
    ) -> Reading:
        """`earlier` is what the reporter showed before: it fills in what this text leaves out."""
        report = build_report(lines, self.catalogue)
        prediction = self._predict(report, earlier)
        others = self._other_blocks(report, prediction)
        elsewhere = {block for block, (_, other) in others.items() if other.platform == "other"}
        own_lines = [line for line in lines if not (line.is_log and line.block in elsewhere)]
        main = self._describe(report, prediction, own_lines, source, earlier)
        failures = {identity(main): main}
        for block_report, other in others.values():
            failure = self._describe(block_report, other, block_report.lines, source, None)
            failures.setdefault(identity(failure), failure)
        return Reading(
            prediction.is_build_failure,
            prediction.confidence,
            main,
            tuple(sorted(failures.values(), key=lambda f: f.evidence.line if f.evidence else 0)),
            any(c.line.is_log and c.kind not in ("plain", "noise") for c in report.candidates),
        )

    def _predict(self, report: Report, earlier: Failure | None) -> Prediction:
        on_windows = earlier is not None and earlier.platform == "windows"
        prediction = predict(report, self.model, on_windows=on_windows)
        for candidate in report.candidates:
            # A repository's own cause is its maintainers' word, which the model cannot overrule.
            if candidate.cause and self.catalogue.is_own(candidate.cause):
                return prediction.overruled_by(candidate, candidate.cause.failure_class)
        return prediction

    def _other_blocks(
        self, report: Report, main: Prediction
    ) -> dict[int, tuple[Report, Prediction]]:
        """Diagnose by itself each other log block that shows a cause."""
        if not (main.is_build_failure and main.deciding and main.deciding.line.is_log):
            return {}
        blocks = dict.fromkeys(
            candidate.line.block
            for candidate in report.candidates
            if candidate.line.is_log and candidate.kind in ("specific", "generic")
        )
        blocks.pop(main.deciding.line.block, None)
        found = {}
        for block in list(blocks)[:_MOST_BLOCKS]:
            lines = [line for line in report.lines if line.is_log and line.block == block]
            alone = build_report(lines, self.catalogue)
            prediction = predict(alone, self.model, on_windows=main.platform == "windows")
            if prediction.is_build_failure and prediction.deciding:
                found[block] = alone, prediction
        return found

    def _describe(
        self,
        report: Report,
        prediction: Prediction,
        lines: Sequence[Line],
        source: Source,
        earlier: Failure | None,
    ) -> Failure:
        deciding = prediction.deciding.line.number if prediction.deciding else None
        environment = extract_environment(lines, deciding)
        if earlier:
            environment = _with_stated(environment, earlier.environment)
        return describe(report, prediction, environment, source, self.catalogue)


def identity(failure: Failure) -> tuple[object, ...]:
    """Two failures are one if only their places and numbers differ."""
    text = failure.evidence.text if failure.evidence else ""
    return failure.failure_class, failure.platform, text.rpartition("): ")[2].translate(_DIGITS)


def _with_stated(environment: Environment, earlier: Environment) -> Environment:
    """What the reporter stated still holds, but what ran in another attempt may have changed."""
    known = {fact.field for fact in environment.facts}
    stated = [fact for fact in earlier.facts if fact.status == "stated" and fact.field not in known]
    return replace(environment, facts=(*environment.facts, *stated))
