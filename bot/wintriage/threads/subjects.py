"""Errors that many tools word differently, and that are identified by the thing they name."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SubjectRule:
    """RE2 patterns, matched ignoring case, whose one group is the subject."""

    kind: str
    patterns: tuple[str, ...]
    examples: dict[str, str]
    """A line, and its subject."""


# A file's name without its folders. Localised tools keep the code and the name, but not the order.
_FILE = r"([\w+.-]+\.[a-z]\w*)"
_SYMBOL = r"((?:[\w:]*operator )?[a-z_?$][\w:~?@$]*)"
_QUOTE = r"(?:[\"'`]|“|”|‘|’)+"
_UNRESOLVED = (
    r"(?:undefined reference to(?: symbol)?|undefined symbol:|unresolved external symbol"
    r"|externes Symbol"
    r"|externe non résolu|símbolo externo(?: não resolvido,?)?|simbolo esterno|внешний символ"
    r"|外部符号|外部符號|外部シンボル|외부 기호)\s*"
)

SUBJECT_RULES = (
    SubjectRule(
        "missing file",
        (
            rf"\b(?:LNK1104|LNK1181|C1083|RC1015)\b.*?{_FILE}\s?(?:['\"`]|”|»|“|$)",
            rf"(?:could not|cannot|can't|unable to) open (?:\w+ ){{0,2}}['\"`][^'\"]*?{_FILE}['\"]",
            rf"error: '[^']*?{_FILE}' file not found",
            rf"error: (?:\S*[/\\])?{_FILE}: No such file or directory",
            r"(?:cannot find|unable to find library|library not found for) (-l[\w+.-]+)",
        ),
        {
            "lld-link: error: could not open 'user32.lib': no such file": "user32.lib",
            "LINK : fatal error LNK1104: cannot open file 'C:\\a b\\User32.Lib'": "user32.lib",
            "LINK : fatal error LNK1104: 无法打开文件“user32.lib”": "user32.lib",
            'LINK : fatal error LNK1181: Eingabedatei "user32.lib" fehlt.': "user32.lib",
            "LINK : fatal error LNK1104: impossible d'ouvrir le fichier 'z.lib'": "z.lib",
            "a.c(3): fatal error C1083: Cannot open include file: 'sys/io.h': No such": "io.h",
            "a.c:3:10: fatal error: 'sys/io.h' file not found": "io.h",
            "a.c:3:10: fatal error: sys/io.h: No such file or directory": "io.h",
            "ld.exe: cannot find -lssl: No such file or directory": "ssl.lib",
        },
    ),
    SubjectRule(
        "unresolved symbol",
        (
            rf"{_UNRESOLVED}{_QUOTE}[^\"'`(]*?{_SYMBOL}(?:\[abi:\w+\]|[.\d]+)?(?:\(|{_QUOTE})",
            rf"undefined symbol: [^(]*?{_SYMBOL}(?:\(|$)",
            rf"{_UNRESOLVED}{_SYMBOL}",
            rf"^\s*\"{_SYMBOL}[^\"]*\", referenced from:",
        ),
        {
            "a.obj : error LNK2019: unresolved external symbol __imp_Beep referenced": "Beep",
            "a.obj : error LNK2001: unresolved external symbol _Beep@8": "Beep",
            'a.obj : error LNK2019: unresolved external symbol "int __cdecl ui::go(int)"': "ui::go",
            "a.o:a.c:(.text+0x1f): undefined reference to `ui::go(int)'": "ui::go",
            "a.o:a.c:(.text+0x1f): undefined reference to `__imp_Beep'": "Beep",
            'LNK2019: unresolved external symbol Beep referenced in function "int f(void)"': "Beep",
            'LNK2001: unresolved external symbol "public: static int ui::size"': "ui::size",
            "undefined reference to `box<int>::operator new(unsigned)'": "box::operator new",
            "undefined reference to `vtable for ui::Menu'": "ui::Menu",
            "ld: undefined reference to symbol 'Beep@@V_2.2'": "Beep",
            '  "_Beep", referenced from:': "Beep",
            "lld-link: error: undefined symbol: __declspec(dllimport) Beep": "Beep",
            "a.obj : error LNK2019: 无法解析的外部符号 gz_open，函数 main 中引用": "gz_open",
            'a.obj : error LNK2001: Nicht aufgelöstes externes Symbol "deflate".': "deflate",
        },
    ),
    SubjectRule(
        "undeclared name",
        (
            rf"\b(?:C2065|C3861)\b.*?{_QUOTE}(\w{{3,}}){_QUOTE}",
            rf"error: {_QUOTE}(\w{{3,}}){_QUOTE} (?:was not declared in this scope|undeclared)",
            r"error: use of undeclared identifier '(\w{3,})'",
        ),
        {
            "a.c(3): error C2065: “M_PI”: 未声明的标识符": "m_pi",
            "a.c:3:9: error: ‘M_PI’ was not declared in this scope": "m_pi",
            "a.c:3:9: error: use of undeclared identifier 'M_PI'": "m_pi",
        },
    ),
    SubjectRule(
        "missing command",
        (
            r"['\"]([\w+.-]+)['\"] (?:is not recognized as|n'est pas reconnu|no se reconoce"
            r"|não é reconhecido|non è riconosciuto|ist entweder falsch|не является"
            r"|不是内部或外部命令|は、内部コマンド)",
            r"([\w+.-]+): command not found",
        ),
        {
            "'nmake' is not recognized as an internal or external command,": "nmake",
            "The term 'NMake.exe' is not recognized as the name of a cmdlet": "nmake",
            "'nmake' 不是内部或外部命令，也不是可运行的程序": "nmake",
            "sh: line 1: nmake: command not found": "nmake",
        },
    ),
    SubjectRule(
        "missing module",
        (r"No module named '?([\w.]+)",),
        {"ModuleNotFoundError: No module named 'wheel.cli'": "wheel.cli"},
    ),
    SubjectRule(
        "missing package",
        (
            r"(?-i:Could NOT find) ([\w+-]+)",
            r"Could not find a package configuration file provided by \"([\w+-]+)\"",
        ),
        {
            "Could NOT find ZLIB (missing: ZLIB_LIBRARY)": "zlib",
            'Could not find a package configuration file provided by "zlib" with any': "zlib",
        },
    ),
)
