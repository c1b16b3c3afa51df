"""What the generators see of a damaged photo, and what they should make of it."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from picec.colors import color_map, fit_palette, flatten
from picec.edges import edge_map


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
    """The generators' inputs for a float32 RGB `image` (H, W, 3): zero in the boolean `hole`.

    Nothing under the hole is read, so training and use see the same thing.
    """
    return _hide(_layers(image, hole)[0], hole)


def example(image: np.ndarray, hole: np.ndarray, *, leaking: bool = False) -> Example:
    """Inputs and targets for an intact `image`.

    `leaking` is the paper's protocol: the input maps are cut from the intact image's, so they
    carry traces of what the hole hides.
    """
    if leaking:
        intact, _ = _layers(image, np.zeros_like(hole))
        known = _hide(intact, hole)
    else:
        seen, palette = _layers(image, hole)
        # One palette for input and target, or the composite of equation 15 has a seam.
        intact, _ = _layers(image, np.zeros_like(hole), palette)
        known = _hide(seen, hole)
    mask = torch.tensor(hole)[None]
    truth = Layers(*(torch.where(mask, a, b) for a, b in zip(intact, known, strict=True)))
    return Example(known, truth, mask)


def _layers(
    image: np.ndarray, hole: np.ndarray, palette: np.ndarray | None = None
) -> tuple[Layers, np.ndarray]:
    edges = edge_map(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), hole)
    flat = flatten(cv2.convertScaleAbs(image, alpha=255), hole)
    if palette is None:
        palette = fit_palette(flat, hole)
    colors = color_map(flat, palette) / np.float32(255)
    planes = (image, edges[..., None].astype(np.float32), colors)
    return Layers(*(torch.from_numpy(plane).permute(2, 0, 1) for plane in planes)), palette


def _hide(layers: Layers, hole: np.ndarray) -> Layers:
    mask = torch.tensor(hole)
    return Layers(*(layer.masked_fill(mask, 0) for layer in layers))
