"""The repairs of a photo, as small pieces that are laid over the original."""

import hashlib
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from picec.errors import InputError
from picec.inference.canvas import Canvas
from picec.inference.inpainter import Inpainter
from picec.inference.regions import Region, Window, bounds, shifted
from picec.utils.arrays import to_bytes
from picec.web.steps import Drawing, Step, draw

CACHED_PIXELS = 20_000_000


@dataclass(frozen=True)
class Patch:
    key: str
    """Equal only for patches that look the same."""
    box: Window
    own: np.ndarray
    """Boolean, within the box: where the `pixels` replace what is under them."""
    pixels: np.ndarray
    edges: np.ndarray
    """The predicted map in bytes, as are the `colors`."""
    colors: np.ndarray

    def without(self, erased: np.ndarray) -> "Patch":
        own = self.own & ~erased[self.box]
        if np.array_equal(own, self.own):
            return self
        return replace(self, own=own, key=_digest(self.key, own))


def _digest(*parts: Any) -> str:
    digest = hashlib.sha1()
    for part in parts:
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return digest.hexdigest()


def patched(pixels: np.ndarray, patches: Sequence[Patch]) -> np.ndarray:
    """No-data that they cover is masked no more."""
    result = pixels.copy() if patches else pixels
    for patch in patches:
        result[patch.box][patch.own] = patch.pixels[patch.own]
    return result


class Repairs:
    """The patches for any steps on `pixels`. What it remembers only saves time."""

    def __init__(self, pixels: np.ndarray, inpainter: Inpainter) -> None:
        self.pixels, self.inpainter = pixels, inpainter
        self.after: dict[str, list[Patch]] = {}
        """Each of the last rounds, so that what was kept costs nothing."""
        self.fills: OrderedDict[str, Patch] = OrderedDict()
        """The latest, so that a new stroke costs only its own region, and an undo nothing."""

    def __call__(self, rounds: Sequence[Sequence[Step]]) -> list[Patch]:
        """Each round goes on from the result of those before it."""
        patches: list[Patch] = []
        after, key = {}, ""
        for steps in rounds:
            key = _digest(key, *(field for step in steps for field in step))
            patches = after[key] = self.after.get(key) or self._round(steps, patches)
        self.after = after
        excess = sum(patch.own.size for patch in self.fills.values()) - CACHED_PIXELS
        while excess > 0 and len(self.fills) > len(patches):
            excess -= self.fills.popitem(last=False)[1].own.size
        return patches

    def _round(self, steps: Sequence[Step], kept: list[Patch]) -> list[Patch]:
        drawing = draw(steps, self.pixels.shape)
        if drawing.hole.all():
            raise InputError("the whole photo is marked, so there is nothing left to fill it from")
        if drawing.erased is not None:
            kept = [rest for patch in kept if (rest := patch.without(drawing.erased)).own.any()]
        canvas = Canvas(
            patched(self.pixels, kept),
            drawing.hole,
            edges=drawing.edges,
            colors=drawing.colors,
            seed=0 if drawing.seeds is None else drawing.seeds,
        )
        regions = canvas.regions if canvas.hole.any() else []
        return kept + [self._patch(canvas, drawing, region) for region in regions]

    def _patch(self, canvas: Canvas, drawing: Drawing, region: Region) -> Patch:
        window, own = region
        layers = canvas.pixels, canvas.hole, drawing.edges, drawing.colors, drawing.seeds
        crops = [x[window] if x is not None and x[window].any() else None for x in layers]
        if (key := _digest(window, own, *crops)) not in self.fills:
            inner = bounds(own)
            pixels, edges, colors = (x[inner] for x in self.inpainter.fill_region(canvas, region))
            box = shifted(inner, *(part.start or 0 for part in window))
            arrays = own[inner].copy(), pixels.copy(), to_bytes(edges), to_bytes(colors)
            self.fills[key] = Patch(_digest(box, *arrays), box, *arrays)
        self.fills.move_to_end(key)
        return self.fills[key]
