"""Text as a bag of hashed terms, which is all that the index keeps of it.

A bag is the bytes of sorted 32-bit entries: 26 bits of term, 3 of field and 3 of count.
"""

import re
import threading
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

Entries = NDArray[np.integer[Any]]

TERM_SHIFT = 6
FIELD_SHIFT = 3
MAX_COUNT = 7
_ENTRY = np.dtype("<u4")
_MAX_TERMS_PER_FIELD = 400

_TOKEN = re.compile(r"\w{2,}")
_LITERAL = re.compile(r"[\w\-.:/&'#!<>=]{0,60}\w[!(]?|[^\w\s]{1,3}")
_TOKEN_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_HASH_OR_NUMBER = re.compile(r"0x\w+|\d+|(?=[a-f]*\d)[0-9a-f]{7,}")
_MAX_TOKEN_CHARS = 60
_STOP_WORDS = frozenset(
    """about after all also am an and any are as at be because been but by can com could did do does
    don for from get github had has have he hello here hi how http https if in into is it its just
    like ll me more my no not now of on one only or other our out please re she should so some such
    than thank thanks that the their them then there these they this to too up us ve very was we
    were what when where which while who why will with would www you your""".split()  # noqa: SIM905
)
_STEMMER = Stemmer("english", 0)
_STEMMER_LOCK = threading.Lock()


class Field(IntEnum):
    TITLE = 0
    BODY = 1
    LITERALS = 2
    """Tokens as typed, with their punctuation: flags, paths, versions and operators."""
    COMMENTS = 3
    ERRORS = 4
    """Words and word pairs of the error lines."""
    SIGNATURES = 5
    COMMENT_SIGNATURES = 6
    SPELLING = 7
    """Three-letter pieces of the title."""


def term_of(text: str) -> int:
    return crc32(text.encode("utf-8", "replace")) >> TERM_SHIFT


def word_terms(text: str) -> list[int]:
    """Return the stems of the words, and of the parts of names like `readFile` or `read_file`."""
    return list(chain.from_iterable(map(_token_terms, _TOKEN.findall(text))))


def literal_terms(text: str) -> list[int]:
    return [term_of(f"'{token}") for token in _LITERAL.findall(text.lower())]


def pair_terms(words: Sequence[str]) -> list[int]:
    return [term_of(f"{first} {second}") for first, second in pairwise(words)]


def spelling_terms(text: str) -> list[int]:
    text = f" {' '.join(text.lower().split())} "
    return [term_of(f"~{text[i : i + 3]}") for i in range(len(text) - 2)]


def signature_term(signature: str) -> int:
    return term_of(f"={signature}")


def make_bag(fields: Mapping[Field, Iterable[int]]) -> bytes:
    entries = [
        term << TERM_SHIFT | field << FIELD_SHIFT | (count if count < MAX_COUNT else MAX_COUNT)
        for field, terms in fields.items()
        for term, count in islice(Counter(terms).items(), _MAX_TERMS_PER_FIELD)
    ]
    return np.sort(np.array(entries, dtype=_ENTRY)).tobytes()


def merge_bags(bags: Sequence[bytes]) -> bytes:
    if len(bags) == 1:
        return bags[0]
    entries = np.sort(unpack(b"".join(bags)))
    if not entries.size:
        return b""
    starts = run_starts(entries >> FIELD_SHIFT)
    counts = np.minimum(np.add.reduceat(entries & MAX_COUNT, starts), MAX_COUNT)
    merged: Entries = entries[starts] >> FIELD_SHIFT << FIELD_SHIFT | counts
    return merged.astype(_ENTRY).tobytes()


def unpack(bag: bytes) -> Entries:
    return np.frombuffer(bag, dtype=_ENTRY)


def fields_of(entries: Entries) -> Entries:
    return entries >> FIELD_SHIFT & 7


def run_starts(values: Entries) -> NDArray[np.intp]:
    """Return where each run of equal values starts."""
    changed = np.ones(len(values), dtype=bool)
    changed[1:] = values[1:] != values[:-1]
    return changed.nonzero()[0]


@lru_cache(maxsize=100_000)
def _token_terms(token: str) -> tuple[int, ...]:
    word = token.lower()
    if word in _STOP_WORDS or len(word) > _MAX_TOKEN_CHARS or _HASH_OR_NUMBER.fullmatch(word):
        return ()
    parts = [part.lower() for part in _TOKEN_PART.findall(token)]
    words = [word, *(part for part in parts if len(parts) > 1 and part not in _STOP_WORDS)]
    with _STEMMER_LOCK:
        return tuple(map(term_of, _STEMMER.stemWords(words)))
