"""Masks as people make them, read as boolean holes."""

from functools import reduce
from typing import Any

import cv2
import numpy as np
from PIL import Image

from picec.errors import InputError
from picec.utils.arrays import as_array, pil_pixels, to_unit


def as_hole(mask: Any) -> np.ndarray:
    """A boolean array, True where `mask` marks something as missing.

    The upper half of a mask's own range is the hole, which reads {0, 1}, {0, 255}, {1, 255},
    anti-aliased and JPEG masks alike. In a picture, any bright colour counts as white, and
    strokes of one shade on a transparent layer are the hole whatever that shade is.
    """
    if isinstance(mask, Image.Image):
        return _painted(mask)
    values = as_array(mask)
    if values.dtype.kind == "f" or np.ma.is_masked(values):
        values = np.ma.masked_invalid(values)
    if np.ma.getmaskarray(values).all():
        return np.ones(values.shape, bool)
    low, high = float(values.min()), float(values.max())
    return np.ma.filled(values != 0 if low == high else values >= (low + high) / 2, True)


def dilated(hole: np.ndarray, pixels: int) -> np.ndarray:
    """With all that lies within `pixels` of it, diagonal neighbours included."""
    if not pixels or not hole.any():
        return hole
    away = cv2.distanceTransform((~hole).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return away < pixels + 0.5


def _painted(image: Image.Image) -> np.ndarray:
    planes = [
        *np.moveaxis(pil_pixels(image.convert("RGB") if image.mode == "CMYK" else image), -1, 0)
    ]
    alpha = planes.pop() if len(planes) in (2, 4) else None
    brightness = reduce(np.maximum, planes)
    if alpha is None or to_unit(alpha.min()) >= 0.5:
        _refuse_photos(brightness)
        return as_hole(brightness)
    painted = as_hole(alpha)
    _refuse_photos(brightness * painted)
    bright = painted & (to_unit(brightness) >= 0.5)
    return bright if bright.any() else painted


def _refuse_photos(brightness: np.ndarray) -> None:
    """Thresholding a photo that was given in a mask's place would pass for a result."""
    low, high = float(brightness.min()), float(brightness.max())
    margin = (high - low) / 8
    if (
        np.count_nonzero((brightness > low + margin) & (brightness < high - margin))
        > brightness.size / 3
    ):
        raise InputError("the mask is mostly mid-tones, not black and white; is it a photo?")
