"""The compared solvers as they are published: NumPy, float64, full SVDs and a rising mu.

Each yields its iterates, for data in [0, 1] of height x width x bands.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import numpy as np
from scipy import fft

Iterates = Iterator[np.ndarray]


def _svt(matrices: np.ndarray, threshold: float) -> np.ndarray:
    left, values, right = np.linalg.svd(matrices, full_matrices=False)
    rank = int((values > threshold).sum(axis=-1).max())
    kept = (values[..., None, :rank] - threshold).clip(min=0)
    return (left[..., :rank] * kept) @ right[..., :rank, :]


def _fourier_svt(tensor: np.ndarray, threshold: float) -> np.ndarray:
    slices = _svt(np.moveaxis(fft.rfft(tensor), 2, 0), threshold)
    return fft.irfft(np.moveaxis(slices, 0, 2), tensor.shape[2])


def _cosine_svt(tensor: np.ndarray, threshold: float) -> np.ndarray:
    slices = np.moveaxis(fft.dct(tensor, norm="ortho"), 2, 0)
    shrunk = _svt(slices, threshold / len(slices) ** 0.5)
    return fft.idct(np.moveaxis(shrunk, 0, 2), norm="ortho")


def _tubal(
    shrink: Callable[[np.ndarray, float], np.ndarray], data: np.ndarray, missing: np.ndarray
) -> Iterates:
    x, dual = data * ~missing, np.zeros_like(data)
    for step in count():
        mu = 1e-4 * 1.1**step
        z = shrink(x + dual / mu, 1 / mu)
        x = np.where(missing, z - dual / mu, x)
        dual += mu * (x - z)
        yield x


def halrtc(data: np.ndarray, missing: np.ndarray) -> Iterates:
    x, duals = np.where(missing, data[~missing].mean(), data), np.zeros((3, *data.shape))
    for step in count():
        beta, parts = 1e-2 * 1.05**step, np.empty_like(duals)
        for axis, dual in enumerate(duals):
            turned = np.moveaxis(x + dual / beta, axis, 0)
            shrunk = _svt(turned.reshape(len(turned), -1).T, 1 / 3 / beta).T
            parts[axis] = np.moveaxis(shrunk.reshape(turned.shape), 0, axis)
        x = np.where(missing, (parts - duals / beta).mean(axis=0), x)
        duals -= beta * (parts - x)
        yield x


def tctv(data: np.ndarray, missing: np.ndarray) -> Iterates:
    observed = data * ~missing
    x, dual, duals = observed, np.zeros_like(data), np.zeros((3, *data.shape))
    height, width, bands = data.shape
    grid = np.ix_(fft.fftfreq(height), fft.fftfreq(width), fft.rfftfreq(bands))
    gram = 1 + sum(2 - 2 * np.cos(2 * np.pi * frequency) for frequency in grid)
    for step in count():
        mu = 1e-4 * 1.1**step
        right, gradients = np.where(missing, x, observed + dual / mu), []
        for axis, gamma in enumerate(duals):
            gradients.append(_cosine_svt(np.roll(x, -1, axis) - x + gamma / mu, 1 / (3 * mu)))
            target = gradients[-1] - gamma / mu
            right += np.roll(target, 1, axis) - target
        x = fft.irfftn(fft.rfftn(right) / gram, data.shape)
        for axis, gradient in enumerate(gradients):
            duals[axis] += mu * (np.roll(x, -1, axis) - x - gradient)
        dual += mu * (observed - x) * ~missing
        yield np.where(missing, x, observed)


SOLVERS: dict[str, Callable[[np.ndarray, np.ndarray], Iterates]] = {
    "tnn": partial(_tubal, _fourier_svt),
    "dctnn": partial(_tubal, _cosine_svt),
    "halrtc": halrtc,
    "tctv": tctv,
}
