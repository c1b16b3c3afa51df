"""Every score of one result, and FID over many."""

import numpy as np
import torch
from torch import Tensor, nn
from torchmetrics.image.fid import FrechetInceptionDistance

from picec.evaluation.settings import Evaluation
from picec.metrics import image as metrics
from picec.metrics.inception import FEATURES, Inception
from picec.metrics.lpips import Lpips
from picec.utils.arrays import to_unit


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
