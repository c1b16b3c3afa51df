"""A photo and its patches as pictures that any browser can show."""

import base64
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from picec.io.picture import Picture
from picec.utils.arrays import to_bytes, to_pil
from picec.web.patches import Patch

LONGEST_VIEW = 6000
"""Browsers limit the size of what they draw. Downloads are at full size."""
EDGE_COLOR = (0, 90, 255)
SAMPLES = 512


class Display:
    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        step = max(1, min(picture.pixels.shape[:2]) // SAMPLES)
        sample = picture.pixels[::step, ::step]
        known = picture.visible(sample)[~np.ma.getmaskarray(sample).any(axis=2)]
        self.transparent = picture.alpha is not None and not picture.cmyk
        self.depth = known.shape[1] - self.transparent
        self.stretch = None if picture.cmyk else _stretch(known[:, : self.depth])

    def _image(self, pixels: np.ndarray) -> Image.Image:
        pixels = self.picture.visible(pixels)
        if pixels.dtype != np.uint8:
            colors, alpha = np.split(pixels, [self.depth], axis=2)
            low, high = self.stretch or (0, _white(pixels.dtype))
            unit = (colors.astype(np.result_type(colors, "f4")).clip(low, high) - low) / (
                high - low
            )
            pixels = np.dstack([to_bytes(np.nan_to_num(part)) for part in (unit, alpha)])
        image = to_pil(pixels, self.picture.cmyk)
        return image.convert("RGBA" if self.transparent else "RGB")

    def _encoded(self, image: Image.Image, kind: str) -> bytes:
        profile = self.picture.metadata.get("icc_profile")
        colored = not self.picture.cmyk and self.depth > 2
        image.save(
            file := BytesIO(),
            kind,
            quality=95,
            subsampling=0,
            compress_level=1,
            icc_profile=profile if colored else None,
        )
        return file.getvalue()

    def view(self) -> tuple[bytes, str]:
        """The original, and its media type."""
        image = self._image(self.picture.pixels)
        image.thumbnail((LONGEST_VIEW, LONGEST_VIEW))
        kind = "png" if self.transparent or image.width * image.height < 2**21 else "jpeg"
        return self._encoded(image, kind), f"image/{kind}"

    def patch(self, patch: Patch) -> dict[str, Any]:
        """Its box, and PNGs in Base64 of its result, maps and shape, clear outside the hole."""
        solid = np.full((*patch.own.shape, 4), 255, np.uint8)
        layers = {
            "result": np.array(self._image(patch.pixels).convert("RGBA")),
            "edges": np.dstack([np.full_like(patch.colors, EDGE_COLOR), patch.edges]),
            "colors": np.dstack([patch.colors, solid[..., 0]]),
            "hole": solid,
        }
        pictures = {}
        for name, rgba in layers.items():
            content = self._encoded(Image.fromarray(rgba * patch.own[..., None]), "png")
            pictures[name] = base64.b64encode(content).decode()
        rows, columns = patch.box
        return {"box": [columns.start, rows.start, *patch.own.shape[::-1]], "pictures": pictures}


def _white(dtype: np.dtype) -> float:
    return float(np.iinfo(dtype).max) if dtype.kind in "ui" else 1.0


def _stretch(values: np.ndarray) -> tuple[float, float] | None:
    """The values to show as black and white, unless the photo suits the usual ones of its type."""
    if values.dtype in ("u1", "?") or not (values := values[np.isfinite(values)]).size:
        return None
    # A hot pixel must not decide.
    low, high = np.quantile(values, (0.001, 0.999), method="nearest").astype(float).tolist()
    white = _white(values.dtype)
    if low >= 0 and high <= white and high - low > white / 4:
        return None
    if low == high:
        low, high = float(values.min()), float(values.max())
    return (low, high) if low < high else None
