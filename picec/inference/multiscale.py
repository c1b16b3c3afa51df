"""Holes of any size: deep ones at a smaller scale first, and wide areas in tiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from picec.guides.edges import pieces_holding
from picec.inference import texture
from picec.inference.patch_match import Matches, has_few_sources
from picec.inference.pictures import Damaged, Fill, Network
from picec.inference.regions import depth_of, grown, tiles
from picec.inference.steering import halved_sketch
from picec.utils.threads import thread_map

LEAST_CONTEXT = 24
"""What a network sees around a tile. It grows with the hole's depth."""
RIM = 8
"""How much of a deep hole's rim is redone at each size."""


class _Level(NamedTuple):
    fill: Fill
    matches: Matches | None


@dataclass
class Pyramid:
    """A hole that is deeper than the network's reach is filled at half the size first."""

    network: Network
    textured: bool
    with_maps: bool = False

    def __call__(self, pictures: Sequence[Damaged]) -> list[Fill]:
        """Time and memory are linear in the area."""
        return [level.fill for level in self._fill(pictures, enlarging=False)]

    def _fill(self, pictures: Sequence[Damaged], enlarging: bool) -> list[_Level]:
        """Pictures of one size share their passes of the network, at every scale."""
        if not pictures:
            return []
        depths = [depth_of(picture.hole) * picture.wanted for picture in pictures]
        deep = [i for i, depth in enumerate(depths) if depth.max() > self.network.reach]
        shallow = sorted(set(range(len(pictures))) - set(deep))
        coarse = self._fill([_halved(pictures[i]) for i in deep], enlarging=True)

        levels = [_Level(fill, None) for fill in self._passes([pictures[i] for i in shallow])]
        levels += self._refined([pictures[i] for i in deep], [depths[i] for i in deep], coarse)
        levels = [levels[i] for i in np.argsort(shallow + deep)]
        # Other inpainters make their own texture, and need ours only to be enlarged.
        if not self.textured or not (self.network.guided or enlarging):
            return levels
        return thread_map(partial(self._textured, enlarging), pictures, depths, levels)

    def _textured(
        self, enlarging: bool, picture: Damaged, depth: np.ndarray, level: _Level
    ) -> _Level:
        """Patches are matched at one size: the smallest at which the picture has enough of them."""
        if level.matches or (enlarging and has_few_sources(picture.hole)):
            return level
        matches = texture.look_alikes(level.fill.image, picture, depth)
        if matches and self.network.guided:
            bold = bool(picture.seed or depth.max() > self.network.reach)
            texture.add_texture(level.fill.image, matches, depth, bold)
        return _Level(level.fill, matches)

    def _refined(
        self, pictures: Sequence[Damaged], depths: Sequence[np.ndarray], coarse: Sequence[_Level]
    ) -> list[_Level]:
        """The enlarged fills, with the network's own at their rims."""
        levels, rims = thread_map(_enlarged, pictures, coarse), []
        for picture, depth, (enlarged, _) in zip(pictures, depths, levels, strict=True):
            core = pieces_holding(depth > RIM, np.flatnonzero(depth > self.network.reach))
            image = np.where(core[..., None], enlarged.image, picture.image)
            rim, own = picture.hole & ~core, picture.wanted & ~core
            rims.append(picture._replace(image=image, hole=rim, own=own))
        fills = [*map(self._by_tiles, rims)]
        for fill, depth, (enlarged, _) in zip(fills, depths, levels, strict=True):
            inner = depth > 2
            share = np.interp(depth[inner], (2, RIM), (0, 1)).astype(np.float32)
            for near, far in zip(fill.planes, enlarged.planes, strict=True):
                near[inner] += (share * (far[inner] - near[inner]).T).T
        return [_Level(fill, level.matches) for fill, level in zip(fills, levels, strict=True)]

    def _passes(self, pictures: Sequence[Damaged]) -> list[Fill]:
        fits = [self.network.takes(picture.hole.shape) for picture in pictures]
        whole = iter(self._pass([p for p, fit in zip(pictures, fits, strict=True) if fit]))
        return [
            next(whole) if fit else self._by_tiles(picture)
            for picture, fit in zip(pictures, fits, strict=True)
        ]

    def _pass(self, pictures: Sequence[Damaged]) -> list[Fill]:
        return [fill if self.with_maps else Fill(fill.image) for fill in self.network(pictures)]

    def _by_tiles(self, picture: Damaged) -> Fill:
        hole, wanted = picture.hole.copy(), picture.wanted
        fill = Fill(np.where(hole[..., None], np.float32(0), picture.image))
        if self.with_maps:
            fill = Fill(fill.image, np.zeros(hole.shape, np.float32), np.zeros_like(fill.image))
        so_far = Damaged(fill.image, hole, picture.sketch)
        depth = int(depth_of(hole).max(where=wanted, initial=0))
        context = min(max(4 * depth, LEAST_CONTEXT), self.network.side // 4)
        for tile in tiles(wanted, self.network.side - 2 * context):
            window = grown(tile, context)
            [result] = self._pass([so_far.crop(window)])
            for plane, new in zip(fill.planes, result.planes, strict=True):
                plane[window][hole[window]] = new[hole[window]]
            # Later tiles take this one as known, and so continue it without a seam.
            hole[tile] = False
        return fill


def _enlarged(picture: Damaged, coarse: _Level) -> _Level:
    """At twice the size, with one more octave of texture."""
    height, width = picture.hole.shape
    fill = coarse.fill.map(
        lambda x: cv2.resize(x, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)[:height, :width]
    )
    if matches := coarse.matches and coarse.matches.doubled():
        octave = picture.image - fill.image
        octave[picture.hole] = 0
        fill.image[picture.wanted] += texture.borrowed(octave, matches, picture.wanted)
    return _Level(fill.map(lambda plane: plane.clip(0, 1, out=plane)), matches)


def _halved(picture: Damaged) -> Damaged:
    """Averages of known pixels alone, on a grid that starts at the corner."""

    def means(plane: np.ndarray) -> np.ndarray:
        even = cv2.copyMakeBorder(
            plane, 0, len(plane) % 2, 0, plane.shape[1] % 2, cv2.BORDER_REPLICATE
        )
        return cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)

    known = means((~picture.hole).astype(np.float32))
    image = means(np.where(picture.hole[..., None], np.float32(0), picture.image))
    image = (image / known.clip(min=1e-6)[..., None]).clip(0, 1)
    hole, sketch = known == 0, picture.sketch and halved_sketch(picture.sketch)
    own = hole & (means(picture.wanted.astype(np.float32)) > 0)
    return Damaged(image, hole, sketch, own, picture.seed)
