"""The 70 x 70 SN-PatchGAN of Table 2, and a discriminator on VGG features."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.parametrizations import spectral_norm

from picec.networks.model import stack_inputs
from picec.networks.paper import normalised

HALVINGS = 3
"""Every head of the `FeatureDiscriminator` scores at 1/8 of the resolution."""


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


class FeatureDiscriminator(nn.Module):
    """Small heads on the pixels and on VGG features, whose `shapes` are (channels, halvings).

    The perceptual loss has computed the features, so the k updates of a step cost only the heads.
    """

    def __init__(self, shapes: Sequence[tuple[int, int]], width: int = 64) -> None:
        super().__init__()
        self.heads = nn.ModuleList(_head(*shape, width) for shape in [(3, 0), *shapes])
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, picture: Tensor, *features: Tensor) -> list[Tensor]:
        """The scores alone, with a channel for each head."""
        units = (F.normalize(x, dim=1, eps=1e-2) * x.shape[1] ** 0.5 for x in features)
        inputs = [stack_inputs(self, 4 * picture - 2), *units]
        scores = [head(x).float() for head, x in zip(self.heads, inputs, strict=True)]
        return [torch.cat([F.interpolate(x, scores[0].shape[2:]) for x in scores], dim=1) + 0.5]


def _head(inputs: int, halvings: int, width: int) -> nn.Sequential:
    layers = [nn.Conv2d(inputs, width, 1)] if halvings else []  # features are wide
    for _ in range(halvings, HALVINGS):
        layers.append(nn.Conv2d(width if layers else inputs, width, 4, stride=2, padding=1))
    layers.append(nn.Conv2d(width, width, 3, padding=1))
    hidden = (part for layer in layers for part in (spectral_norm(layer), nn.LeakyReLU(0.2)))
    return nn.Sequential(*hidden, nn.Conv2d(width, 1, 3, padding=1))
