"""The gaps in a table's columns."""

import numpy as np

HELD_OUT = 0.1
"""The share of the observed entries on which the models are judged."""
STRETCHES = 32
"""Gaps are thinned in this many stretches of rows, so that outages stay long."""
JUMP = 8


def interpolated(values: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """Linear along each column. An empty one is zero."""
    result = np.where(missing, 0, values)
    for column, gaps in zip(result.T, missing.T, strict=True):
        if not gaps.all():
            column[gaps] = np.interp(np.flatnonzero(gaps), np.flatnonzero(~gaps), column[~gaps])
    return result


def distances(missing: np.ndarray) -> np.ndarray:
    """How many rows each entry lies from the nearest observed one of its column."""
    rows = len(missing)
    index = np.arange(rows, dtype=np.int32)[:, None]
    before = np.maximum.accumulate(np.where(missing, -rows, index))
    after = np.minimum.accumulate(np.where(missing, 2 * rows, index)[::-1])[::-1]
    return np.minimum(index - before, after - index)


def held_out(missing: np.ndarray, pattern: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Observed entries in the `pattern` of the real gaps, which is moved along the rows."""
    rows, observed = len(missing), ~missing
    hidden, counts = np.zeros_like(missing), observed.sum(axis=0)
    wanted = HELD_OUT * counts.sum()
    stretch = np.arange(rows) * STRETCHES // rows
    for _ in range(12):
        moved = np.roll(pattern, rng.integers(rows), axis=0) & observed & ~hidden
        share = (wanted - hidden.sum()) / max(moved.sum(), 1)
        moved &= (rng.permutation(STRETCHES) < share * STRETCHES)[stretch, None]
        hidden |= moved & (moved.cumsum(axis=0) + hidden.sum(axis=0) <= counts / 4)
        if hidden.sum() > 0.8 * wanted:
            break
    if hidden.sum() < min(wanted / 4, 50):
        hidden |= observed & (rng.random(missing.shape) < HELD_OUT / 2)
    return hidden


def glitches(values: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """The few entries that lie many times as far from their column's median as any other.

    A heavy tail has no such jump, and stays.
    """
    found = np.zeros_like(missing)
    for column, seen, marks in zip(values.T, ~missing.T, found.T, strict=True):
        if seen.sum() >= 10:
            away = np.abs(column[seen] - np.median(column[seen]))
            tail = np.sort(away)[-2 - len(away) // 50 :]
            if len(jumps := np.flatnonzero((tail[1:] > JUMP * tail[:-1]) & (tail[:-1] > 0))):
                marks[seen] = away > tail[jumps[0]]
    return found
