"""Rewrites what betrays Linux or Wine, so that a classifier cannot learn the generator."""

import re
from pathlib import Path

_LINUX_FOLDERS = {
    "/usr/lib/gcc/x86_64-w64-mingw32/12-posix": "C:/mingw64/lib/gcc/x86_64-w64-mingw32/12.2.0",
    "/usr/share/mingw-w64": "C:/mingw64/x86_64-w64-mingw32",
    "/usr/share/cmake-3.25": "C:/Program Files/CMake/share/cmake-3.25",
    "/usr/lib/llvm-14": "C:/LLVM",
}
_REWRITES = (
    (r"\x1b\[[0-9;?]*[A-Za-z]", ""),
    (r"(?:/usr/bin/)?x86_64-w64-mingw32-(gcc|g\+\+|ld|as|ar)(?:-posix)?(?!\w)",
     r"C:/mingw64/bin/\1.exe"),
    (r"/usr/bin/(cmake|ninja)\b", r"C:/tools/bin/\1.exe"),
    (r"(?:/usr/bin/)?\bgmake\b", "mingw32-make"),
    (r"\bcc1(plus)?: ", r"cc1\1.exe: "),
    (r"\bcollect2: ", "collect2.exe: "),
    (r"(?m)^( *): && (.*) && :$", r'\1cmd.exe /C "cd . && \2 && cd ."'),
    (r"(?i)C:([\\/]+)users[\\/]+builder[\\/]+Temp", r"C:\1Users\1builder\1AppData\1Local\1Temp"),
    (r"C:([\\/]+)users\b", r"C:\1Users"),
    (r"127\.0\.0\.1(?::9\b| port 9\b)?", "downloads.example.org"),
    (r"Can't recognize '([^ ']+).*' as an internal or external command, or batch script\.",
     r"'\1' is not recognized as an internal or external command,\n"
     "operable program or batch file."),
    (r"Sharing violation",
     "The process cannot access the file because it is being used by another process"),
    (r"Access denied", "Access is denied"),
    (r"(?<=\[WinError 2\] )File not found", "The system cannot find the file specified"),
    (r"(?<=\[WinError 123\] )Invalid name",
     "The filename, directory name, or volume label syntax is incorrect"),
    (r"(?<=\[WinError 10061\] )(?:Connection refused|Windows Error 0x274d)",
     "No connection could be made because the target machine actively refused it"),
    (r"(?m)^File not found\.", "The system cannot find the file specified."),
    (r"port=9\b", "port=80"),
    (r"No such file or directory \(os error 2\)", "program not found"),
    (r"(connect|failed with) UNKNOWN", r"\1 ECONNREFUSED"),
    (r"exit status: ", "exit code: "),
    (r"(could not open '.*': )No such", r"\1no such"),
)  # fmt: skip
_LEAK = re.compile(
    r"(?i)(?<![\w.])/(?:usr|tmp|home|root|opt|bin)/|\bZ:[\\/]|\bwine(?!rror)|linux|drive_c"
)


def as_on_windows(log: str, tools: Path, user: str) -> str:
    """Return the log with Windows paths and wording. `tools` is the lab's folder."""
    log = re.sub(r"\r+\n", "\n", log).replace("\r", "\n")
    folders = {
        f"{tools}/wine/drive_c/temp": "C:/Users/builder/AppData/Local/Temp",
        f"{tools}/wine/drive_c": "C:",
        f"{tools}/rust": "C:/Users/builder/.rustup/toolchains/stable-x86_64-pc-windows-msvc",
        f"{tools}/bin": "C:/LLVM/bin",
    }
    for linux, windows in (folders | _LINUX_FOLDERS).items():
        log = log.replace(linux, windows)
    for pattern, replacement in _REWRITES:
        log = re.sub(pattern, replacement, log)
    return re.sub(r"(Users[\\/]+)builder", rf"\g<1>{user}", log).rstrip() + "\n"


def first_leak(log: str) -> str | None:
    """Return the first line that still shows where the log was made."""
    return next((line for line in log.split("\n") if _LEAK.search(line)), None)
