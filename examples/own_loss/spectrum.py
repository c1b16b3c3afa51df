"""Your own loss: one class, and `configs/losses/spectrum.yaml`. In this folder, run:

    PYTHONPATH=. picec-train --config-dir configs losses=spectrum experiment=smoke

For real training, give `experiment=finetune data.root=PHOTOS` in place of `experiment=smoke`.
"""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass
class SpectrumLoss:
    """Compares amplitude spectra, so a texture counts as right even where it is shifted."""

    floor: float = 0.01

    def __call__(self, prediction: Tensor, truth: Tensor, hole: Tensor) -> Tensor:
        ours, true = (torch.fft.rfft2(x, norm="ortho").abs() for x in (prediction, truth))
        return ((ours + self.floor) / (true + self.floor)).log().abs().mean()
