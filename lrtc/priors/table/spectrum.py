"""A stationary Gaussian process of several columns."""

from itertools import pairwise

import numpy as np
from scipy import fft
from scipy.ndimage import binary_opening

from lrtc.priors.table.covariance import own_scale, shrunk_covariance

BAND_RATIO = 2.5
"""Of a band's highest frequency to its lowest."""
GAIN_SAMPLES = 1000
"""How many coefficients a gain is averaged over, where the frequencies are close enough."""


class Spectrum:
    """The cosine coefficients of a centred series, as independent across frequencies.

    Each band of frequencies has its own covariance of the columns, so that they may share their
    weather and not their noise, or the reverse. Within a band, one gain follows the finer detail.
    """

    def __init__(self, series: np.ndarray) -> None:
        rows, columns = series.shape
        coefficients = fft.dct(series, axis=0, norm="ortho").astype(float)
        edges = [rows]
        while edges[-1] / BAND_RATIO >= 40 + 2 * columns:
            edges.append(round(edges[-1] / BAND_RATIO))
        self.edges = np.array([0, *reversed(edges)]) / rows
        self.gain, precisions = np.empty(rows), []
        floor = 1e-7 * np.square(coefficients).mean() + 1e-14
        for band in self._bands(rows):
            part = coefficients[band]
            scale = np.sqrt(np.square(part).mean(axis=0) + floor)
            gain = _smoothed(np.square(part / scale).mean(axis=1), band.start, GAIN_SAMPLES)
            level = part / np.sqrt(gain[:, None])
            rough = level.T @ level / len(level) + np.diag(scale**2) * columns / len(level) / 10
            covariance = shrunk_covariance(level, own_scale(rough))
            covariance += np.diag(floor + 1e-5 * np.diag(covariance))
            precisions.append(np.linalg.inv(covariance))
            sizes = (part @ precisions[-1] * part).mean(axis=1)
            self.gain[band] = _smoothed(sizes, band.start, GAIN_SAMPLES // columns)
        self.precisions = np.array(precisions)

    def condition(
        self,
        start: np.ndarray,
        missing: np.ndarray,
        iterations: int,
        rng: np.random.Generator | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The mean given the observed entries or, with `rng`, a draw; by conjugate gradients.

        Also each column's variance given everything else.
        """
        rows = len(start)
        bands, precisions = self._bands(rows), self.precisions.astype(np.float32)
        gain = self.gain[np.arange(rows) * len(self.gain) // rows, None].astype(np.float32)

        def weigh(coefficients: np.ndarray, matrices: np.ndarray) -> np.ndarray:
            parts = [coefficients[band] @ m for band, m in zip(bands, matrices, strict=True)]
            return fft.idct(np.concatenate(parts), axis=0, norm="ortho", overwrite_x=True) * missing

        def precision_times(series: np.ndarray) -> np.ndarray:
            return weigh(fft.dct(series, axis=0, norm="ortho") / gain, precisions)

        lengths = [band.stop - band.start for band in bands]
        own = gain / np.repeat(np.einsum("bii->bi", precisions), lengths, axis=0)
        alone = 1 / (1 / own).mean(axis=0)
        outages = binary_opening(missing, np.ones((6, 1)))
        short = (missing & ~outages) * alone

        def precondition(residual: np.ndarray) -> np.ndarray:
            # Without this, an outage takes as many iterations as it has rows.
            if not outages.any():
                return residual * short
            slow = fft.dct(residual * outages, axis=0, norm="ortho") * own
            return fft.idct(slow, axis=0, norm="ortho") * outages + residual * short

        series = start.astype(np.float32)
        residual = -precision_times(series)
        if rng:
            noise = rng.standard_normal(series.shape, np.float32) / np.sqrt(gain)
            residual += weigh(noise, np.linalg.cholesky(self.precisions).mT.astype(np.float32))
        direction, before = np.zeros_like(series), np.inf
        for _ in range(iterations):
            step = precondition(residual)
            size = np.vdot(residual, step)
            if size <= 1e-4 * np.count_nonzero(missing):
                break
            direction, before = step + size / before * direction, size
            change = precision_times(direction)
            length = size / np.vdot(direction, change)
            series += length * direction
            residual -= length * change
        return series, alone

    def _bands(self, rows: int) -> list[slice]:
        return [slice(*ends) for ends in pairwise(np.rint(self.edges * rows).astype(int))]


def _smoothed(power: np.ndarray, first: int, widest: int) -> np.ndarray:
    """The mean over a window that grows with the frequency, which starts at `first`."""
    index = np.arange(len(power))
    reach = np.clip((first + index) // 4, 4, max(widest // 2, 4))
    low, high = np.maximum(index - reach, 0), np.minimum(index + reach + 1, len(power))
    # From the end, where the power is least and would be lost in the rounding of the rest.
    sums = np.append(power[::-1].cumsum()[::-1], 0)
    return (sums[low] - sums[high]) / (high - low) + 1e-4
