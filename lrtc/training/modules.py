"""One LightningModule for each network. All are given intact photos, and damage them here."""

import math
from abc import abstractmethod
from collections.abc import Iterator

import torch
from kornia.color import rgb_to_grayscale
from torch import Tensor, nn

from lrtc.operators.band_statistics import PATCH
from lrtc.training import synthetic
from lrtc.training.random_fields import RandomFields
from picec.guides.push_pull import smooth_fill
from picec.training.module import Objective, TrainingModule
from picec.training.settings import Schedule

ERROR_FLOOR = 3e-5
"""A squared error of 45 dB, below which an example is no longer worth improving."""


class PriorModule(TrainingModule):
    """Minimises the mean logarithm of the examples' errors, so each counts by its PSNR."""

    score_names = ("psnr",)
    best_by = ("psnr", 1)

    def __init__(
        self, network: nn.Module, settings: Schedule, precision: str = "auto", seed: int = 0
    ) -> None:
        super().__init__(network, settings, precision)
        self.seed = seed

    @abstractmethod
    def errors(self, photos: Tensor, random: RandomFields) -> Tensor:
        """The mean squared error of each example made from `photos`, (N, 3, H, W) in [0, 1]."""

    def generator_parameters(self) -> Iterator[Tensor]:
        return self.model.parameters()

    def random(self) -> RandomFields:
        return RandomFields([self.seed, self.micro_step, self.global_rank], self.device)

    def objective(self, batch: Tensor) -> Objective:
        errors = self.errors(batch.permute(0, 3, 1, 2), self.random())
        return Objective({"log_error": (errors + ERROR_FLOOR).log().mean()}, {"log_error": 1}, {})

    def scores(self, batch: Tensor) -> dict[str, Tensor]:
        photos = batch.permute(0, 3, 1, 2)
        errors = [self.errors(photos, RandomFields([seed], self.device)) for seed in range(4)]
        return {"psnr": -10 * (torch.cat(errors) + ERROR_FLOOR).log10()}


def masked_mean(values: Tensor, where: Tensor) -> Tensor:
    return (values * where).sum((1, 2, 3)) / where.sum((1, 2, 3)).clamp_min(1)


def _grey(photos: Tensor, random: RandomFields) -> Tensor:
    """Grey pictures, some as dark and as faint as the bands of a spectral cube."""
    count = len(photos)
    grey = rgb_to_grayscale(photos) ** random.uniform(0.2, 2.2, count, 1, 1, 1).clamp_min(1)
    return grey * random.log_uniform(0.2, 4, count, 1, 1, 1).clamp_max(1)


class CRUNetModule(PriorModule):
    """The estimate is a smooth fill, or is nearer the truth but noisy, as a solver's is."""

    name = "crunet"

    def errors(self, photos: Tensor, random: RandomFields) -> Tensor:
        truth, count = _grey(photos, random), len(photos)
        rate = random.log_uniform(0.025, 0.25, count, 1, 1, 1)
        rate = torch.where(random.chance(0.25, count, 1, 1, 1), 3.8 * rate, rate)
        missing = ~random.chance(rate, *truth.shape)
        fill = smooth_fill(truth, missing)
        blur = random.uniform(-1, 1.2, 2, count, 1, 1, 1).clamp_min(0)
        typical = masked_mean((truth - fill).abs(), missing).view(-1, 1, 1, 1)
        noise = random.log_uniform(0.1, 1.5, count, 1, 1, 1) * random.field(truth.shape, *blur)
        nearer = truth.lerp(fill, random.uniform(0, 0.9, count, 1, 1, 1)) + typical * noise
        estimate = torch.where(missing & random.chance(0.6, count, 1, 1, 1), nearer, fill)
        with self.autocast():
            result = self.model(estimate, missing)
        return masked_mean((result - truth).square(), missing)


class DenoiserModule(PriorModule):
    name = "denoiser"
    SIGMAS = (0.01, 0.35)

    def clean(self, photos: Tensor, random: RandomFields) -> Tensor:
        grey = _grey(photos, random)
        return torch.where(random.chance(0.3, len(photos), 1, 1, 1), 1 - grey, grey)

    def errors(self, photos: Tensor, random: RandomFields) -> Tensor:
        truth = self.clean(photos, random)
        sigma = random.log_uniform(*self.SIGMAS, len(truth), 1, 1, 1)
        with self.autocast():
            result = self.model(truth + sigma * random.normal(*truth.shape), sigma)
        return (result - truth).square().mean((1, 2, 3))


class CubeNetModule(DenoiserModule):
    """Stacks have a third of the photos' side, which leaves the camera room to move."""

    name = "cubenet"
    SIGMAS = (0.01, 0.2)
    BANDS = (3, 8, 12, 12, 16, 16, 16, 24, 24, 24, 24, 48)
    MAKERS = (synthetic.scan, synthetic.spectral_cube) * 2 + (synthetic.color_video,)

    def clean(self, photos: Tensor, random: RandomFields) -> Tensor:
        bands, side = (
            int(random.host.choice(self.BANDS)),
            PATCH * max(photos.shape[-1] // 3 // PATCH, 1),
        )
        if bands == 3:  # colour pictures, or now and then plain matrices
            bands = 3 if random.host.random() < 0.8 else 1
            return synthetic.recorded(synthetic.color_video(photos, bands, side, random), random)
        half = math.ceil(len(photos) * 4 / bands)
        other = self.MAKERS[random.host.integers(len(self.MAKERS))]
        videos = synthetic.grey_video(photos[:half], bands, side, random)
        return synthetic.recorded(
            torch.cat([videos, other(photos[-half:], bands, side, random)]), random
        )
