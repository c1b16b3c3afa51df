"""What pixel values mean, whatever their type."""

from typing import Any

import numpy as np
from PIL import Image

from picec.errors import InputError


def as_array(data: Any) -> np.ndarray:
    """A NumPy view of an array, a nested list or a torch tensor; `numpy.ma` keeps its mask."""
    if hasattr(data, "detach"):
        data = data.detach().cpu()
        # NumPy has no bfloat16.
        data = (data.float() if data.is_floating_point() and data.itemsize < 4 else data).numpy()
    array = np.asanyarray(data)
    if array.dtype.kind not in "buif":
        raise InputError(f"expected real numbers, not values of type {array.dtype}")
    return array


def pil_pixels(image: Image.Image) -> np.ndarray:
    """(H, W, C) values. Palettes are looked up, and a transparent colour becomes alpha."""
    if image.mode.startswith(("I", "F")):
        pixels = np.atleast_3d(np.array(image))
        pixels = pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
        if "transparency" not in image.info:
            return pixels
        return np.dstack([pixels, (pixels != image.info["transparency"]) * np.uint16(65535)])
    grey = image.mode in ("1", "L", "LA", "La")
    mode = ("L" if grey else "RGB") + ("A" if image.has_transparency_data else "")
    return np.atleast_3d(np.array(image if image.mode in (mode, "CMYK") else image.convert(mode)))


def to_pil(pixels: np.ndarray, cmyk: bool = False) -> Image.Image:
    """The inverse of `pil_pixels`."""
    if cmyk:
        return Image.frombytes("CMYK", pixels.shape[1::-1], pixels.tobytes())
    return Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels)


def to_unit(pixels: np.ndarray) -> np.ndarray:
    """float32, with an integer type's largest value at 1."""
    peak = np.iinfo(pixels.dtype).max if pixels.dtype.kind in "ui" else 1
    return pixels.astype(np.float32) / np.float32(peak)


def cast(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """`values` as `dtype`: rounded where that is discrete, and clipped to what it can hold."""
    if dtype.kind == "b":
        return values >= 0.5
    if dtype.kind == "f":
        return np.clip(values, np.finfo(dtype).min, np.finfo(dtype).max).astype(dtype)
    # The largest 64-bit integer rounds up as a float, past what the type holds.
    low, high = np.iinfo(dtype).min, np.nextafter(np.iinfo(dtype).max + 1.0, 0)
    return np.rint(values, dtype=np.float64).clip(low, high).astype(dtype)


def beside(nodata: float, dtype: np.dtype) -> float:
    """The nearest value that GDAL does not take for `nodata`. It allows floats a few last bits."""
    if dtype.kind == "f":
        return nodata * (1 - 1e-5) or float(np.finfo(np.float32).tiny)
    return nodata - 1 if nodata > 0 else nodata + 1


def rescaled(values: np.ndarray, top: int, new_top: int) -> np.ndarray:
    """Whole numbers from 0 to `top`, as words from 0 to `new_top`."""
    if top == new_top:
        return values
    return ((values.clip(max=top) * np.uint32(new_top) + top // 2) // top).astype(np.uint16)


def to_bytes(pixels: np.ndarray) -> np.ndarray:
    """uint8, from floats in [0, 1] or from the whole range of an integer type."""
    if pixels.dtype == np.uint8:
        return pixels
    return cast(to_unit(pixels) * 255, np.dtype(np.uint8))


def size_text(shape: tuple[int, ...]) -> str:
    """A picture's size as people write it: width first."""
    return f"{shape[1]}x{shape[0]} px"
