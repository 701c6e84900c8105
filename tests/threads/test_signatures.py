import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wintriage.threads import signature
from wintriage.threads.subjects import SUBJECT_RULES

EXAMPLES = [(rule.kind, *example) for rule in SUBJECT_RULES for example in rule.examples.items()]

# The lines of a group are one error, and no two groups are.
GROUPS = [
    [
        "lld-link: error: could not open 'kernel32.lib': no such file or directory",
        "1>LINK : fatal error LNK1104: cannot open file 'kernel32.lib' [C:\\w\\app.vcxproj]",
        "LINK : fatal error LNK1181: 无法打开输入文件“kernel32.lib”",
        'LINK : fatal error LNK1104: Datei "kernel32.lib" kann nicht geöffnet werden.',
        "LINK : fatal error LNK1104: ファイル 'kernel32.lib' を開くことができません。",
        'LINK : fatal error LNK1104: не удается открыть файл "kernel32.lib"',
        "ld.exe: cannot find -lkernel32",
    ],
    ["LINK : fatal error LNK1104: cannot open file 'user32.lib'"],
    [
        "LINK : fatal error LNK1104: cannot open file 'python311.lib'",
        "LINK : fatal error LNK1104: cannot open file 'D:\\My Tools\\libs\\python39.lib'",
    ],
    [
        "LINK : fatal error LNK1104: cannot open file 'gears-vc142-mt-1_74.lib'",
        "LINK : fatal error LNK1104: cannot open file 'gears-vc143-mt-1_82.lib'",
    ],
    [
        "C:\\Users\\ana\\io.c(12): error C2065: 'ssize_t': undeclared identifier",
        "D:\\my work\\io.c(340,7): error C2065: “ssize_t”: 未声明的标识符 [D:\\b\\io.vcxproj]",
        'io.c(9): error C2065: "ssize_t": nichtdeklarierter Bezeichner',
        "io.c(9): error C2065: 'ssize_t' : identificateur non déclaré",
    ],
    ["io.c(12): error C2065: 'pid_t': undeclared identifier"],
    [
        "a.cpp(1): error C2039: 'clamp': is not a member of 'gears'",
        "a.cpp(5): error C2039: 'clamp': n'est pas membre de 'gears'",
        'a.cpp(8): error C2039: "clamp": 不是 "gears" 的成员',
    ],
    ["a.cpp(1): error C2143: syntax error: missing ';' before '*'"],
    ["b.cpp(1): error C2143: syntax error: missing ';' before '*'"],
    ["a.h(2): fatal error C1189: #error: Sockets were already included"],
    ["a.h(2): fatal error C1189: #error: This compiler is too old"],
    [
        "a.obj : error LNK2019: unresolved external symbol __imp_gz_open referenced in function f",
        'b.obj : error LNK2019: Verweis auf nicht aufgelöstes externes Symbol "_gz_open" in "g".',
        "c.obj : error LNK2019: symbole externe non résolu gz_open référencé dans la fonction h",
        "C:/w/x.c:41: undefined reference to `gz_open'",
    ],
    ["a.obj : error LNK2019: unresolved external symbol gz_close referenced in function f"],
    [
        "C:/Users/ana/src/clock.c:10:2: error: 'tick_rate' was not declared in this scope",
        "/c/Users/Li Wei/clock.c:77:19: error: ‘tick_rate’ was not declared in this scope",
    ],
    [
        "error: Microsoft Visual C++ 14.0 or greater is required. Get it at https://example.org/a",
        "error: Microsoft Visual C++ 14.2 or greater is required. Get it at https://example.org/b",
    ],
    [
        "error: patch C:\\Users\\Li Wei\\w\\fix.diff does not apply to 3f9a1c07be at v1.2.3",
        "error: patch D:/src/fix.diff does not apply to 77aa01c9de at v2.0.0",
    ],
]


@pytest.mark.parametrize(("kind", "line", "subject"), EXAMPLES)
def test_each_rule_names_the_subject_of_its_examples(kind, line, subject):
    assert signature(line) == f"{kind}: {subject}"


@pytest.mark.parametrize("group", GROUPS)
def test_one_error_has_one_signature(group):
    assert {signature(line) for line in group} == {signature(group[0])} != {""}


def test_different_errors_have_different_signatures():
    assert len({signature(group[0]) for group in GROUPS}) == len(GROUPS)


@pytest.mark.parametrize(
    "line",
    [
        "",
        "ninja: build stopped: subcommand failed.",
        "error: subprocess-exited-with-error",
        "error: command 'C:\\VS\\bin\\cl.exe' failed with exit code 2",
        "collect2.exe: error: ld returned 1 exit status",
        "app.exe : fatal error LNK1120: 3 unresolved externals",
        "error C2143: syntax error: missing ';' before '*'",
        "make[2]: *** [Makefile:146: all] Error 2",
        "error[E0308]: mismatched types",
        "main.cpp(3): error C2143: syntax error: missing ';' before '*'",
        "Undefined symbols for architecture x86_64:",
        "Caused by: Access is denied. (os error 5)",
    ],
)
def test_wrappers_and_generic_errors_have_none(line):
    assert signature(line) == ""


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(["", "error C2065: '", "LNK1104: ", "undefined symbol: <"]), st.text())
def test_any_text_gives_a_short_signature(start, rest):
    assert len(signature(start + rest * 200)) < 600
