"""What repeats along the rows."""

import numpy as np
from scipy import fft
from scipy.ndimage import median_filter, uniform_filter1d

from lrtc.priors.table.gaps import interpolated

HARMONICS = 12
LEAST_CYCLES = 3
SEARCHED = (1 << 16, 32)
"""The most rows and columns in which a period is sought."""


def find_period(values: np.ndarray, missing: np.ndarray) -> int | None:
    """The number of rows after which the columns repeat, if they clearly do.

    It is the one whose harmonics stand highest above the spectrum around them.
    """
    part = np.s_[: SEARCHED[0], :: -(-values.shape[1] // SEARCHED[1])]
    series = interpolated(values[part].astype(float), missing[part])
    series = series[:, np.ptp(series, axis=0) > 0]
    rows, fine = len(series), 4
    if rows < 16 or not series.size:
        return None
    series = (series - series.mean(axis=0)) * np.hanning(rows)[:, None]
    size = fine * fft.next_fast_len(rows, real=True)
    power = np.abs(fft.rfft(series.T, size)) ** 2
    power = (power / power.mean(axis=1, keepdims=True) + 1e-6).astype(np.float32)
    # Padded so that a spectrum that only falls, as a trend's does, is its own median.
    padded = np.pad(power[:, ::fine], ((0, 0), (20, 0)), constant_values=np.inf)
    floors = [median_filter(column, 41)[20:] for column in padded]
    background = np.repeat(floors, fine, axis=1)[:, : power.shape[1]] / np.log(2)
    height = np.sqrt((power / background).mean(axis=0))

    periods = np.arange(2, rows // LEAST_CYCLES + 1)
    places = np.arange(1, HARMONICS + 1) / periods[:, None] * size
    # Noise has a height of about 1, so a harmonic that is absent counts against its period.
    evidence = np.interp(places, np.arange(len(height)), height, right=0) - 2
    scores = evidence.cumsum(axis=1).max(axis=1)
    return int(periods[scores.argmax()]) if scores.max() > 2 else None


def periodic_part(series: np.ndarray, missing: np.ndarray, period: int) -> np.ndarray:
    """The mean cycle, repeated, and shrunk as far as chance could have made it.

    With enough cycles it is the mean week of seven. Its days are first turned into their principal
    components, so that the working days share one estimate.
    """
    days = 7 if len(series) >= 2.5 * 7 * period else 1
    length, shape = days * period, (-1, days, period, series.shape[1])
    series = series - uniform_filter1d(series, length, axis=0)
    weights = folded(np.where(missing, 0.7, 1).astype(series.dtype), length).reshape(shape)
    weights /= weights.sum(axis=0)
    cycles = folded(series, length).reshape(shape)
    mean = (weights * cycles).sum(axis=0, keepdims=True)
    kinds = np.linalg.eigh(np.tensordot(mean[0], mean[0], ((1, 2), (1, 2)))).eigenvectors
    spectrum, scatter = (
        fft.rfft((kinds.T @ x.reshape(len(x), days, -1)).reshape(shape), axis=2)
        for x in (mean, weights * (cycles - mean))
    )
    noise, power = (
        uniform_filter1d(np.square(np.abs(x)).sum(axis=0), 5, axis=1) for x in (scatter, spectrum)
    )
    noise *= 1.25 / (1 - length / len(series))
    gain = (1 - noise / np.maximum(power, 1e-30)).clip(0, 1)
    # A harmonic must also stand out in the columns together.
    gain *= (1 - noise.sum(axis=2) / np.maximum(power.sum(axis=2), 1e-30)).clip(0, 1)[..., None]
    week = np.tensordot(kinds, fft.irfft(spectrum[0] * gain, period, axis=1), 1)
    return week.reshape(length, -1)[np.arange(len(series)) % length]


def periodic_scale(residuals: np.ndarray, missing: np.ndarray, period: int) -> np.ndarray:
    """How much larger than usual the residuals are at each row's phase.

    Only half way there, in logarithms, since noise grows with the level but what the columns share
    need not.
    """
    width = min(period, 1 + 2 * (40 * period // len(residuals)))
    squares, counts = (
        uniform_filter1d(folded(x, period).sum(axis=0), width, axis=0, mode="wrap") * width
        for x in (np.where(missing, 0, residuals**2), 1.0 - missing)
    )
    usual = np.maximum(squares.sum(axis=0) / np.maximum(counts.sum(axis=0), 1), 1e-30)
    ratio = (squares / usual + 5) / (counts + 5)
    return (ratio**0.25)[np.arange(len(residuals)) % period]


def folded(series: np.ndarray, period: int) -> np.ndarray:
    """As (cycles, period, columns), with zeros after the end."""
    return np.pad(series, ((0, -len(series) % period), (0, 0))).reshape(-1, period, series.shape[1])
