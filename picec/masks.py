"""Random holes for training. Lengths are fractions of the picture's side; True is missing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from picec.errors import InputError, at_least
from picec.io.reading import find_images, read_mask


class MaskSource(Protocol):
    def __call__(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """A boolean (size, size) mask that depends on `rng` alone."""


def resize_hole(hole: np.ndarray, size: int) -> np.ndarray:
    return cv2.resize(hole.astype(np.float32), (size, size), interpolation=cv2.INTER_AREA) >= 0.5


def _check_ranges(**ranges: Sequence[float]) -> None:
    for name, ends in ranges.items():
        if len(ends) != 2 or not 0 <= ends[0] <= ends[1] <= 1:
            raise InputError(f"masks: {name} must be [low, high] between 0 and 1, not {ends}")


@dataclass(frozen=True)
class Squares:
    """Up to `count` squares at random places; `overhang` of a side may leave the picture."""

    side: Sequence[float] = (0.5, 0.5)
    count: int = 1
    overhang: float = 0.0

    def __post_init__(self) -> None:
        _check_ranges(side=self.side)
        if self.count < 1 or not 0 <= self.overhang < 1:
            raise InputError("masks: count must be at least 1, and overhang from 0 to below 1")

    def __call__(self, size: int, rng: np.random.Generator) -> np.ndarray:
        hole = np.zeros((size, size), bool)
        for _ in range(rng.integers(1, self.count + 1)):
            side = max(1, round(size * rng.uniform(self.side[0], self.side[1])))
            spill = int(side * self.overhang)
            top, left = rng.integers(-spill, size - side + spill + 1, 2)
            hole[max(top, 0) : top + side, max(left, 0) : left + side] = True
        return hole


@dataclass(frozen=True)
class Strokes:
    """Free-form brush strokes, added until they hide a share drawn from `coverage`."""

    width: Sequence[float] = (0.02, 0.15)
    coverage: Sequence[float] = (0.1, 0.4)

    def __post_init__(self) -> None:
        _check_ranges(width=self.width, coverage=self.coverage)

    def __call__(self, size: int, rng: np.random.Generator) -> np.ndarray:
        canvas = np.zeros((size, size), np.uint8)
        wanted = rng.uniform(self.coverage[0], self.coverage[1]) * canvas.size
        thinnest, widest = self.width[0], rng.uniform(self.width[0], self.width[1])
        while np.count_nonzero(canvas) < wanted:
            joints = rng.integers(2, 8)
            heading = rng.uniform(0, 2 * np.pi) + rng.normal(0, 0.7, joints).cumsum()
            moves = rng.uniform(0, 0.2, joints) * np.exp(1j * heading)
            moves[0] = complex(rng.random(), rng.random())
            path = (moves.cumsum() * size).view(np.float64).reshape(-1, 2)
            width = max(1, round(size * rng.uniform(thinnest, widest)))
            cv2.polylines(canvas, [path.astype(np.int32)], False, 1, width)
        return canvas > 0


@dataclass(frozen=True)
class Objects:
    """Up to `count` outlines like those drawn around a person or a thing, of `extent` across."""

    extent: Sequence[float] = (0.15, 0.7)
    count: int = 3

    def __post_init__(self) -> None:
        _check_ranges(extent=self.extent)
        at_least("masks", self, count=1)

    def __call__(self, size: int, rng: np.random.Generator) -> np.ndarray:
        canvas = np.zeros((size, size), np.uint8)
        angles, orders = np.linspace(0, 2 * np.pi, 96), np.arange(1, 8)[:, None]
        for _ in range(rng.integers(1, self.count + 1)):
            # A circle whose radius wavers, made narrower. Most things stand about upright.
            waves = np.cos(orders * angles + rng.uniform(0, 2 * np.pi, orders.shape))
            radius = np.exp((rng.normal(0, 0.25, orders.shape) / orders * waves).sum(axis=0))
            outline = radius * (rng.uniform(0.3, 1) * np.cos(angles) + 1j * np.sin(angles))
            outline *= rng.uniform(self.extent[0], self.extent[1]) / np.ptp(outline.imag)
            outline = outline * np.exp(1j * rng.normal(0, 0.6)) + complex(*rng.random(2))
            corners = (outline * size).view(np.float64).reshape(-1, 2)
            cv2.fillPoly(canvas, [corners.astype(np.int32)], 1)
        return canvas > 0


@dataclass(frozen=True)
class Speckle:
    """Single pixels, each missing with one probability drawn from `coverage`."""

    coverage: Sequence[float] = (0.2, 0.9)

    def __post_init__(self) -> None:
        _check_ranges(coverage=self.coverage)

    def __call__(self, size: int, rng: np.random.Generator) -> np.ndarray:
        return rng.random((size, size)) < rng.uniform(self.coverage[0], self.coverage[1])


class MaskFolder:
    """Mask files under the four rotations and the flip (section 4.2).

    White is missing; `invert` reads sets that draw the hole in black, such as QD-IMD.
    """

    def __init__(self, root: str, invert: bool = False) -> None:
        if not root:
            raise InputError("masks.root is empty; name a folder")
        self.files = find_images(Path(root).expanduser())
        self.invert = invert

    def __call__(self, size: int, rng: np.random.Generator) -> np.ndarray:
        hole = read_mask(self.files[rng.integers(len(self.files))]) != self.invert
        hole = np.rot90(resize_hole(hole, size), int(rng.integers(4)))
        return np.ascontiguousarray(hole[:, ::-1] if rng.integers(2) else hole)


@dataclass(frozen=True)
class Mixture:
    """One of several `kinds`, chosen in proportion to its entry in `weights`."""

    kinds: Mapping[str, MaskSource]
    weights: Mapping[str, float]

    def __post_init__(self) -> None:
        odds = self.weights.values()
        if self.weights.keys() != self.kinds.keys() or min(odds) < 0 or not any(odds):
            raise InputError(f"masks: weights must give a share to each of {list(self.kinds)}")

    def __call__(self, size: int, rng: np.random.Generator) -> np.ndarray:
        odds = np.array(list(self.weights.values()))
        return self.kinds[rng.choice(list(self.weights), p=odds / odds.sum())](size, rng)
