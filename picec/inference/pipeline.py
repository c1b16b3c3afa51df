"""All the steps from a damaged picture to its fill."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from picec.errors import InputError
from picec.inference.lines import continue_lines
from picec.inference.multiscale import Pyramid
from picec.inference.pictures import Damaged, Fill, Network
from picec.inference.regions import depth_of
from picec.inference.repeats import copy_repeats
from picec.inference.steering import defer_to_sketch, edits_only, has_whole_map
from picec.inference.tone import match_tone
from picec.utils.threads import thread_map

THIN = 2
"""The depth of a hole that the network bridges alone."""


@dataclass
class Pipeline:
    network: Network
    textured: bool
    with_maps: bool = False

    def __call__(self, pictures: Sequence[Damaged]) -> list[Fill]:
        pictures = [self._steered(picture) for picture in pictures]
        turned = [picture.map(partial(_turned, seed=picture.seed)) for picture in pictures]
        fills = Pyramid(self.network, self.textured, self.with_maps)(turned)
        if self.network.guided:
            thread_map(_finish, turned, [fill.image for fill in fills])
        return [
            fill.map(partial(_turned, seed=picture.seed, back=True))
            for fill, picture in zip(fills, pictures, strict=True)
        ]

    def _steered(self, picture: Damaged) -> Damaged:
        if not self.network.guided:
            if picture.sketch and picture.sketch.lined.any():
                raise InputError("an ONNX inpainter cannot follow drawn edges")
        elif has_whole_map(picture):
            [predicted] = replace(self, with_maps=True)([picture._replace(sketch=None)])
            return edits_only(picture, predicted)
        return picture


def _finish(picture: Damaged, image: np.ndarray) -> None:
    """What the network is too local to see, from the photo itself."""
    hole, wanted = picture.hole, picture.wanted
    if depth_of(hole).max(where=wanted, initial=0) <= THIN:
        return
    steered = image.copy() if picture.sketch else image
    match_tone(image, hole, wanted)
    if picture.seed % 3 != 2:  # some other fills do without, in case these are what was disliked
        continue_lines(image, hole, wanted)
        copy_repeats(image, hole, wanted)
    image.clip(0, 1, out=image)
    if picture.sketch:
        defer_to_sketch(image, steered, picture.sketch, hole)


def _turned(plane: np.ndarray, seed: int, back: bool = False) -> np.ndarray:
    """One of a picture's eight mirror images and turns. A network fills each in another way."""
    transposed = seed & 4
    plane = plane.swapaxes(0, 1) if transposed and back else plane
    plane = plane[:: -1 if seed & 2 else 1, :: -1 if seed & 1 else 1]
    return np.ascontiguousarray(plane.swapaxes(0, 1) if transposed and not back else plane)
