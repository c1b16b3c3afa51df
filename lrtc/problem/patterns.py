"""Patterns of missing entries for demonstrations and benchmarks, for height x width x bands.

A 2-D pattern is the same in every band.
"""

import cv2
import numpy as np

from picec.masks import MaskSource, Squares, Strokes


def video_holes(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """One 20 px square through all frames, and three of 32 px placed anew in each."""
    height, width, frames = shape
    missing = np.zeros(shape, bool)
    squares = [(20, slice(None))] + [(32, slice(k, k + 1)) for k in range(frames) for _ in range(3)]
    for side, frame in squares:
        side = min(side, height // 3, width // 3)
        top, left = rng.integers((height - side + 1, width - side + 1))
        missing[top : top + side, left : left + side, frame] = True
    return missing


def _through_all(
    source: MaskSource, shape: tuple[int, ...], rng: np.random.Generator
) -> np.ndarray:
    hole = source(max(shape[:2]), rng).view(np.uint8)
    return cv2.resize(hole, shape[1::-1], interpolation=cv2.INTER_NEAREST) > 0


def scribbles(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    return _through_all(Strokes(width=(0.01, 0.03), coverage=(0.15, 0.15)), shape, rng)


def blocks(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    return _through_all(Squares(side=(0.08, 0.15), count=8), shape, rng)


def grid(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Four rows and four columns of every 32."""
    rows, columns = ((np.arange(side) + rng.integers(32)) % 32 < 4 for side in shape[:2])
    return rows[:, None] | columns


PATTERNS = {pattern.__name__: pattern for pattern in (video_holes, scribbles, blocks, grid)}
