"""A trained model made ready for inference, run on batches of float RGB pictures."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils import parametrize

from picec.guides.inputs import Layers, known_batch
from picec.inference.pictures import Damaged, Fill, Sketch
from picec.inference.steering import pinned
from picec.networks.model import SIDE_MULTIPLE, PicEC
from picec.utils.device import fast_dtype

BATCH_PIXELS = {"cpu": 2**18, "cuda": 2**21}
"""Larger batches fall out of a CPU's cache."""


def fold(model: PicEC) -> None:
    """Spectral norm into the weights."""
    for module in list(model.modules()):
        if parametrize.is_parametrized(module, "weight"):
            parametrize.remove_parametrizations(module, "weight")


def _stacked(planes: Sequence[np.ndarray], device: torch.device) -> Tensor:
    """(N, C, H, W) from pictures with their channels last, or with none."""
    return torch.from_numpy(np.stack([*map(np.atleast_3d, planes)])).to(device).movedim(3, 1)


def _padded(batch: Tensor) -> Tensor:
    height, width = batch.shape[2:]
    margins = (0, -width % SIDE_MULTIPLE, 0, -height % SIDE_MULTIPLE)
    return F.pad(batch.float(), margins, mode="replicate").to(batch.dtype)


def network_inputs(pictures: Sequence[Damaged], device: torch.device) -> tuple[Layers, Tensor]:
    """The known layers and the holes of pictures of one size, as a padded batch."""
    holes = _stacked([picture.hole for picture in pictures], device)
    known = known_batch(_stacked([picture.image for picture in pictures], device), holes)
    return Layers(*map(_padded, known)), _padded(holes)


class Runner:
    """Takes over `model`. Unless `fast` is off, it is folded and cast for `device`."""

    guided, side, reach = True, 640, 40

    def __init__(self, model: PicEC, device: torch.device, fast: bool = True) -> None:
        self.model, self.device = model.eval().requires_grad_(False).to(device), device
        if fast:
            fold(model)
            model.to(dtype=fast_dtype(device), memory_format=torch.channels_last)  # type: ignore[call-overload]

    def takes(self, shape: tuple[int, ...]) -> bool:
        return shape[0] * shape[1] <= self.side**2

    def __call__(self, pictures: Sequence[Damaged]) -> list[Fill]:
        """Pictures of one size share a batch."""
        by_size = defaultdict(list)
        for index, picture in enumerate(pictures):
            by_size[picture.hole.shape].append(index)
        results: dict[int, Fill] = {}
        for (height, width), indices in by_size.items():
            size = max(1, BATCH_PIXELS[self.device.type] // (height * width))
            for start in range(0, len(indices), size):
                batch = indices[start : start + size]
                results.update(zip(batch, self._batch([pictures[i] for i in batch]), strict=True))
        return [results[index] for index in range(len(pictures))]

    @torch.inference_mode()
    def _batch(self, pictures: Sequence[Damaged]) -> list[Fill]:
        height, width = pictures[0].hole.shape
        # A caller's autocast would change the precision that was chosen here.
        with torch.autocast(self.device.type, enabled=False):
            known, hole = network_inputs([*map(pinned, pictures)], self.device)
            if any(picture.sketch for picture in pictures):
                blank = Sketch.blank((height, width))
                layers = self._steered(known, hole, [p.sketch or blank for p in pictures])
            else:
                layers = self.model(known, hole)
        images, edges, colors = (
            layer[..., :height, :width].movedim(1, 3).contiguous().cpu().numpy() for layer in layers
        )
        return list(map(Fill, images, edges[..., 0], colors))

    def _steered(self, known: Layers, hole: Tensor, sketches: Sequence[Sketch]) -> Layers:
        lines, lined, paint, painted = (
            _padded(_stacked(planes, self.device)) for planes in zip(*sketches, strict=True)
        )
        edges = torch.where(lined, lines / 255, self.model.edges(known, hole).composite)
        colors = torch.where(painted, paint / 255, self.model.colors(known, hole).composite)
        return Layers(self.model.image(known, edges, colors, hole).composite, edges, colors)
