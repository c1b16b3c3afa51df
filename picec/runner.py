"""A trained model made ready for inference, run on batches of float RGB pictures."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils import parametrize

from picec.device import fast_dtype
from picec.guides import Layers, known_layers
from picec.networks.model import SIDE_MULTIPLE, PicEC

BATCH_PIXELS = {"cpu": 2**18, "cuda": 2**21}
"""Larger batches fall out of a CPU's cache."""


class Damaged(NamedTuple):
    image: np.ndarray
    """float32 RGB in [0, 1], (H, W, 3)."""
    hole: np.ndarray
    """Boolean, (H, W)."""


class Runner:
    """Takes over `model`. Unless `fast` is off, it is folded and cast for `device`."""

    def __init__(self, model: PicEC, device: torch.device, fast: bool = True) -> None:
        self.model, self.device = model.eval().requires_grad_(False).to(device), device
        if fast:
            for module in list(model.modules()):
                if parametrize.is_parametrized(module, "weight"):
                    parametrize.remove_parametrizations(module, "weight")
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

        def padded(planes: Sequence[Tensor]) -> Tensor:
            padding = (0, -width % SIDE_MULTIPLE, 0, -height % SIDE_MULTIPLE)
            batch = torch.stack(list(planes)).to(self.device, torch.float32)
            return F.pad(batch, padding, mode="replicate")

        layers = [known_layers(*picture) for picture in pictures]
        known = Layers(*map(padded, zip(*layers, strict=True)))
        hole = padded([torch.tensor(picture.hole)[None] for picture in pictures]).bool()
        # A caller's autocast would change the precision that was chosen here.
        with torch.autocast(self.device.type, enabled=False):
            result = torch.cat(self.model(known, hole), dim=1)
        return result[..., :height, :width].permute(0, 2, 3, 1).cpu().numpy()
