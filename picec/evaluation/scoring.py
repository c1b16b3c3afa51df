"""Every score of one result, and FID over many."""

from importlib.resources import files

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torchmetrics.image.fid import FrechetInceptionDistance

from picec import metrics
from picec.arrays import to_unit
from picec.errors import InputError
from picec.evaluation.inception import FEATURES, Inception
from picec.evaluation.settings import Evaluation
from picec.perceptual import Perceptual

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


class Scorer:
    """Scores results against the picture that was last given to `begin`."""

    def __init__(self, settings: Evaluation, device: torch.device) -> None:
        self.wanted, self.device, backbones = settings.metrics, device, settings.backbones
        self.lpips = Lpips(backbones.lpips, device) if "lpips" in self.wanted else None
        self.inception = Inception(backbones.fid, device) if "fid" in self.wanted else None

    def _planes(self, picture: np.ndarray) -> Tensor:
        return torch.from_numpy(to_unit(picture))[None].movedim(3, 1).to(self.device)

    def begin(self, truth: np.ndarray) -> None:
        self.truth = self._planes(truth)
        self.features = self.lpips.features(self.truth) if self.lpips else []

    def __call__(self, result: np.ndarray, hole: np.ndarray) -> dict[str, float]:
        image, where = self._planes(result), torch.from_numpy(hole)[None, None].to(self.device)
        scores = {}
        for name, metric, scale in (
            ("l1", metrics.l1, 100),
            ("psnr", metrics.psnr, 1),
            ("ssim", metrics.ssim, 1),
        ):
            if name in self.wanted:
                scores[name] = scale * metric(image, self.truth)
                scores[f"hole_{name}"] = scale * metric(image, self.truth, where)
        if self.lpips:
            scores["lpips"], scores["hole_lpips"] = self.lpips(image, self.features, where)
        return {name: float(value) for name, value in scores.items()}

    def embed(self, picture: np.ndarray) -> list[Tensor]:
        """Its features for FID, if that is wanted."""
        return [self.inception(self._planes(picture))[0].cpu()] if self.inception else []


def fid(real: list[Tensor], fake: list[Tensor]) -> float:
    both = torch.stack(real + fake).double()
    if len(both) < FEATURES:  # the same distances, in the smaller space that the features span
        both = torch.linalg.qr(both.T).R.T
    given = nn.Identity()
    given.num_features = both.shape[1]  # type: ignore[assignment]
    metric = FrechetInceptionDistance(given)
    metric.update(both[: len(real)], real=True)
    metric.update(both[len(real) :], real=False)
    return float(metric.compute())
