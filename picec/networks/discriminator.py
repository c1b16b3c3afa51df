"""The 70 x 70 SN-PatchGAN of Table 2."""

import torch
from torch import Tensor, nn

from picec.networks.model import stack_inputs
from picec.networks.paper import normalised


class PatchDiscriminator(nn.Module):
    """Table 2 has a `width` of 64."""

    def __init__(self, inputs: int, width: int = 64) -> None:
        super().__init__()
        self.layers = nn.ModuleList()
        for outputs, stride in ((width, 2), (2 * width, 2), (4 * width, 2), (8 * width, 1)):
            convolution = nn.Conv2d(inputs, outputs, 4, stride, padding=1, bias=False)
            self.layers.append(normalised(convolution).append(nn.LeakyReLU(0.2)))
            inputs = outputs
        self.output = nn.Conv2d(inputs, 1, 4, padding=1)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, picture: Tensor) -> list[Tensor]:
        """Every layer's activations. The last holds the score of each patch, 1 for real."""
        activations = [stack_inputs(self, picture)]
        for layer in self.layers:
            activations.append(layer(activations[-1]))
        return [*activations[1:], self.output(activations[-1]).float().sigmoid()]
