"""Edges and colours that a user draws into a hole, to stand in for the predicted maps.

Strokes are bytes (H, W, 6): an edge map and its opacity, then a colour map and its opacity.
"""

from typing import Any

import cv2
import numpy as np
from PIL import Image

from picec.errors import InputError
from picec.utils.arrays import as_array, pil_pixels, size_text, to_bytes

DRAWN = 250
"""Saved edge maps stay below this value, so anything above it was drawn, and gets thinned."""
REACH = 4
"""Predicted edges this near a drawn one give way to it."""
PAINTED = 24
"""A smaller change of a byte is compression or rounding."""
BLANK = (0, 255)


def drawing(source: Any, what: str, shape: tuple[int, ...]) -> np.ndarray | None:
    """A user's picture or array of edges or colours, as (H, W, C) of the photo's `shape`."""
    if source is None:
        return None
    values = (
        pil_pixels(source) if isinstance(source, Image.Image) else np.atleast_3d(as_array(source))
    )
    if values.shape[:2] != shape[:2]:
        raise InputError(
            f"the {what} are {size_text(values.shape)} but the image is {size_text(shape)}"
        )
    if values.ndim != 3 or values.shape[2] > 4:
        raise InputError(f"the {what} must be one picture, not of the shape {values.shape}")
    return values


def strokes(
    pixels: np.ndarray, hole: np.ndarray, edges: np.ndarray | None, colors: np.ndarray | None
) -> np.ndarray | None:
    """From drawings on the photo with the `pixels` (H, W, C). Either may be None."""
    if edges is None and colors is None:
        return None
    layers = np.zeros((*hole.shape, 6), np.uint8)
    if edges is not None:
        layers[..., :2] = _edge_layer(*_painted(edges, pixels, hole))
    if colors is not None:
        rgb, painted = _painted(colors, pixels, hole, BLANK)
        layers[..., 2:] = np.dstack([rgb, np.uint8(255) * (hole if painted is None else painted)])
    return layers * hole[..., None]


def is_whole_map(colors: np.ndarray | None, pixels: np.ndarray, hole: np.ndarray) -> bool:
    if colors is None or not hole.any():
        return False
    return _painted(colors, pixels, hole, BLANK)[1] is None


def repainted(layers: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The strokes without the paint that agrees with the `predicted` colour map."""
    changed = layers.copy()
    changed[..., 5] *= _differences(layers[..., 2:5], to_bytes(predicted)) > PAINTED
    return changed


def _painted(
    values: np.ndarray, pixels: np.ndarray, hole: np.ndarray, shades: tuple[int, ...] = ()
) -> tuple[np.ndarray, np.ndarray | None]:
    """RGB bytes, and where they were painted: on a clear layer, the photo or one of the `shades`.

    That is None for a whole map.
    """
    values = to_bytes(values)
    rgb = _rgb(values)
    if values.shape[2] in (2, 4) and values[..., -1].min() < 128:
        return rgb, values[..., -1] >= max(values[..., -1].max() // 2, 1)
    photo = _rgb(to_bytes(np.nan_to_num(pixels)))
    for paper in (photo, *(np.full_like(photo, shade) for shade in shades)):
        differences = _differences(rgb, paper)
        # Exactly, or a colour map would pass for a smooth photo.
        if np.mean(differences[~hole] > 6) < 0.05:
            return rgb, differences > PAINTED
    return rgb, None


def _differences(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return cv2.absdiff(one, other).max(axis=2)


def _rgb(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values[..., [0, 1, 2] if values.shape[2] > 2 else [0, 0, 0]])


def _edge_layer(rgb: np.ndarray, painted: np.ndarray | None) -> np.ndarray:
    from skimage.morphology import skeletonize

    if painted is not None:
        line = skeletonize(painted).view(np.uint8) * np.uint8(255)
        return np.dstack([line, cv2.dilate(line, np.ones((2 * REACH + 1,) * 2, np.uint8))])
    light = rgb.max(axis=2) if rgb.mean() < 128 else 255 - rgb.min(axis=2)
    drawn = light > DRAWN
    soft = cv2.dilate(drawn.view(np.uint8), np.ones((3, 3), np.uint8)) == 0  # not a stroke's fringe
    return np.dstack(
        [np.where(skeletonize(drawn), np.uint8(255), light * soft), np.full_like(light, 255)]
    )


def halved_strokes(layers: np.ndarray) -> np.ndarray:
    """Each 2 x 2 pixels as the most opaque of them, so that a thin line stays a line."""
    padded = np.pad(layers, ((0, len(layers) % 2), (0, layers.shape[1] % 2), (0, 0)))
    small = padded[::2, ::2].copy()
    for other in (padded[1::2, ::2], padded[::2, 1::2], padded[1::2, 1::2]):
        np.maximum(small[..., :2], other[..., :2], out=small[..., :2])
        np.copyto(small[..., 2:], other[..., 2:], where=other[..., 5:] > small[..., 5:])
    return small


def map_pictures(edges: np.ndarray, colors: np.ndarray) -> dict[str, np.ndarray]:
    """The maps of `Inpainter.with_maps` as bytes, ready to be edited and given back."""
    return {"edges": to_bytes(edges[..., None]).clip(max=DRAWN), "colors": to_bytes(colors)}
