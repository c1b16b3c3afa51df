"""From colours back to the indices of a picture's palette."""

import cv2
import numpy as np
from PIL import Image

from picec.io.picture import Picture
from picec.utils.arrays import to_pil


def looked_up(indices: np.ndarray, palette: np.ndarray) -> np.ndarray:
    """RGB for `indices` (H, W, 1)."""
    return palette[:, :3].take(indices[..., 0], axis=0, mode="clip")


def indexed(picture: Picture, palette: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indices (H, W), and which entries to blank because only removed pixels had them.

    A pixel that has not changed keeps its index, and the others get the nearest entry.
    """
    rgba = np.array(to_pil(picture.visible()).convert("RGBA"))
    indices, changed = np.zeros(rgba.shape[:2], np.uint8), np.ones(rgba.shape[:2], bool)
    gone = np.zeros(len(palette), bool)
    if picture.stored is not None:
        indices = picture.stored[..., 0].clip(max=len(palette) - 1)
        before = palette[indices]
        changed = (rgba[..., :3] != before[..., :3]).any(axis=2)
        if picture.alpha is not None:
            changed |= rgba[..., 3] != before[..., 3]
        if picture.raster:
            changed |= indices == picture.raster.nodata
        if not changed.all():
            gone[indices[changed]] = True
            gone[indices[~changed]] = False
    if changed.any():
        codes, which = np.unique(rgba[changed].view(np.uint32)[:, 0], return_inverse=True)
        colors, left = codes[:, None].view(np.uint8), np.flatnonzero(~gone)
        # Pillow's own mapping is not exact.
        matches = cv2.BFMatcher().match(colors.astype("f4"), palette[left].astype("f4"))
        indices[changed] = left[[match.trainIdx for match in matches]][which]
    return indices, gone


def palette_image(picture: Picture, palette: np.ndarray) -> Image.Image:
    indices, gone = indexed(picture, palette)
    image = Image.fromarray(indices)
    image.putpalette((palette[:, :3] * ~gone[:, None]).tobytes())
    if len(clear := np.flatnonzero(palette[:, 3] < 255)):
        single = len(clear) == 1 and not palette[clear[0], 3]  # all that a GIF takes
        image.info["transparency"] = int(clear[0]) if single else palette[:, 3].tobytes()
    return image
