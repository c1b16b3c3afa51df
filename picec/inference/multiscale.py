"""Holes of any size: deep ones at a smaller scale first, and wide areas in tiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from picec.guides.edges import pieces_holding
from picec.inference import texture
from picec.inference.patch_match import Matches
from picec.inference.regions import bounds, depth_of, grown, shifted
from picec.inference.runner import Damaged, Runner
from picec.inference.steering import halved_strokes, repainted

TILE = 512
CONTEXT = (24, 128)
"""The least and the most that the networks see around a tile. Between, it follows the depth."""
DEEPEST = 40
"""A hole with pixels further than this from known ones is filled at half the size first."""
RIM = 8
"""How much of such a hole's rim is then redone at full size."""


@dataclass
class Pyramid:
    run: Runner
    textured: bool
    with_maps: bool = False
    everywhere: bool = False
    """Whether the maps are wanted far from the holes too."""

    def __call__(self, pictures: Sequence[Damaged]) -> list[np.ndarray]:
        """For each picture (H, W, 3), or (H, W, 7) `with_maps`. Time and memory are linear."""
        return [layers for layers, _ in self._fill([*map(self._edits_only, pictures)])]

    def _edits_only(self, picture: Damaged) -> Damaged:
        """Of a whole colour map, only what the user changed is paint."""
        if picture.strokes is None or not picture.strokes[picture.hole, 5].all():
            return picture
        [layers] = Pyramid(self.run, self.textured, True)([picture._replace(strokes=None)])
        return picture._replace(strokes=repainted(picture.strokes, layers[..., 4:]))

    def _fill(self, pictures: Sequence[Damaged]) -> list[tuple[np.ndarray, Matches | None]]:
        """Pictures of one size share their passes of the networks, at every scale."""
        depths = [depth_of(picture.hole) for picture in pictures]
        deep = [i for i, depth in enumerate(depths) if depth.max() > DEEPEST]
        small = [
            i
            for i, depth in enumerate(depths)
            if depth.size <= (TILE + CONTEXT[1]) ** 2 and i not in deep
        ]
        coarse = dict(
            zip(deep, self._fill([_halved(pictures[i]) for i in deep]) if deep else [], strict=True)
        )
        passed = dict(zip(small, self.run([pictures[i] for i in small]), strict=True))
        results = []
        for index, (picture, depth) in enumerate(zip(pictures, depths, strict=True)):
            if index in coarse:
                results.append(self._refine(picture, depth, *coarse.pop(index)))
                continue
            layers = passed.pop(index) if index in passed else self._by_tiles(picture)
            matches = (
                texture.add_texture(layers[..., :3], picture.hole, depth) if self.textured else None
            )
            results.append((layers[..., : 7 if self.with_maps else 3], matches))
        return results

    def _refine(
        self,
        picture: Damaged,
        depth: np.ndarray,
        coarse: np.ndarray,
        matches: Matches | None,
    ) -> tuple[np.ndarray, Matches | None]:
        """The enlarged fill with one more octave of texture. At the rim, the networks' own."""
        hole = picture.hole
        enlarged = cv2.resize(
            np.ascontiguousarray(coarse), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC
        )
        enlarged = enlarged[: len(hole), : hole.shape[1]]
        if matches:
            matches = matches.doubled()
            octave = np.where(hole[..., None], 0, picture.image - enlarged[..., :3])
            enlarged[..., :3][hole] += texture.borrowed(octave, matches, hole)
        enlarged.clip(0, 1, out=enlarged)
        core = pieces_holding(depth > RIM, np.flatnonzero(depth > DEEPEST))
        image = np.where(core[..., None], enlarged[..., :3], picture.image)
        layers = self._by_tiles(picture._replace(image=image, hole=hole & ~core))
        share = np.clip((depth[hole] - 2) / (RIM - 2), 0, 1)[:, None]
        layers[hole] += share * (enlarged[hole] - layers[hole])
        return layers, matches

    def _by_tiles(self, picture: Damaged) -> np.ndarray:
        hole = picture.hole.copy()
        layers = np.zeros((*hole.shape, 7 if self.with_maps else 3), np.float32)
        image = layers[..., :3]
        np.copyto(image, picture.image, where=~hole[..., None])
        context = int(np.clip(4 * depth_of(hole).max(), *CONTEXT))
        for top, left in product(range(0, hole.shape[0], TILE), range(0, hole.shape[1], TILE)):
            tile = np.s_[top : top + TILE, left : left + TILE]
            if self.everywhere:
                layers[tile][..., 3:] = self._tile(
                    Damaged(image, hole, picture.strokes), tile, context
                )[..., 3:]
            if hole[tile].any():
                tile = shifted(bounds(hole[tile]), top, left)
                layers[tile] = self._tile(Damaged(image, hole, picture.strokes), tile, context)[
                    ..., : layers.shape[2]
                ]
                # Later tiles take this one as known, and so continue it without a seam.
                hole[tile] = False
        return layers

    def _tile(self, picture: Damaged, tile: tuple[slice, slice], context: int) -> np.ndarray:
        window = grown(tile, context)
        [result] = self.run([picture.crop(window)])
        return result[shifted(tile, -window[0].start, -window[1].start)]


def _halved(picture: Damaged) -> Damaged:
    """Averages of known pixels alone, on a grid that starts at the corner."""
    known = ~picture.hole[..., None]
    planes = np.dstack([np.where(known, picture.image, 0), known])
    planes = np.pad(planes, ((0, len(planes) % 2), (0, planes.shape[1] % 2), (0, 0)), "edge")
    small = cv2.resize(planes, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    image = (small[..., :3] / small[..., 3:].clip(min=1e-6)).clip(0, 1)
    strokes = None if picture.strokes is None else halved_strokes(picture.strokes)
    return Damaged(image, small[..., 3] < 0.01, strokes)
