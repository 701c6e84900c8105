"""Bytes or Markdown to repaired log lines that remember their numbers."""

from wintriage.logs.alarms import ALARM_WORDS, FATAL_WORDS
from wintriage.logs.decoding import MAX_INPUT_BYTES, check_size, decode
from wintriage.logs.reading import is_prompt, read_log, read_markdown, read_title

__all__ = [
    "ALARM_WORDS",
    "FATAL_WORDS",
    "MAX_INPUT_BYTES",
    "check_size",
    "decode",
    "is_prompt",
    "read_log",
    "read_markdown",
    "read_title",
]
