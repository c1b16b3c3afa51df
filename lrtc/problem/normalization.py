"""Between a user's array and the methods' masked tensor: layout, units and extreme values."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lrtc.operators.smoothing import average_of_neighbours
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.problem.missing import MAX_CHANNELS, as_frames
from lrtc.problem.units import GAP, common_units, ordinary_range, standard_units
from picec.errors import InputError
from picec.utils.arrays import cast

SAMPLES = 2**20
"""Entries that the statistics are taken from, unless that leaves a band under 4,096."""


class Normalization:
    """In its `tensor`, the ordinary observed values span [0, 1], whatever their units.

    Each column of a `table` has units of its own. With `symmetric`, the data and its negative give
    the same tensor. Of grey data that is stored as colour, one channel is kept.
    """

    def __init__(
        self,
        array: np.ndarray,
        missing: np.ndarray,
        wanted: np.ndarray,
        device: torch.device,
        table: bool = False,
        symmetric: bool = False,
    ) -> None:
        self.array, self.wanted = array, wanted
        values, holes, asked = map(as_frames, (array, missing, wanted))
        part = tuple(slice(1 if _copies(values, holes, axis) else None) for axis in (0, 1))
        values, holes = values[part], np.ascontiguousarray(holes[part])
        with np.errstate(all="ignore"):
            self.offset, self.scale = _units(values, holes, table)
            unit, least = self._standardised(values, holes)
        self.never_negative = _by_units(least, self.offset, self.scale) >= 0

        data, unknown, gaps = (
            torch.from_numpy(np.ascontiguousarray(x)).flatten(0, 1).to(device)
            for x in (unit, holes, holes if wanted is missing else asked[part])
        )
        extreme, low, high = _extremes(data, unknown)
        self.constant = low == high
        span = high - low or 1.0
        if (
            symmetric
            and data.masked_fill(extreme, 0).sum() > (~(unknown | extreme)).sum() * (low + high) / 2
        ):
            low, span = high, -span
        data.sub_(low).div_(span)
        self.offset, self.scale = self.offset + low * self.scale, span * self.scale
        self.extremes = _among_extremes(data, unknown, extreme) if extreme.any() else None
        plain = wanted is missing and self.extremes is None
        self.tensor = MaskedTensor(
            data, unknown | extreme, values.shape[1], None if plain else gaps
        )

    def _standardised(self, values: np.ndarray, holes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Frame by frame, so that no step copies the whole in float64. Also the least values."""
        unit, least = np.empty(values.shape, np.float32), np.empty_like(self.offset)
        axes = tuple(k for k in (1, 2) if least.shape[k + 1] == 1)
        for index, (frame, hole) in enumerate(zip(values, holes, strict=True)):
            frame = np.where(hole, self.offset[index], frame)
            if not np.isfinite(frame).all():
                raise InputError("the data has infinite values among the observed entries")
            least[index] = frame.min(axis=axes, keepdims=True, where=~hole, initial=np.inf)
            unit[index] = ((frame - self.offset[index]) / self.scale[index]).clip(-1e30, 1e30)
        if not (np.isfinite(self.scale).all() and np.isfinite(self.offset).all()):
            raise InputError("the observed values span more than float64 holds; is one a marker?")
        return unit, least

    def restore(self, estimate: Tensor, bounds: tuple[float, float] | None) -> np.ndarray:
        """The array with its wanted entries from `estimate`.

        Without `bounds`, what was never negative stays so.
        """
        if self.extremes is not None:
            estimate = torch.where(self.extremes.isnan(), estimate, self.extremes)
        low, high = bounds or (np.where(self.never_negative, 0, -np.inf), np.inf)
        result = self.array.copy(order="K")
        self._write(result, estimate, self.scale, self.offset, low, high)
        return result

    def restore_errors(self, errors: Tensor) -> np.ndarray:
        """In the array's layout and units, and zero outside the wanted entries."""
        wide = self.array.dtype.kind == "f" and self.array.dtype.itemsize > 4
        result = np.zeros_like(self.array, np.float64 if wide else np.float32, subok=False)
        self._write(result, errors, np.abs(self.scale), 0.0, 0.0, np.inf)
        return result

    def _write(self, result: np.ndarray, tensor: Tensor, *terms: np.ndarray | float) -> None:
        frames = as_frames(result)
        solved = tensor.unflatten(0, (len(self.scale), -1)).cpu().numpy()
        planes = (np.broadcast_to(x, frames.shape) for x in (solved, *terms))
        for frame, gap, *parts in zip(frames, as_frames(self.wanted), *planes, strict=True):
            if (gap := np.ascontiguousarray(gap)).any():
                rows, columns = (np.flatnonzero(gap.any(axis=axes)) for axes in ((0, 2), (0, 1)))
                box = np.s_[:, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
                unit, scale, offset, low, high = (part[box] for part in parts)
                filled = cast((unit * scale + offset).clip(low, high), result.dtype)
                np.copyto(frame[box], filled, where=gap[box])


def _copies(values: np.ndarray, holes: np.ndarray, axis: int) -> bool:
    values, holes = values.swapaxes(0, axis), holes.swapaxes(0, axis)
    return (
        1 < len(values) <= MAX_CHANNELS
        and all(
            np.array_equal(hole[part], holes[0][part])
            and ((plane[part] == values[0][part]) | hole[part]).all()
            for part in (np.s_[:1], np.s_[:])  # the first plane settles it for most data
            for plane, hole in zip(values[1:], holes[1:], strict=True)
        )
    )


def _units(values: np.ndarray, holes: np.ndarray, table: bool) -> tuple[np.ndarray, np.ndarray]:
    """An offset and a scale that broadcast against `values`."""
    frames, channels, height, width = values.shape
    pixels: tuple[Any, ...] = np.s_[:], np.s_[:]
    if not table and height * width > (count := max(SAMPLES // (frames * channels), 4096)):
        places = np.sort(np.random.default_rng(0).choice(height * width, count, replace=False))
        pixels = np.divmod(places, width)
    samples = np.where(holes[..., *pixels], np.nan, values[..., *pixels].astype(float))
    samples[np.isinf(samples)] = np.nan
    if np.isnan(samples).all():
        samples = np.where(holes, np.nan, np.nan_to_num(values.astype(float), posinf=0, neginf=0))
    if table:
        offset, scale = standard_units(samples[0, 0].T)
        return offset[None, None, None], scale[None, None, None]
    samples = samples.reshape(frames, channels, -1)
    offset, scale = np.zeros((1, 1)), np.ones((1, 1))
    if channels > 1:
        by_channel = samples.swapaxes(0, 1).reshape(channels, -1)
        offset, scale = (x[:, None] for x in common_units(by_channel))
    shift, gain = common_units(((samples - offset) / scale).reshape(frames, -1))
    return (offset + scale * shift).T[..., None, None], (scale * gain).T[..., None, None]


def _by_units(least: np.ndarray, offset: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """The least value among all that share their units."""
    _, groups = np.unique(offset + 1j * scale, return_inverse=True)
    lowest = np.full(groups.max() + 1, np.inf)
    np.minimum.at(lowest, groups.ravel(), least.ravel())
    # Units of which nothing was observed follow the whole.
    return np.where(np.isinf(lowest), least.min(), lowest)[groups].reshape(least.shape)


def _extremes(data: Tensor, missing: Tensor) -> tuple[Tensor, float, float]:
    """Which observed entries are extreme, and the range of the others."""
    step = math.ceil(int((~missing).count_nonzero()) / 2**18) | 1
    sample = data.flatten()[::step][~missing.flatten()[::step]]
    low, high = ordinary_range((sample if len(sample) else data[~missing]).double().cpu().numpy())
    reach = GAP * (high - low) or math.inf
    extreme = ((data < low - reach) | (data > high + reach)) & ~missing
    ordinary = data.masked_fill(extreme | missing, low).aminmax()
    return extreme, float(ordinary.min), float(ordinary.max)


def _among_extremes(data: Tensor, missing: Tensor, extreme: Tensor) -> Tensor:
    """For gaps whose neighbours are mostly extreme, the mean of those; elsewhere NaN."""
    share = average_of_neighbours(extreme.float(), missing)
    total = average_of_neighbours(data * extreme, missing)
    return torch.where(share > 0.5, total / share, torch.nan)
