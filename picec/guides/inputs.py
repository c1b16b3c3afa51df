"""What the generators see of a damaged photo, and what they should make of it."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from picec.guides.colors import color_map, fit_palette, flatten
from picec.guides.edges import edge_map
from picec.guides.push_pull import smooth_fill, smooth_picture
from picec.utils.threads import thread_map


class Layers(NamedTuple):
    """A photo with its two guide maps: float32 in [0, 1], as (C, H, W) or batched (N, C, H, W)."""

    image: Tensor
    edges: Tensor
    colors: Tensor


class Example(NamedTuple):
    """One training case. Outside the boolean `hole`, `truth` equals `known`."""

    known: Layers
    truth: Layers
    hole: Tensor


def known_layers(image: np.ndarray, hole: np.ndarray) -> Layers:
    """The generators' inputs for a float32 RGB `image` (H, W, 3) with a boolean `hole`.

    In the hole there are no edges, and the image and the colours have a smooth fill. Nothing under
    it is read, so training and use see the same thing.
    """
    return _known(image, hole)[0]


def known_batch(images: Tensor, holes: Tensor) -> Layers:
    """`known_layers` of (N, 3, H, W) and (N, 1, H, W), on their device and on all cores."""
    images = smooth_fill(images, holes)
    maps = thread_map(
        _maps, [*images.movedim(1, 3).contiguous().cpu().numpy()], [*holes[:, 0].cpu().numpy()]
    )
    edges, colors, _ = (torch.from_numpy(np.stack(x)).to(images) for x in zip(*maps, strict=True))
    return Layers(images, edges[:, None], smooth_fill(colors.movedim(3, 1), holes))


def example(image: np.ndarray, hole: np.ndarray, *, leaking: bool = False) -> Example:
    """Inputs and targets for an intact `image`.

    `leaking` is the paper's protocol: the input maps are cut from the intact image's, so they
    carry traces of what the hole hides.
    """
    if leaking:
        edges, colors, _ = _maps(image, np.zeros_like(hole))
        known = _layers(smooth_picture(image, hole), edges & ~hole, smooth_picture(colors, hole))
    else:
        known, palette = _known(image, hole)
        # One palette for input and target, or the composite of equation 15 has a seam.
        edges, colors, _ = _maps(image, np.zeros_like(hole), palette)
    intact = _layers(image, edges, colors)
    mask = torch.tensor(hole)[None]
    truth = Layers(*(torch.where(mask, a, b) for a, b in zip(intact, known, strict=True)))
    return Example(known, truth, mask)


def _known(image: np.ndarray, hole: np.ndarray) -> tuple[Layers, np.ndarray]:
    image = smooth_picture(image, hole)
    edges, colors, palette = _maps(image, hole)
    return _layers(image, edges, smooth_picture(colors, hole)), palette


def _maps(
    image: np.ndarray, hole: np.ndarray, palette: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    edges = edge_map(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), hole)
    flat = flatten(cv2.convertScaleAbs(image, alpha=255))
    if palette is None:
        palette = fit_palette(flat, hole)
    return edges, color_map(flat, palette) / np.float32(255), palette


def _layers(image: np.ndarray, edges: np.ndarray, colors: np.ndarray) -> Layers:
    planes = (image, edges[..., None].astype(np.float32), colors)
    return Layers(*(torch.from_numpy(plane).permute(2, 0, 1) for plane in planes))
