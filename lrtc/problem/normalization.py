"""Between a user's array and the methods' task: checks, units, layout and empty bands."""

import numpy as np
import torch
from torch import Tensor

from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.problem.missing import MAX_CHANNELS, as_frames
from picec.errors import InputError
from picec.utils.arrays import cast


class Normalization:
    """In its `task`, the observed values span [0, 1].

    Frames and channels with nothing observed are left out, and interpolated afterwards. So are
    the further channels of grey data that is stored as colour.
    """

    def __init__(self, array: np.ndarray, missing: np.ndarray) -> None:
        self.original, self.missing = array, missing
        values, holes = as_frames(array), as_frames(missing)
        seen = ~np.asarray(holes.all(axis=(2, 3)))
        if not seen.any():
            raise InputError("every entry is missing; white, 1 or True marks what is missing")
        # Frame by frame, so that no step copies the whole in float64.
        frames, channels = np.flatnonzero(seen.any(axis=1)), np.flatnonzero(seen.any(axis=0))
        known = (values[frame][~holes[frame]] for frame in frames)
        extremes = np.array([(entries.min(), entries.max()) for entries in known], float)
        if not np.isfinite(extremes).all():
            raise InputError("the data has infinite values among the observed entries")
        self.low, self.span = extremes.min(), np.ptp(extremes)
        if not np.isfinite(self.span):
            raise InputError("the observed values span more than float64 holds; is one a marker?")
        self.frames = frames[:1] if _copies(values, holes) else frames
        self.channels = (
            channels[:1] if _copies(*(x.swapaxes(0, 1) for x in (values, holes))) else channels
        )

    def task(self, device: torch.device) -> MaskedTensor:
        holes = as_frames(self.missing)[np.ix_(self.frames, self.channels)]
        data = np.empty(holes.shape, np.float32)
        for unit, hole, frame in zip(data, holes, self.frames, strict=True):
            values = as_frames(self.original)[frame, self.channels].astype(float)
            values[hole] = self.low
            unit[:] = (values - self.low) / (self.span or 1)
        planes = (torch.from_numpy(x).flatten(0, 1).contiguous().to(device) for x in (data, holes))
        return MaskedTensor(next(planes), next(planes), len(self.channels))

    def restore(self, estimate: Tensor) -> np.ndarray:
        """The original array with its missing entries taken from `estimate`."""
        solved = estimate.unflatten(0, (len(self.frames), -1)).cpu().numpy()
        result = self.original.copy(order="K")
        for index, (frame, hole) in enumerate(
            zip(as_frames(result), as_frames(self.missing), strict=True)
        ):
            if hole.any():
                planes = _between(solved, self.frames, index)
                unit = np.stack([_between(planes, self.channels, k) for k in range(len(frame))])
                frame[hole] = cast(unit[hole].astype(float) * self.span + self.low, result.dtype)
        return result


def _copies(values: np.ndarray, holes: np.ndarray) -> bool:
    return 1 < len(values) <= MAX_CHANNELS and all(
        np.array_equal(hole, holes[0]) and ((plane == values[0]) | hole).all()
        for plane, hole in zip(values[1:], holes[1:], strict=True)
    )


def _between(planes: np.ndarray, places: np.ndarray, place: int) -> np.ndarray:
    """The plane at `place`, linearly between the nearest of `planes`, which lie at `places`."""
    above = min(int(places.searchsorted(place)), len(places) - 1)
    if above == 0 or places[above] <= place:
        return planes[above]
    share = (place - places[above - 1]) / (places[above] - places[above - 1])
    return planes[above - 1] + share * (planes[above] - planes[above - 1])
