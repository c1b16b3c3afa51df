"""PGM and PPM whose largest value is not 255, which Pillow would round to bytes."""

from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL import ImageFile

from picec.io.picture import Picture
from picec.utils.arrays import rescaled


def largest_value(image: ImageFile.ImageFile) -> int:
    layout: Any = image.tile[0].args
    if image.mode in ("1", "F"):
        return 255
    return layout[-1] if isinstance(layout, tuple) else 65535 if image.mode == "I" else 255


def deep_pixels(path: Path, image: ImageFile.ImageFile) -> np.ndarray | None:
    if (top := largest_value(image)) <= 255:
        return None
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise OSError("the data is damaged")
    return rescaled(np.atleast_3d(pixels)[..., ::-1], top, 65535)


def write(picture: Picture, options: dict[str, Any], file: BinaryIO) -> None:
    height, width, channels = picture.pixels.shape
    full = np.iinfo(picture.pixels.dtype).max
    top = options.get("top", full)
    file.write(f"P{5 if channels == 1 else 6}\n{width} {height}\n{top}\n".encode())
    file.write(rescaled(picture.pixels, full, top).astype(">u2" if top > 255 else "u1").tobytes())
