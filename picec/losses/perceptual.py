"""The perceptual loss of equation 29, on the convolutions of a VGG network."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from torch import Tensor, nn
from torch.nn import functional as F

from picec.errors import InputError
from picec.losses.terms import direction_distance, feature_distance
from picec.networks.weights import read_tensors

UNTRAINED = "untrained"
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


class Perceptual(nn.Module):
    """Compares two images at `layers`, which are named like `relu3_1`.

    `backbone` is a VGG without batch normalisation: a repository on huggingface.co, a local
    safetensors file with torchvision's `features.N` keys, or "untrained" for a tiny random one.
    `normalized` compares the directions of the features, not their values, as LPIPS does.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, backbone: str, layers: Sequence[str], normalized: bool = False) -> None:
        super().__init__()
        self.normalized = normalized
        convolutions = _name_convolutions(_load(backbone))
        if not layers or not set(layers) <= set(convolutions):
            raise InputError(
                f"perceptual.layers must be among those of {backbone}: {list(convolutions)}"
            )
        names = list(convolutions)
        self.layers = set(layers)
        self.path = names[: max(map(names.index, layers)) + 1]
        constants = {"mean": torch.tensor(IMAGENET_MEAN), "std": torch.tensor(IMAGENET_STD)}
        for name in self.path:
            kernel, constants[f"{name}_bias"] = convolutions[name]
            constants[name] = kernel.contiguous(memory_format=torch.channels_last)
        for name, constant in constants.items():
            # Not persistent, so that checkpoints do not carry the backbone.
            self.register_buffer(name, constant.float(), persistent=False)

    def features(self, image: Tensor) -> list[Tensor]:
        x = (image - self.mean[:, None, None]) / self.std[:, None, None]
        features = []
        for name in self.path:
            if name.endswith("_1") and name != self.path[0]:
                x = F.max_pool2d(x, 2)
            x = F.conv2d(
                x, self.get_buffer(name), self.get_buffer(f"{name}_bias"), padding=1
            ).relu_()
            if name in self.layers:
                features.append(x)
        return features

    @property
    def shapes(self) -> list[tuple[int, int]]:
        """For each of the features, its channels and how often the picture was halved."""
        used = [name for name in self.path if name in self.layers]
        return [
            (len(self.get_buffer(name)), int(name.removeprefix("relu")[0]) - 1) for name in used
        ]

    def distance(self, features: Sequence[Tensor], truth: Sequence[Tensor]) -> Tensor:
        return (direction_distance if self.normalized else feature_distance)(features, truth)

    def forward(self, image: Tensor, truth: Tensor) -> Tensor:
        return self.distance(self.features(image), self.features(truth))


def _load(backbone: str) -> dict[str, Tensor]:
    if backbone == UNTRAINED:
        random = torch.Generator().manual_seed(0)
        state = {}
        for block, (inputs, outputs) in enumerate(pairwise((3, 8, 8, 8, 8, 8))):
            kernel = torch.randn(outputs, inputs, 3, 3, generator=random)
            state[f"features.{3 * block}.weight"] = kernel * (2 / (9 * inputs)) ** 0.5
            state[f"features.{3 * block}.bias"] = torch.zeros(outputs)
        return state
    return backbone_tensors(backbone, prefix="features.")


def backbone_tensors(backbone: str, prefix: str = "") -> dict[str, Tensor]:
    """From a local safetensors file, or from a repository on huggingface.co."""
    if not backbone.endswith(".safetensors"):
        try:
            backbone = hf_hub_download(backbone, "model.safetensors")
        except (OSError, ValueError) as error:
            raise InputError(
                f"cannot download the backbone {backbone} ({type(error).__name__}); "
                "name a local .safetensors file in its place"
            ) from error
    return read_tensors(Path(backbone).expanduser(), prefix)[0]


def _name_convolutions(state: Mapping[str, Tensor]) -> dict[str, tuple[Tensor, Tensor]]:
    """Index N is followed by a ReLU, so a gap of three to the next convolution is a pooling."""
    matches = (
        re.fullmatch(r"features\.(\d+)\.weight", key) for key in state if state[key].ndim == 4
    )
    named, block, depth, previous = {}, 0, 0, -3
    for index in sorted(int(match[1]) for match in matches if match):
        block, depth = (block + 1, 1) if index - previous == 3 else (block, depth + 1)
        named[f"relu{block}_{depth}"] = (
            state[f"features.{index}.weight"],
            state[f"features.{index}.bias"],
        )
        previous = index
    return named
