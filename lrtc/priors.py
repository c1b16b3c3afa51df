"""What a solver knows of its prior, and the prior that is a PIC-EC model."""

from typing import Protocol

import torch
from torch import Tensor

from picec.inference import Inpainter


class Prior(Protocol):
    def __call__(self, estimate: Tensor, missing: Tensor) -> Tensor:
        """`estimate` (bands, height, width), about [0, 1], with new values where `missing`."""


class GeneratorPrior:
    """Inpaints band by band. Three bands with the same holes are one colour picture."""

    def __init__(self, inpainter: Inpainter) -> None:
        self.inpainter = inpainter

    def __call__(self, estimate: Tensor, missing: Tensor) -> Tensor:
        result = estimate.clone()
        # The generator has nothing to go on in a band that is wholly missing.
        bands = missing.any(dim=(1, 2)) & ~missing.all(dim=(1, 2))
        if not bands.any():
            return result
        if len(estimate) == 3 and torch.equal(missing.any(dim=0), missing.all(dim=0)):
            fill = self.inpainter(estimate.clamp(0, 1), missing[0])
        else:
            fill = self.inpainter(estimate[bands, None].clamp(0, 1), missing[bands, None])[:, 0]
        result[bands] = torch.where(missing[bands], fill, estimate[bands])
        return result
