import pytest

from tests.diagnosis.test_diagnosis import COMPILE_LOG, SDK_LOG, WRAPPER_LOG, fenced, report
from wintriage import Comment, Issue, diagnose_issue

NO_COMPILER = "error: Microsoft Visual C++ 14.0 or greater is required. Get it with Build Tools"
NO_SDK = "lld-link: error: could not open 'kernel32.lib': no such file or directory"
NO_CMAKE = "'cmake' is not recognized as an internal or external command,"


def answered(log, answer):
    comment = Comment(id=1, author="reporter", body=answer)
    return diagnose_issue(report(fenced(log), comments=(comment,)))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (f"Here it is:\n```\n{NO_COMPILER}\n```", "compiler-not-found"),
        (NO_COMPILER, "compiler-not-found"),
        (NO_SDK, "sdk-component-missing"),
        (f"Further up it says `{NO_SDK}`, if that helps.", "sdk-component-missing"),
    ],
)
def test_the_one_line_that_was_asked_for_is_enough(answer, expected):
    diagnosis = answered(WRAPPER_LOG, answer)
    assert (diagnosis.main.failure_class, diagnosis.confident) == (expected, True)
    assert diagnosis.main.evidence.part == "comment"


@pytest.mark.parametrize("line", [NO_SDK, NO_CMAKE])
def test_a_new_error_needs_no_fence(line):
    assert answered(COMPILE_LOG, line).main.evidence.text == line


def test_talking_about_the_error_is_no_new_attempt():
    diagnosis = answered(SDK_LOG, f"Thanks, I no longer get `{NO_SDK}` now.")
    assert diagnosis.main.evidence.part == "body"


def test_the_titles_error_does_not_decide_a_later_attempt():
    comment = Comment(id=1, author="reporter", body=fenced(WRAPPER_LOG))
    issue = Issue(title=NO_SDK, body=fenced(SDK_LOG), author="reporter", comments=(comment,))
    assert diagnose_issue(issue).main.failure_class == "no-cause-shown"
