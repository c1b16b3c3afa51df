"""From the times of a table's rows to equally spaced rows, and their period."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lrtc.job import Job
from lrtc.methods.result import Completion

DAY = 86400
WEEK, YEAR = 7 * DAY, 365.25 * DAY
MAX_GROWTH = 4
"""How many times as long a table may get by rows for the times that it skips."""


def seconds(index: Any) -> np.ndarray | None:
    """The times in an index or a column, if that is what it holds, from the earliest."""
    index = pd.Index(index)
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    elif index.inferred_type in ("date", "datetime") and not isinstance(index, pd.DatetimeIndex):
        index = pd.to_datetime(index, utc=True)
    timed = index.dtype.kind in "mM" or type(index).__name__ == "CFTimeIndex"
    if not timed or index.hasnans or len(index) < 3:
        return None
    return np.asarray(pd.to_timedelta(index - index.min()).total_seconds(), float)


@dataclass(frozen=True)
class Timeline:
    places: np.ndarray
    """Each row's place among equally spaced times."""
    period: int | None = None

    @classmethod
    def of(cls, times: np.ndarray) -> "Timeline":
        """Of sorted `times`. Those that are always skipped, such as nights, get no place."""
        plain, steps = np.arange(len(times)), np.diff(times)
        if np.count_nonzero(steps) < 0.9 * max(len(steps), 1):
            return cls(plain)
        step = np.quantile(steps[steps > 0], 0.25, method="lower")
        if 28 * DAY <= step <= 366 * DAY:
            step = round(step / (YEAR / 12)) * YEAR / 12
        counts = np.rint(steps / step)
        regular = (np.abs(steps / step - counts) < 0.2).mean() > 0.8
        cycles = (round(cycle / step) for cycle in (DAY, WEEK, YEAR) if cycle / step > 1.9)
        period = next(cycles, None) if regular else None
        # A repeated time, as when clocks go back, pushes the later ones on until there is room.
        places = np.maximum.accumulate(np.append(0, counts.cumsum()).astype(int) - plain) + plain
        if period:
            places, period = _without_closed_times(places, period, 7 if step < DAY else 1)
        return cls(plain) if places[-1] > MAX_GROWTH * len(times) else cls(places, period)


def _without_closed_times(
    places: np.ndarray, period: int, days: int
) -> tuple[np.ndarray, int | None]:
    length = period * days if places[-1] >= 3 * period * days else period
    if places[-1] < 3 * length or length > 100 * len(places):
        return places, period
    cycles, phases = np.divmod(places, length)
    used, ranks = np.unique(phases, return_inverse=True)
    per_day = len(np.unique(places % period))
    if len(places) < 3 * len(used):
        return places, period
    return cycles * len(used) + ranks, per_day if per_day > 1 else None


def complete_rows(
    job: Job,
    values: np.ndarray,
    drawn: np.ndarray,
    kept: np.ndarray,
    times: np.ndarray | None,
    keys: np.ndarray | None = None,
) -> Completion:
    """Complete a table in the order of its `times`, with a row for each one that it skips.

    Where each time has rows for several `keys`, which count from zero, those go side by side.
    """
    rows, columns = values.shape
    line, lanes = Timeline(np.arange(rows)), np.zeros(rows, int)
    if times is not None:
        distinct, which = np.unique(times, return_inverse=True)
        if keys is not None and _go_side_by_side(which, keys, ~(np.isnan(values) | drawn)):
            line, lanes = Timeline.of(distinct), keys
            line = replace(line, places=line.places[which])
        elif len(distinct) > 0.9 * rows:
            order = times.argsort(kind="stable")
            line = Timeline.of(times[order])
            line = replace(line, places=line.places[order.argsort()])
    shape = (line.places.max() + 1, lanes.max() + 1, columns)

    def spread(table: np.ndarray, absent: Any) -> np.ndarray:
        grid = np.full(shape, absent, table.dtype)
        grid[line.places, lanes] = table
        return grid.reshape(len(grid), -1)

    def gathered(grid: np.ndarray | None) -> np.ndarray | None:
        return None if grid is None else grid.reshape(shape)[line.places, lanes]

    job, left = job.knowing(line.period, tabular=True), spread(kept, True)
    result = job.run(spread(values, 0), spread(drawn, True), left if left.any() else None)
    return replace(result, data=gathered(result.data), uncertainty=gathered(result.uncertainty))


def _go_side_by_side(times: np.ndarray, keys: np.ndarray, seen: np.ndarray) -> bool:
    """Only if each key has a long series of every column. Both indices count from zero."""
    length, count = times.max() + 1, keys.max() + 1
    return bool(
        max(2 * count * seen.shape[1], 24) <= length
        and length * count <= MAX_GROWTH * len(keys)
        and len(np.unique(times * count + keys)) == len(keys)
        and all(np.bincount(keys, column, count).all() for column in seen.T)
    )
