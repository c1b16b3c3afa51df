"""What a solver knows of an inpainter, and the inpainters that are built in or plugged in."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor

from lrtc.networks.running import band_by_band
from picec.errors import InputError
from picec.utils.arrays import as_array
from picec.utils.progress import track

PICTURES_AT_ONCE = 16


class Prior(Protocol):
    def __call__(self, estimate: Tensor, missing: Tensor, channels: int = 1) -> Tensor:
        """`estimate` (bands, height, width), about [0, 1], with new values where `missing`."""


@runtime_checkable
class GaugedPrior(Prior, Protocol):
    def with_deviation(
        self, estimate: Tensor, missing: Tensor, channels: int = 1
    ) -> tuple[Tensor, Tensor]:
        """Also a guess of each new value's error, which may be off by a constant factor."""


@dataclass
class CRUNetPrior:
    """For scattered entries. It refines the estimate, so asking it again pays."""

    network: Any

    def __call__(self, estimate: Tensor, missing: Tensor, channels: int = 1) -> Tensor:
        return band_by_band(self.network, estimate, missing)


@dataclass
class GeneratorPrior:
    """For holes, band by band. Three channels with the same holes are one colour picture."""

    inpaint: Callable[[Tensor, Tensor], Tensor]
    """Takes pictures (N, 1 or 3, H, W) in [0, 1] and their holes (N, 1, H, W)."""

    def __call__(self, estimate: Tensor, missing: Tensor, channels: int = 1) -> Tensor:
        depth = 3 if 3 in (channels, len(estimate)) else 1
        holes = missing.unflatten(0, (-1, depth))
        if not torch.equal(holes.any(dim=1), holes.all(dim=1)):
            holes = missing[:, None]
        result = estimate.clone().view(holes.shape)
        # There is nothing to go on in a band that is wholly missing.
        damaged = (holes.flatten(1).any(dim=1) & ~holes.flatten(1).all(dim=1)).nonzero()[:, 0]
        for batch in track(damaged.split(PICTURES_AT_ONCE) if len(damaged) else [], "inpainting"):
            fill = self.inpaint(result[batch].clamp(0, 1), holes[batch, :1])
            result[batch] = torch.where(holes[batch], fill, result[batch])
        return result.view_as(estimate)


@dataclass
class FunctionPrior:
    """A user's function of NumPy arrays, in the public layout of height x width x bands."""

    function: Callable[[np.ndarray, np.ndarray], Any]

    def __call__(self, estimate: Tensor, missing: Tensor, channels: int = 1) -> Tensor:
        picture, holes = (x.movedim(0, 2).cpu().numpy().copy() for x in (estimate, missing))
        fill = as_array(self.function(picture, holes))
        if fill.shape != picture.shape:
            raise InputError(f"the prior was given the shape {picture.shape} and gave {fill.shape}")
        result = torch.from_numpy(fill.astype(np.float32)).movedim(2, 0).to(estimate.device)
        if not result[missing].isfinite().all():
            raise InputError("the prior gave values that are not finite")
        return torch.where(missing, result, estimate)


@dataclass
class TablePrior:
    """The estimator for tables, on a tensor of one band."""

    period: int | None = None

    def __call__(self, estimate: Tensor, missing: Tensor, channels: int = 1) -> Tensor:
        return self.with_deviation(estimate, missing)[0]

    def with_deviation(
        self, estimate: Tensor, missing: Tensor, channels: int = 1
    ) -> tuple[Tensor, Tensor]:
        from lrtc.priors.table import complete_table

        values, gaps = (x[0].cpu().numpy() for x in (estimate.double(), missing))
        fill, deviation = map(torch.from_numpy, complete_table(values, gaps, self.period))
        return torch.where(missing, fill.to(estimate), estimate), deviation[None].to(estimate)


def user_prior(prior: Any) -> Prior:
    """From a function, or from the path of an ONNX inpainter."""
    if callable(prior):
        return FunctionPrior(prior)
    from picec.inference.onnx import OnnxInpainter

    return GeneratorPrior(OnnxInpainter(Path(prior)))
