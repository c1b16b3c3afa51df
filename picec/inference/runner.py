"""A trained model made ready for inference, run on batches of float RGB pictures."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils import parametrize

from picec.guides.inputs import Layers, known_layers
from picec.inference.regions import Window
from picec.networks.model import SIDE_MULTIPLE, PicEC
from picec.utils.device import fast_dtype

BATCH_PIXELS = {"cpu": 2**18, "cuda": 2**21}
"""Larger batches fall out of a CPU's cache."""


class Damaged(NamedTuple):
    image: np.ndarray
    """float32 RGB in [0, 1], (H, W, 3)."""
    hole: np.ndarray
    """Boolean, (H, W)."""
    strokes: np.ndarray | None = None
    """The user's, as in `picec.inference.steering`."""

    def crop(self, window: Window) -> "Damaged":
        strokes = None if self.strokes is None else self.strokes[window].copy()
        return Damaged(self.image[window].copy(), self.hole[window].copy(), strokes)

    def pinned(self) -> "Damaged":
        """With paint as known pixels. In the colour map alone, G3 would pass over a new colour."""
        if self.strokes is None:
            return self
        painted = self.hole & (self.strokes[..., 5] > 0)
        image = np.where(painted[..., None], self.strokes[..., 2:5] / np.float32(255), self.image)
        return Damaged(image, self.hole & ~painted, self.strokes)


def fold(model: PicEC) -> None:
    """Spectral norm into the weights."""
    for module in list(model.modules()):
        if parametrize.is_parametrized(module, "weight"):
            parametrize.remove_parametrizations(module, "weight")


def _padded(planes: Sequence[Tensor], device: torch.device) -> Tensor:
    batch = torch.stack(list(planes)).to(device, torch.float32)
    height, width = batch.shape[2:]
    return F.pad(batch, (0, -width % SIDE_MULTIPLE, 0, -height % SIDE_MULTIPLE), mode="replicate")


def network_inputs(pictures: Sequence[Damaged], device: torch.device) -> tuple[Layers, Tensor]:
    """The known layers and the holes of pictures of one size, as a padded batch."""
    layers = [known_layers(picture.image, picture.hole) for picture in pictures]
    known = Layers(*(_padded(planes, device) for planes in zip(*layers, strict=True)))
    return known, _padded([torch.tensor(picture.hole)[None] for picture in pictures], device).bool()


class Runner:
    """Takes over `model`. Unless `fast` is off, it is folded and cast for `device`."""

    def __init__(self, model: PicEC, device: torch.device, fast: bool = True) -> None:
        self.model, self.device = model.eval().requires_grad_(False).to(device), device
        if fast:
            fold(model)
            model.to(dtype=fast_dtype(device), memory_format=torch.channels_last)  # type: ignore[call-overload]

    def __call__(self, pictures: Sequence[Damaged]) -> list[np.ndarray]:
        """For each picture, (H, W, 7): the composite image, edge map and colour map."""
        by_size = defaultdict(list)
        for index, picture in enumerate(pictures):
            by_size[picture.hole.shape].append(index)
        results: dict[int, np.ndarray] = {}
        for (height, width), indices in by_size.items():
            size = max(1, BATCH_PIXELS.get(self.device.type, 0) // (height * width))
            for start in range(0, len(indices), size):
                batch = indices[start : start + size]
                results.update(zip(batch, self._batch([pictures[i] for i in batch]), strict=True))
        return [results[index] for index in range(len(pictures))]

    @torch.inference_mode()
    def _batch(self, pictures: Sequence[Damaged]) -> np.ndarray:
        height, width = pictures[0].hole.shape
        known, hole = network_inputs([picture.pinned() for picture in pictures], self.device)
        # A caller's autocast would change the precision that was chosen here.
        with torch.autocast(self.device.type, enabled=False):
            result = torch.cat(self.model(known, hole, _strokes(pictures, self.device)), dim=1)
        return result[..., :height, :width].permute(0, 2, 3, 1).cpu().numpy()


def _strokes(pictures: Sequence[Damaged], device: torch.device) -> Tensor | None:
    if all(picture.strokes is None for picture in pictures):
        return None
    blank = np.zeros((*pictures[0].hole.shape, 6), np.uint8)
    drawn = [blank if picture.strokes is None else picture.strokes for picture in pictures]
    return _padded([torch.tensor(layers).movedim(2, 0) for layers in drawn], device) / 255
