"""A photo that is open in the painter: its views for the page, and its repairs."""

import base64
import hashlib
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import PurePath
from typing import Any

import cv2
import numpy as np
from PIL import Image

from picec.errors import InputError
from picec.inference.canvas import Canvas
from picec.inference.inpainter import Inpainter
from picec.inference.regions import Region, bounds, regions
from picec.io.reading import SUFFIXES, Picture
from picec.utils.arrays import to_bytes, to_pil
from picec.web.brush import Drawing

LONGEST_VIEW = 6000
"""Browsers limit the size of what they draw. Downloads are at full size."""
EDGE_COLOR = (0, 90, 255)


@dataclass
class Document:
    name: str
    picture: Picture
    patches: dict[bytes, dict[str, Any]] = field(default_factory=dict)
    """Of the last drawing, so that a new stroke costs only its own region."""

    @property
    def stem(self) -> str:
        return PurePath(self.name).stem

    @property
    def suffix(self) -> str:
        """That of its name, unless the content is of another format."""
        fitting = [
            end
            for end in sorted(SUFFIXES)
            if Image.registered_extensions().get(end) == self.picture.format
        ]
        own = PurePath(self.name).suffix
        return own if own.lower() in fitting else (fitting or [".png"])[-1]

    def _shown(self, pixels: np.ndarray) -> Image.Image:
        """As bytes, on the photo's own scale if its type does not set one."""
        if pixels.dtype not in ("u1", "u2"):
            low, high = np.nanmin(self.picture.pixels), np.nanmax(self.picture.pixels)
            pixels = np.nan_to_num((pixels - low) / (float(high) - float(low) or 1))
        image = to_pil(to_bytes(pixels), self.picture.cmyk)
        return image.convert("RGBA" if image.has_transparency_data else "RGB")

    def _encoded(self, image: Image.Image, kind: str) -> bytes:
        profile = self.picture.metadata.get("icc_profile")
        colored = not self.picture.cmyk and self.picture.pixels.shape[2] > 2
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
        """What any browser can show, and its media type."""
        image = self._shown(self.picture.pixels)
        image.thumbnail((LONGEST_VIEW, LONGEST_VIEW))
        kind = "png" if image.mode == "RGBA" or image.width * image.height < 2**21 else "jpeg"
        return self._encoded(image, kind), f"image/{kind}"

    def repaired(self, drawing: Drawing, inpainter: Inpainter) -> Picture:
        canvas = Canvas(self.picture.pixels, drawing.hole, False, drawing.edges, drawing.colors)
        return replace(self.picture, pixels=inpainter.fill([canvas])[0])

    def preview(self, drawing: Drawing, inpainter: Inpainter) -> list[dict[str, Any]]:
        """For each region, its box and pictures of result and maps, clear outside the hole."""
        if drawing.hole.all():
            raise InputError("the whole photo is brushed over, so there is nothing to go on")
        patches = {}
        for region in regions(drawing.hole):
            crops = drawing.crop(region.window)
            digest = hashlib.sha1(repr(region.window).encode())
            for crop in (np.ascontiguousarray(region.own), *crops):
                digest.update(b"-" if crop is None else crop.data)
            key = digest.digest()
            patches[key] = self.patches.get(key) or self._patch(region, crops, inpainter)
        self.patches = patches
        return list(patches.values())

    def _patch(self, region: Region, drawing: Drawing, inpainter: Inpainter) -> dict[str, Any]:
        canvas = Canvas(
            self.picture.pixels[region.window], drawing.hole, True, drawing.edges, drawing.colors
        )
        box = bounds(region.own)
        pixels, edges, colors = (x[box] for x in inpainter.fill_with_maps(canvas, everywhere=False))
        lines = np.dstack([np.full((*edges.shape, 3), EDGE_COLOR, np.uint8), to_bytes(edges)])
        pictures = {
            "result": np.array(self._shown(pixels).convert("RGBA")),
            "edges": lines,
            "colors": cv2.cvtColor(to_bytes(colors), cv2.COLOR_RGB2RGBA),
            "hole": np.full_like(lines, 255),
        }
        top, left = (
            inner.start + (outer.start or 0)
            for inner, outer in zip(box, region.window, strict=True)
        )
        patch: dict[str, Any] = {"box": [left, top, *edges.shape[::-1]]}
        for name, rgba in pictures.items():
            content = self._encoded(Image.fromarray(rgba * region.own[box][..., None]), "png")
            patch[name] = f"data:image/png;base64,{base64.b64encode(content).decode()}"
        return patch
