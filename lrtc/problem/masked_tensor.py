"""A tensor with gaps, as every method sees it."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from lrtc.observation import Observation
from picec.guides.push_pull import smooth_fill

ENTRIES_AT_ONCE = 2**21


class MaskedTensor(Observation):
    """The degradation of completion: it keeps what is not `missing`, and zeroes the rest.

    `values` are float32 of about [0, 1]. All tensors are (bands, height, width); with four axes,
    the bands are the `channels` of one frame, then those of the next. Only the `wanted` ones among
    the missing entries need a good value.
    """

    def __init__(
        self, values: Tensor, missing: Tensor, channels: int = 1, wanted: Tensor | None = None
    ) -> None:
        super().__init__(values.masked_fill(missing, 0))
        self.missing, self.channels = missing, channels
        self.wanted = missing if wanted is None else wanted

    def degrade(self, tensor: Tensor) -> Tensor:
        return tensor.masked_fill(self.missing, 0)

    def adjoint(self, measured: Tensor) -> Tensor:
        return self.degrade(measured)

    def solve(self, right: Tensor, scale: float, diagonal: Tensor | float) -> Tensor:
        return right / (scale * ~self.missing + diagonal)

    def project(self, tensor: Tensor) -> Tensor:
        return torch.where(self.missing, tensor, self.values)

    @property
    def lost_bands(self) -> Tensor:
        """For each band, whether nothing of it was observed."""
        return self.missing.flatten(1).all(dim=1)

    def start(self) -> Tensor:
        """A smooth fill of each band. A lost one lies linearly between its neighbours."""
        fill, step = self.values.clone(), max(ENTRIES_AT_ONCE // self.values[0].numel(), 1)
        for bands, missing in zip(fill.split(step), self.missing.split(step), strict=True):
            if missing.any():
                bands.copy_(smooth_fill(bands[None], missing[None])[0])
        return self.bridge(fill)

    def bridge(self, estimate: Tensor) -> Tensor:
        """Overwrite the lost bands of `estimate`: from other frames, or else other channels."""
        frames = estimate.unflatten(0, (-1, self.channels))
        lost = self.lost_bands.view(-1, self.channels).cpu()
        for channel, gaps in enumerate(lost.T):
            _bridge(frames[:, channel], gaps.numpy())
        _bridge(frames.transpose(0, 1), lost.all(dim=0).numpy())
        return estimate

    def hiding(self, entries: Tensor) -> "MaskedTensor":
        missing = self.missing | entries
        wanted = None if self.wanted is self.missing else self.wanted | entries
        return MaskedTensor(self.values, missing, self.channels, wanted)

    def mapped(self, change: Callable[[Tensor], Tensor], channels: int = 0) -> "MaskedTensor":
        """With its entries picked or reordered."""
        wanted = None if self.wanted is self.missing else change(self.wanted).contiguous()
        values, missing = (change(x).contiguous() for x in (self.values, self.missing))
        return MaskedTensor(values, missing, channels or self.channels, wanted)

    def crop(self, window: tuple[slice, ...]) -> "MaskedTensor":
        whole = self.values[window].shape == self.values.shape
        return self if whole else self.mapped(lambda tensor: tensor[window])


def _bridge(planes: Tensor, lost: np.ndarray) -> None:
    kept = np.flatnonzero(~lost)
    for index in np.flatnonzero(lost) if len(kept) else []:
        share, below = np.modf(np.interp(index, kept, np.arange(len(kept))))
        before, after = kept[int(below)], kept[min(int(below) + 1, len(kept) - 1)]
        planes[index] = planes[before].lerp(planes[after], float(share))
