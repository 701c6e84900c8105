"""An inverted index that grows without being rebuilt.

A posting is one 64-bit number: 26 bits of term, 30 of slot, 8 of weight. Each addition is a small
sorted run, and runs of like size are merged up to a fixed length, so no addition costs much.
"""

import numpy as np
from numpy.typing import NDArray

from wintriage.threads.terms import Entries

_TERM_SHIFT = np.uint64(38)
_SLOT_SHIFT = np.uint64(8)
_SLOT_MASK = np.uint64(2**30 - 1)
_WEIGHT_MASK = np.uint64(255)
_LONGEST_MERGE = 1_000_000

Run = NDArray[np.uint64]


class Postings:
    """A slot is one version of one document. Removing it hides it until a merge drops it."""

    def __init__(self) -> None:
        self._runs: list[Run] = []
        self._alive = np.zeros(64, dtype=bool)
        self._slots = 0
        self._living = 0
        self._removed_since_sweep = 0

    @property
    def nbytes(self) -> int:
        return sum(run.nbytes for run in self._runs)

    def add(self, terms: Entries, weights: NDArray[np.float64]) -> int:
        """Add sorted, distinct terms with weights up to 1, and return their slot."""
        slot = self._slots
        if slot == len(self._alive):
            self._alive = np.concatenate([self._alive, np.zeros_like(self._alive)])
        self._alive[slot] = True
        self._slots += 1
        self._living += 1
        levels = np.ceil(weights * 255).clip(1, 255).astype(np.uint64)
        run = terms.astype(np.uint64) << _TERM_SHIFT | np.uint64(slot) << _SLOT_SHIFT | levels
        runs = self._runs
        while runs and len(runs[-1]) <= min(4 * len(run), _LONGEST_MERGE):
            run = self._without_dead(np.concatenate([runs.pop(), run]))
            run.sort(kind="stable")
        runs.append(run)
        return slot

    def remove(self, slot: int) -> None:
        self._alive[slot] = False
        self._living -= 1
        self._removed_since_sweep += 1
        if self._removed_since_sweep > self._living // 2 + 100:
            self._removed_since_sweep = 0
            for position, run in enumerate(self._runs):
                self._runs[position] = self._without_dead(run)

    def scores(self, terms: Entries, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return each slot's dot product with the weighted terms."""
        starts = terms.astype(np.uint64) << _TERM_SHIFT
        ends = starts | (np.uint64(1) << _TERM_SHIFT) - np.uint64(1)
        found, factors = [np.zeros(0, dtype=np.uint64)], [np.zeros(0)]
        for run in self._runs:
            first = run.searchsorted(starts)
            lengths = run.searchsorted(ends) - first
            offsets = (first - lengths.cumsum() + lengths).repeat(lengths)
            found.append(run[offsets + np.arange(len(offsets))])
            factors.append(weights.repeat(lengths))
        postings = np.concatenate(found)
        # Whole numbers add up the same in any order, so how the runs were merged cannot matter.
        products = (postings & _WEIGHT_MASK) * np.rint(np.concatenate(factors) * 1024)
        totals = np.bincount(_slots_of(postings), products, minlength=self._slots)
        return totals * self._alive[: self._slots] / (255 * 1024)

    def _without_dead(self, run: Run) -> Run:
        return run[self._alive[_slots_of(run)]]


def _slots_of(postings: Run) -> NDArray[np.int64]:
    return (postings >> _SLOT_SHIFT & _SLOT_MASK).view(np.int64)
