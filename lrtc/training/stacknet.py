"""Training StackNet on its own outputs."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from lrtc.operators.smoothing import local_average
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.training import synthetic
from lrtc.training.degradations import random_gaps
from lrtc.training.modules import PriorModule, masked_mean
from lrtc.training.random_fields import RandomFields
from lrtc.training.recordings import Recordings
from picec.training.module import Objective
from picec.training.settings import Schedule

ERROR_FLOOR = 2e-4
SHAPES = ((32, 2), (12, 3)) * 4 + ((48, 2), (3, 4))
"""Bands, and the side in sevenths of the photos', taken in turn."""
SWAPPED = 0.4
MADE_UP = {
    synthetic.grey_video: 0.17,
    synthetic.color_video: 0.02,
    synthetic.scan: 0.06,
    synthetic.spectral_cube: 0.2,
}
RECORDED = {
    Recordings.grey_video: ("video", 0.3),
    Recordings.color_video: ("video", 0.05),
    Recordings.scan: ("scan", 0.16),
    Recordings.spectra: ("spectra", 0.04),
}


class Stacks(NamedTuple):
    truth: Tensor
    missing: Tensor
    estimate: Tensor


class StackNetModule(PriorModule):
    """A third of each batch is new. The rest are earlier results, drawn for one more pass.

    So the network meets estimates of every age, and no pass is made without learning from it.
    """

    name = "stacknet"

    def __init__(
        self,
        network: nn.Module,
        settings: Schedule,
        precision: str = "auto",
        seed: int = 0,
    ) -> None:
        super().__init__(network, settings, precision, seed)
        self.recordings: Recordings | None = None
        self.replay: dict[int, list[Tensor]] = {}
        """By their number of bands, the `Stacks` that wait for another pass."""

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        checkpoint["replay"] = self.replay

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.replay = checkpoint["replay"]

    def _clean(self, photos: Tensor, bands: int, side: int, random: RandomFields) -> Tensor:
        if bands == 3 and random.host.random() < 0.85:
            return photos[:1, :, :side, :side]
        makers: dict[Any, float] = dict(MADE_UP)
        if self.training and self.recordings:  # validation sees only held-out photos
            stacks = self.recordings.stacks
            makers |= {maker: share for maker, (kind, share) in RECORDED.items() if stacks[kind]}
        odds = [share / sum(makers.values()) for share in makers.values()]
        maker = list(makers)[random.host.choice(len(odds), p=odds)]
        if maker in RECORDED:
            return maker(self.recordings, bands, side, random)
        return maker(photos[:1], bands, side, random)

    def _damaged(self, photos: Tensor, bands: int, side: int, random: RandomFields) -> Stacks:
        truth = self._clean(photos, bands, side, random)
        if random.host.random() < 0.55:
            truth = synthetic.recorded(truth, random)
        # A tile of a larger tensor has a level and a contrast of its own.
        truth = (truth - truth.mean()) / (truth.std() + 0.02)
        truth = truth * random.log_uniform(0.3, 1.6, 1) + 0.6 * random.normal(1)
        missing = random_gaps((1, bands, side, side), random)
        start = MaskedTensor(truth[0], missing[0]).start()
        return Stacks(truth, missing, local_average(truth, missing, start))

    def _new(self, photos: Tensor, bands: int, sevenths: int, random: RandomFields) -> Stacks:
        multiple = self.model.multiple
        side = multiple * max(photos.shape[-1] * sevenths // 7 // multiple, 1)
        each = (self._damaged(photo, bands, side, random) for photo in photos.split(1))
        return Stacks(*map(torch.cat, zip(*each, strict=True)))

    def objective(self, batch: Tensor) -> Objective:
        random, (bands, sevenths) = self.random(), SHAPES[self.micro_step % len(SHAPES)]
        new = self._new(batch.permute(0, 3, 1, 2), bands, sevenths, random)
        waiting = self.replay.get(bands, [part[:0] for part in new])
        flips = [axis for axis in (1, 2, 3) if random.host.random() < 0.5]
        truth, missing, estimate = (
            torch.cat([fresh, old.to(self.device)]).flip(flips).mT.contiguous()
            for fresh, old in zip(new, waiting, strict=True)
        )
        first = torch.arange(len(truth), device=self.device) < len(batch)
        # In use, the rows of a volume or a video also stand in for its bands.
        axis = 2 if bands == truth.shape[2] and random.host.random() < SWAPPED else 1
        with self.autocast():
            turned = (x.transpose(1, axis).contiguous() for x in (estimate, missing))
            estimate, log_error = (x.transpose(1, axis) for x in self.model(*turned, first))
        error = estimate - truth
        kept = random.host.permutation(len(truth))[: 2 * len(batch)].tolist()
        self.replay[bands] = [x[kept] for x in (truth, missing, estimate.detach().clamp(-30, 30))]
        terms = {
            "log_error": (masked_mean(error.square(), missing) + ERROR_FLOOR).log().mean(),
            # The likelihood of a Laplace distribution, which single outliers do not dominate.
            "spread": masked_mean(
                error.detach().abs() / log_error.exp() + log_error, missing
            ).mean(),
        }
        return Objective(terms, {"log_error": 1, "spread": 0.15}, {})

    def errors(self, photos: Tensor, random: RandomFields) -> Tensor:
        truth, missing, estimate = self._new(photos[:1], 12, 2, random)
        for index in range(3):
            with self.autocast():
                first = torch.tensor([index == 0], device=self.device)
                estimate = self.model(estimate, missing, first).estimate
        return masked_mean((estimate - truth).square(), missing)
