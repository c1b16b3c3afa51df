"""The learned perceptual distance of Zhang et al., 2018."""

from importlib.resources import files

import torch
from torch import Tensor
from torch.nn import functional as F

from picec.errors import InputError
from picec.losses.perceptual import Perceptual

LPIPS_LAYERS = ("relu1_2", "relu2_2", "relu3_3", "relu4_3", "relu5_3")


class Lpips:
    """LPIPS 0.1 on VGG16, with torchmetrics' calibration. Its own class would need torchvision."""

    def __init__(self, backbone: str, device: torch.device) -> None:
        self.vgg = Perceptual(backbone, LPIPS_LAYERS).to(device)
        with (files("torchmetrics.functional.image") / "lpips_models/vgg.pth").open("rb") as file:
            self.weights = list(torch.load(file, device, weights_only=True).values())
        widths = [len(self.vgg.get_buffer(name)) for name in LPIPS_LAYERS]
        if widths != [weight.numel() for weight in self.weights]:
            raise InputError(f"LPIPS needs a VGG16, and {backbone} is not one")

    def features(self, image: Tensor) -> list[Tensor]:
        return [F.normalize(layer, eps=1e-10) for layer in self.vgg.features(image)]

    def __call__(self, image: Tensor, truth: list[Tensor], hole: Tensor) -> tuple[Tensor, Tensor]:
        """The distance to the `truth`'s features: over the whole picture, and in the hole."""
        whole = inside = image.new_zeros(())
        for ours, true, weight in zip(self.features(image), truth, self.weights, strict=True):
            distance = F.conv2d((ours - true).square_(), weight)
            share = F.adaptive_avg_pool2d(hole.float(), (distance.shape[2], distance.shape[3]))
            whole, inside = whole + distance.mean(), inside + (share * distance).sum() / share.sum()
        return whole, inside
