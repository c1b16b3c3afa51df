"""Between a user's array and the solver's: checks, units, layout and empty bands."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from lrtc.limits import check_size
from picec.arrays import as_array, cast
from picec.errors import InputError
from picec.holes import as_hole


class Problem:
    """`data` and `missing` are (bands, height, width); observed values span [0, 1].

    Bands with nothing observed are left out, and interpolated from their neighbours afterwards.
    """

    def __init__(self, source: Any, mask: Any) -> None:
        array = as_array(source)
        check_size(array.shape)
        self.original = np.ma.getdata(array)
        self.holes = np.atleast_3d(np.ma.getmaskarray(array) | np.isnan(self.original))
        if mask is not None:
            self.holes |= _fitted(as_hole(mask), self.holes.shape)
        cube = np.atleast_3d(self.original)
        known = cube[~self.holes]
        if not known.size:
            raise InputError("every entry is missing; white, 1 or True marks what is missing")
        if not np.isfinite(known).all():
            raise InputError("the data has infinite values among the observed entries")
        self.low, self.span = float(known.min()), float(known.max()) - float(known.min())

        self.bands = np.flatnonzero(~self.holes.all(axis=(0, 1)))
        unit = (np.where(self.holes, known[0], cube).astype(float) - self.low) / (self.span or 1)
        self.data = torch.from_numpy(np.moveaxis(unit, 2, 0)[self.bands]).float().contiguous()
        self.missing = torch.from_numpy(np.moveaxis(self.holes, 2, 0)[self.bands]).contiguous()

    def restore(self, estimate: Tensor) -> np.ndarray:
        """The original array with its missing entries taken from `estimate`."""
        solved = np.moveaxis(estimate.cpu().numpy(), 0, 2)
        place = np.interp(np.arange(self.holes.shape[2]), self.bands, np.arange(len(self.bands)))
        rows, columns, bands = np.nonzero(self.holes)
        below, above = (
            solved[rows, columns, side(place).astype(int)[bands]] for side in (np.floor, np.ceil)
        )
        unit = below + (place % 1)[bands] * (above - below)
        result = self.original.copy()
        np.atleast_3d(result)[self.holes] = cast(unit * self.span + self.low, result.dtype)
        return result


def _fitted(hole: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if hole.shape not in (shape, shape[:2], (*shape[:2], 1)):
        raise InputError(
            f"the mask has the shape {hole.shape}, but the data needs {shape} or {shape[:2]}"
        )
    return np.atleast_3d(hole)
