"""A completion task as every method sees it."""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

from lrtc.observation import Samples
from picec.guides.push_pull import smooth_fill


@dataclass(frozen=True)
class MaskedTensor:
    """float32 `data`, about [0, 1], and boolean `missing`; both (bands, height, width)."""

    data: Tensor
    missing: Tensor
    channels: int = 1
    """With four axes, the bands are the channels of one frame, then those of the next."""

    def samples(self) -> Samples:
        return Samples(self.data, self.missing)

    def start(self) -> Tensor:
        """A smooth fill of each band. One with nothing observed gets the mean of the others."""
        fill = smooth_fill(self.data[None], self.missing[None])[0]
        empty = self.missing.flatten(1).all(dim=1)
        if empty.any() and not empty.all():
            fill[empty] = fill[~empty].mean(dim=0)
        return fill

    def hiding(self, entries: Tensor) -> Self:
        return replace(self, data=self.data.masked_fill(entries, 0), missing=self.missing | entries)

    def crop(self, window: tuple[slice, ...]) -> Self:
        data, missing = (x[window].contiguous() for x in (self.data, self.missing))
        return replace(self, data=data, missing=missing)

    def merged(self, estimate: Tensor) -> Tensor:
        """The observed entries, and `estimate` elsewhere."""
        return torch.where(self.missing, estimate, self.data)
