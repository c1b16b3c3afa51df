"""StackNet as a prior for tensors of any size and contrast."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from lrtc.operators.tiling import Tiling, Window, by_tiles

TILING = Tiling(2**21, 64)
FLIPS: tuple[list[int], ...] = ([], [0, 1, 2], [1], [0, 2], [2], [0, 1], [1, 2], [0])


class StackNetPrior:
    """Each call takes another flip and turn, so that the network's quirks average out.

    `fresh` says that the first estimate will be a plain interpolation.
    """

    def __init__(self, network: Any, fresh: bool = False) -> None:
        self.network, self.fresh, self.calls = network, fresh, 0

    def __call__(self, estimate: Tensor, missing: Tensor, channels: int = 1) -> Tensor:
        return self.with_deviation(estimate, missing, channels)[0]

    def with_deviation(
        self, estimate: Tensor, missing: Tensor, channels: int = 1
    ) -> tuple[Tensor, Tensor]:
        def tile(window: Window) -> Tensor:
            return self._refined(estimate[window], missing[window])

        rest = torch.stack([estimate, torch.zeros_like(estimate)])
        refined, deviation = by_tiles(tile, rest, TILING(missing, channels))
        self.calls += 1
        return torch.where(missing, refined, estimate), deviation

    def _refined(self, estimate: Tensor, missing: Tensor) -> Tensor:
        flips, turned = FLIPS[self.calls % len(FLIPS)], (self.calls + 1) // 2 % 2
        deviation, mean = torch.std_mean(estimate, correction=0)
        deviation = deviation.clamp_min(1e-9)
        inputs = torch.stack([(estimate - mean) / deviation, missing]).flip([k + 1 for k in flips])
        inputs = inputs.mT if turned else inputs
        height, width = inputs.shape[2:]
        padding = (0, -width % self.network.multiple, 0, -height % self.network.multiple)
        first = torch.tensor([self.fresh and not self.calls], device=estimate.device)
        refined, log_error = self.network(
            F.pad(inputs[:1], padding, "replicate"), F.pad(inputs[1:], padding, value=1) > 0, first
        )
        result = torch.cat([refined * deviation + mean, log_error.exp() * deviation])
        result = result[..., :height, :width]
        return (result.mT if turned else result).flip([k + 1 for k in flips])
