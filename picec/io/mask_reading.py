"""Masks as people make them, read as boolean holes."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import cv2
import numpy as np
from PIL import Image

from picec.errors import InputError
from picec.io.class_codes import class_codes
from picec.io.picture import Picture
from picec.io.strokes import background, painted
from picec.utils.arrays import as_array, pil_pixels, to_bytes, to_pil, to_unit

IN_PYTHON = "pass np.isin(mask, [...]) with those that mark what is missing"
IN_A_COMMAND = "choose among them with --mask-values, such as --mask-values {}"
LOSSY = ("JPEG", "MPO", "HEIF", "AVIF")
NAMED_CODES = 16

Ends = tuple[float, float]


def as_hole(mask: Any) -> np.ndarray:
    """A boolean array, True where `mask`, an array or a PIL image, marks something as missing.

    The upper half of a mask's own range is the hole, which reads {0, 1}, {0, 255}, {1, 255},
    anti-aliased and JPEG masks alike. Class codes are refused, since any of them may be meant.
    """
    if isinstance(mask, Image.Image):
        pixels = pil_pixels(mask.convert("RGB") if mask.mode == "CMYK" else mask)
        indices = np.array(mask) if mask.mode == "P" else None
        return picture_hole(pixels, indices, lossy=mask.format in LOSSY, advice=IN_PYTHON)
    return _upper_half(as_array(mask), IN_PYTHON)


def file_hole(
    values: np.ndarray,
    chosen: Sequence[float] | None = None,
    invert: bool = False,
    no_data: float | None = None,
    ends: Ends | None = None,
) -> np.ndarray:
    """`as_hole` for a command, whose user may have `chosen` among the values.

    For a block of a larger mask, `ends` are the least and the greatest value of the whole.
    """
    if chosen is not None:
        codes = np.array(chosen, values.dtype if values.dtype.kind == "f" else float)
        return (np.isin(values, codes) | np.isnan(values) & np.isnan(codes).any()) != invert
    # Shapes burnt into a raster of no-data, or gaps in a raster of ones?
    if no_data is not None:
        low, high = ends or (values.min(), values.max())
        if 0 < low < high == no_data:
            raise ambiguous(np.union1d(values, [low, high]), IN_A_COMMAND)
    if values.dtype.kind == "f" and 0 < np.count_nonzero(blank := np.isnan(values)) < blank.size:
        low, high = ends or (np.nanmin(values), np.nanmax(values))
        if low == high != 0:
            raise ambiguous(np.array([low, np.nan]), IN_A_COMMAND)
    return _upper_half(values, IN_A_COMMAND, ends) != invert


def stored_hole(picture: Picture, chosen: Sequence[float] | None, invert: bool) -> np.ndarray:
    """The hole in an image file. Class codes are its own samples, whatever colours they have."""
    pixels = picture.visible()
    samples = pixels if picture.stored is None else picture.stored
    if picture.bilevel and (chosen is not None or picture.options.get("booleans")):
        # An array of booleans is saved with True as black.
        return file_hole(samples[..., 0] > 0, chosen, invert)
    if chosen is not None or (picture.raster and samples.shape[2] <= 2):
        if samples.shape[2] > 2 and (samples[..., :3] != samples[..., :1]).any():
            raise InputError("--mask-values needs a mask of one band, and this one has colours")
        no_data = picture.raster.nodata if picture.raster else None
        return file_hole(samples[..., 0], chosen, invert, no_data)
    if picture.cmyk:
        pixels = np.array(to_pil(to_bytes(pixels), cmyk=True).convert("RGB"))
    indices = None if picture.palette is None else samples
    return picture_hole(pixels, indices, invert, picture.format in LOSSY)


def picture_hole(
    pixels: np.ndarray,
    indices: np.ndarray | None = None,
    invert: bool = False,
    lossy: bool = False,
    advice: str = IN_A_COMMAND,
) -> np.ndarray:
    """The hole in a picture (H, W, C), whose palette `indices` may be class codes.

    Strokes on a clear layer are the hole, and so are coloured ones on black or white. `invert`
    says that white is known, so it changes nothing for strokes on white.
    """
    if pixels.shape[2] in (2, 4):
        pixels, alpha = pixels[..., :-1], pixels[..., -1]
        if to_unit(alpha.min()) < 0.5:
            return _on_a_layer(pixels, alpha) != invert
    brightness = _brightest(pixels)
    if colored := _is_colored(pixels, brightness):
        colors = _stretched(pixels)
        if (paper := background(colors)) is not None:
            strength = _brightest(255 - colors if paper else colors)
            hole = painted(strength, 1 / 4 if lossy else 1 / 8)
            _refuse_photos(strength, paint=True)
            return hole != (invert and not paper)
        brightness = cv2.cvtColor(colors, cv2.COLOR_RGB2GRAY)
    try:
        hole = _upper_half(brightness, None if lossy else advice)
    except InputError:
        if not colored:
            raise
        if indices is not None:
            raise ambiguous(np.unique(indices), advice) from None
        raise InputError(
            "the mask has several colours; paint the hole on black, on white or on a clear layer"
        ) from None
    _refuse_photos(brightness)
    return hole != invert


def dilated(hole: np.ndarray, pixels: int) -> np.ndarray:
    """With all that lies within `pixels` of it, diagonal neighbours included."""
    if not pixels or not hole.any():
        return hole
    away = cv2.distanceTransform((~hole).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return away < pixels + 0.5


def _upper_half(values: np.ndarray, advice: str | None, ends: Ends | None = None) -> np.ndarray:
    """With `advice`, class codes are refused."""
    blank, values = np.ma.getmaskarray(values), np.ma.getdata(values)
    if values.dtype == bool:
        return values | blank
    if values.dtype.kind == "f":
        blank = blank | ~np.isfinite(values)
    if blank.all():
        return blank.copy()
    if blank.any():
        values = np.where(blank, values[~blank].min(), values)
    low, high = ends or (float(values.min()), float(values.max()))
    if advice and (codes := class_codes(values, low, high)) is not None:
        raise ambiguous(codes, advice)
    return blank | (values != 0 if low == high else values >= (low + high) / 2)


def ambiguous(codes: np.ndarray, advice: str) -> InputError:
    names = [f"{code:.10g}" for code in codes[:NAMED_CODES]]
    more = f" and {len(codes) - len(names)} more" if len(codes) > len(names) else ""
    example = ",".join(names[1:3] if len(names) > 2 else names[:1])
    return InputError(
        f"the mask holds the values {', '.join(names)}{more}, which look like classes; "
        + advice.format(example)
    )


def _on_a_layer(pixels: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    hole, brightness = painted(_stretched(alpha), 1 / 64), _brightest(pixels)
    _refuse_photos(brightness * hole, paint=True)
    white = float(brightness.max(where=hole, initial=0))
    if np.count_nonzero(hole & (brightness < white / 8)) > hole.size / 3:
        return hole & (brightness >= white / 2)  # a black and white mask with a clear margin
    return hole


def _brightest(pixels: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(reduce(np.maximum, np.moveaxis(pixels, -1, 0)))


def _is_colored(pixels: np.ndarray, brightness: np.ndarray) -> bool:
    if pixels.shape[2] == 1:
        return False
    darkest = reduce(np.minimum, np.moveaxis(pixels, -1, 0))
    return bool((brightness - darkest).max() > brightness.max() / 8)


def _stretched(pixels: np.ndarray) -> np.ndarray:
    """Bytes that reach 255, since a deep mask need not use its range."""
    if pixels.dtype != np.uint8 or pixels.max() < 255:
        return to_bytes(pixels / np.float32(pixels.max() or 1))
    return np.ascontiguousarray(pixels)


def _refuse_photos(brightness: np.ndarray, paint: bool = False) -> None:
    """Thresholding a photo that was given in a mask's place would pass for a result."""
    low, high = float(brightness.min()), float(brightness.max())
    margin = (high - low) / 8
    grey = (brightness > low + margin) & (brightness < high - margin)
    if np.count_nonzero(grey) <= brightness.size / 3:
        return
    if paint:  # paint of a middle shade is even, and a photo is not
        grey[:, 1:] &= brightness[:, 1:] != brightness[:, :-1]
    if not paint or np.count_nonzero(grey) > brightness.size / 8:
        raise InputError("the mask is mostly mid-tones, not black and white; is it a photo?")
