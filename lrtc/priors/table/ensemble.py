"""Several models of a table, blended by how they restore held-out entries."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from scipy.fft import prev_fast_len

from lrtc.priors.table.gaps import glitches, held_out, interpolated
from lrtc.priors.table.period import find_period, periodic_part
from lrtc.priors.table.samples import Gaussian, Neighbours
from lrtc.priors.table.series import ANALOGUE_CYCLES, Analogues, Line, Series, is_ordered
from lrtc.priors.table.stacking import Entries, Stack
from picec.utils.progress import track

MAX_COLUMNS = 128
"""More are completed in groups, since each model's cost grows with their cube."""
FITTED_ENTRIES = 300_000
"""A longer table's models are fitted on a stretch of this size."""


class Model(Protocol):
    """Of standardised values. What missing entries hold is finite, and has no effect."""

    def fit(self, values: np.ndarray, missing: np.ndarray, effort: float = 1) -> None:
        """Go on from the last fit, for `effort` times the usual number of steps."""

    def fill(self, values: np.ndarray, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Estimates, and variances that need only be in proportion to the true ones."""


def complete_table(
    values: np.ndarray, missing: np.ndarray, period: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The filled table, and each entry's expected RMS error, which is zero where observed.

    Both are float64 (rows, columns). `period` is in rows, and is sought if not given. A column
    with nothing observed lies between its neighbours, and its error is NaN: nothing can tell it.
    """
    estimate, deviation = np.where(missing, 0.0, values), np.zeros(missing.shape)
    empty = missing.all(axis=0)
    ignored = missing | glitches(estimate, missing)
    counts = np.maximum((~ignored).sum(axis=0), 1)
    mean = np.sum(estimate, axis=0, where=~ignored) / counts
    unit = np.where(ignored, 0, estimate - mean)
    scale = np.sqrt(np.square(unit).sum(axis=0) / counts)
    varied = np.flatnonzero(scale > 1e-14 * np.abs(mean))
    unit[:, varied] /= scale[varied]

    if len(varied) > max(len(unit), MAX_COLUMNS // 4) * 2:
        # So few rows say little about the columns' covariance, but the reverse is well posed.
        filled, errors = complete_table(unit[:, varied].T, ignored[:, varied].T)
        unit[:, varied], deviation[:, varied] = filled.T, np.nan_to_num(errors.T, nan=1)
    else:
        for group in track(list(_groups(unit, varied)), "columns"):
            if missing[:, group].any():
                solved = _complete(unit[:, group], ignored[:, group], period)
                unit[:, group], deviation[:, group] = solved
    np.copyto(estimate, unit * scale + mean, where=missing)
    deviation *= scale * missing
    if empty.any() and not empty.all():
        estimate = interpolated(estimate.T, np.broadcast_to(empty, missing.shape).T).T
    deviation[:, empty] = np.nan
    return estimate, deviation


def _groups(values: np.ndarray, columns: np.ndarray) -> Iterator[np.ndarray]:
    """Halved until they are few enough, by which of two unlike columns each is more like."""
    if len(columns) <= MAX_COLUMNS:
        yield columns
        return
    sample = values[:: 1 + len(values) // 2000, columns]
    first = np.abs(sample[:, np.abs(sample[:, 0] @ sample).argmin()] @ sample)
    second = np.abs(sample[:, first.argmin()] @ sample)
    for half in np.array_split(columns[np.argsort(first - second)], 2):
        yield from _groups(values, half)


def _complete(
    values: np.ndarray, missing: np.ndarray, period: int | None
) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = values.shape
    period = period or find_period(values, missing)
    length = min(rows, prev_fast_len(max(FITTED_ENTRIES // columns, 4 * (period or 0)), real=True))
    stretches = [np.s_[start : start + length] for start in _starts(rows, length, length)]
    fullest = max(stretches, key=lambda part: np.sqrt((~missing[part]).sum(axis=0)).sum())
    pattern = missing[max(stretches, key=lambda part: missing[part].sum())]
    models, stack = _judged(values[fullest], missing[fullest], pattern, period)

    # With what was held out and, where order does not matter, with rows from all over.
    spread = np.sort(np.random.default_rng(0).permutation(rows)[:length])
    for model, used in zip(models, stack.used, strict=True):
        part = fullest if isinstance(model, Series | Analogues) else spread
        if used:
            model.fit(values[part], missing[part], 0.3 if rows == length else 0.6)

    estimate, deviation = values.copy(), np.zeros(values.shape)
    size = min(rows, 4 * length)
    margin = size // 16
    for start in track(_starts(rows, size, size - 2 * margin), "rows"):
        part = np.s_[start : start + size]
        wanted = missing[part].copy()
        wanted[: margin * bool(start)] = False
        if wanted.any():
            predicted = _predictions(models, values[part], missing[part], wanted, stack.used)
            estimate[part][wanted], deviation[part][wanted] = stack(*predicted)
    return estimate, deviation


def _starts(rows: int, length: int, step: int) -> list[int]:
    return [*range(0, rows - length, step), rows - length]


def _judged(
    values: np.ndarray, missing: np.ndarray, pattern: np.ndarray, period: int | None
) -> tuple[list[Model], Stack]:
    """The models and their weights. A small table is tried several times, to have enough errors."""
    rng, periods = np.random.default_rng(0), _periods(values, missing, period)
    ordered = len(values) >= 16 and (bool(periods) or is_ordered(values, missing))
    trials = []
    for _ in range(np.clip(30_000 // values.size, 1, 4)):
        hidden = held_out(missing, pattern, rng)
        hidden.flat[rng.choice(np.flatnonzero(~missing))] |= not hidden.any()
        gaps = missing | hidden
        known, linear = np.where(gaps, 0, values), Gaussian(values.shape[1])
        models: list[Model] = [linear, Line()]
        if len(values) >= 16 and values.shape[1] > 1:
            models.append(Neighbours(linear))
        if ordered:
            models.append(series := Series(periods))
            if periods and len(values) >= ANALOGUE_CYCLES[0] * periods[0]:
                models.append(Analogues(series))
        for model in models:
            model.fit(known, gaps)
        entries, *predicted = _predictions(models, known, gaps, hidden, np.ones(len(models), bool))
        trials.append((*entries, *predicted, values[hidden]))
    *places, estimates, variances, truth = map(np.concatenate, zip(*trials, strict=True))
    return models, Stack(values.shape[1], Entries(*places), estimates, variances, truth)


def _periods(values: np.ndarray, missing: np.ndarray, period: int | None) -> list[int]:
    """`period` if it fits, and another if one shows in what that leaves."""
    periods, rest = [], interpolated(values, missing)
    if period and 2 <= period <= len(values) / 2:
        periods.append(period)
        rest -= periodic_part(rest, missing, period)
    other = find_period(rest, missing) if period else None
    if other and not (periods and 7 * periods[0] % other == 0):
        periods.append(other)
    return periods


def _predictions(
    models: list[Model],
    values: np.ndarray,
    missing: np.ndarray,
    wanted: np.ndarray,
    used: np.ndarray,
) -> tuple[Entries, np.ndarray, np.ndarray]:
    estimates, variances = np.zeros((2, np.count_nonzero(wanted), len(models)))
    for index in np.flatnonzero(used):
        estimate, variance = models[index].fill(values, missing)
        estimates[:, index], variances[:, index] = estimate[wanted], variance[wanted]
    return Entries.of(missing, wanted), estimates, variances
