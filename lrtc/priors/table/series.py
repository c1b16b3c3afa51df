"""Models that take the rows as equally spaced times."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from lrtc.priors.table.gaps import distances, interpolated
from lrtc.priors.table.period import folded, periodic_part, periodic_scale
from lrtc.priors.table.spectrum import Spectrum

ITERATIONS = 8
"""Of conjugate gradients, between two updates of the model."""
ANALOGUE_CYCLES = (8, 200)
"""The fewest and the most cycles among which analogues are sought."""


def is_ordered(values: np.ndarray, missing: np.ndarray) -> bool:
    """Whether some column's successive observations are more alike than chance would have them."""
    columns = (column[seen] for column, seen in zip(values.T, ~missing.T, strict=True))
    return any(x[1:] @ x[:-1] > 3.5 * (x @ x) / np.sqrt(len(x)) for x in columns if len(x) > 1)


class Line:
    """Linear interpolation, which is the best fill of a random walk."""

    def fit(self, values: np.ndarray, missing: np.ndarray, effort: float = 1) -> None:
        """There is nothing to fit."""

    def fill(self, values: np.ndarray, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        filled = interpolated(values, missing)
        steps = np.square(np.diff(filled, axis=0, prepend=filled[:1])) * ~missing
        nearby, counts = (uniform_filter1d(x, 15, axis=0) for x in (steps, 1.0 - missing))
        usual = steps.sum(axis=0) / np.maximum((~missing).sum(axis=0), 1)
        return filled, (nearby + 0.1 * usual) / (counts + 0.1) * distances(missing)


class Series:
    """Periodic profiles, and a `Spectrum` of the rest, fitted by stochastic EM."""

    def __init__(self, periods: list[int]) -> None:
        self.periods = periods
        self.spectrum: Spectrum | None = None
        self.key: object = None

    def fit(self, values: np.ndarray, missing: np.ndarray, effort: float = 1) -> None:
        rng = np.random.default_rng(0)
        filled = self._start(values, missing)
        for _ in range(round(effort * (5 + 10 * missing.mean()))):
            profile, scale = self._profile(filled, missing)
            rest = (filled - profile) / scale
            rest = (self.spectrum or Spectrum(rest)).condition(rest, missing, ITERATIONS, rng)[0]
            self.spectrum = Spectrum(rest)
            filled = np.where(missing, profile + rest * scale, values)

    def fill(self, values: np.ndarray, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # `Analogues` asks again for what the ensemble has just asked for.
        if (key := (self.spectrum, hash(values.tobytes()), hash(missing.tobytes()))) != self.key:
            self.key, self.last = key, self._fill(values, missing)
        return self.last

    def _fill(self, values: np.ndarray, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        assert self.spectrum
        filled = self._start(values, missing)
        for share in (1, 1, 3) if self.periods else (6,):
            profile, scale = self._profile(filled, missing)
            rest = (filled - profile) / scale
            rest, variance = self.spectrum.condition(rest, missing, share * ITERATIONS)
            filled = np.where(missing, profile + rest * scale, values)
        return filled, np.broadcast_to(variance * scale**4, values.shape)

    def _start(self, values: np.ndarray, missing: np.ndarray) -> np.ndarray:
        filled = interpolated(values, missing)
        for _ in range(2 * bool(self.periods)):
            profile = self._profile(filled, missing)[0]
            filled = profile + interpolated(values - profile, missing)
        return filled

    def _profile(self, filled: np.ndarray, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What to subtract and then divide by, to leave a stationary series."""
        filled = filled.astype(np.float32)
        profile = np.zeros_like(filled) + filled.mean(axis=0, dtype=float).astype(np.float32)
        for period in self.periods:
            profile += periodic_part(filled - profile, missing, period)
        if not self.periods:
            return profile, np.ones(1)
        return profile, periodic_scale(filled - profile, missing, self.periods[0])


class Analogues:
    """The same phase of the cycles that were most alike just then, and a `Series` of the rest.

    A holiday is then filled from Sundays, and a changed timetable from the days since.
    """

    def __init__(self, series: Series) -> None:
        self.series, self.rest = series, Series([])

    def fit(self, values: np.ndarray, missing: np.ndarray, effort: float = 1) -> None:
        self.rest.spectrum = self.rest.spectrum or self.series.spectrum
        self.rest.fit(values - self._analogues(values, missing)[0], missing, effort / 2)

    def fill(self, values: np.ndarray, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean, variance = self._analogues(values, missing)
        return mean + self.rest.fill(values - mean, missing)[0], variance

    def _analogues(self, values: np.ndarray, missing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Their mean and variance for each row, itself left out."""
        period, filled = self.series.periods[0], self.series.fill(values, missing)[0]
        states = np.hstack([filled, 2 * uniform_filter1d(filled, 7, axis=0)])
        states, cycles, trust = (
            folded(x.astype(np.float32), period).swapaxes(0, 1)
            for x in (states, filled, np.where(missing, 0.1, 1))
        )
        count, moments = cycles.shape[1], np.empty((3, *cycles.shape))
        for block in np.array_split(np.arange(count), -(-count // ANALOGUE_CYCLES[1])):
            near = states[:, block]
            apart = np.square(near).sum(axis=2)[:, None] - 2 * near @ near.mT
            apart[:, np.eye(len(block), dtype=bool)] = np.inf
            ranks = apart.argsort().argsort().astype(np.float32)
            weights = (ranks < min(2.4 * len(block) ** 0.5, len(block) - 1)) / (ranks + 4)
            for power, moment in enumerate(moments):
                moment[:, block] = weights @ (trust[:, block] * cycles[:, block] ** power)
        total, first, second = moments.swapaxes(1, 2).reshape(3, count * period, -1)[
            :, : len(values)
        ]
        return first / total, np.maximum(second / total - (first / total) ** 2, 0)
