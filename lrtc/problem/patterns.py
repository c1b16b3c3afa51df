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


def logo(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """A box near the top right corner of every frame."""
    height, width = shape[:2]
    missing = np.zeros((height, width), bool)
    top, right = round(height * rng.uniform(0.05, 0.1)), round(width * rng.uniform(0.88, 0.94))
    missing[top : top + height // 8 + 1, right - width // 7 - 1 : right] = True
    return missing


def walker(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """A figure, two fifths of the height, that crosses half the width from right to left."""
    height, width, frames = shape
    unit, middle = 0.05 * height, height * rng.uniform(0.5, 0.6)
    missing = np.zeros((frames, height, width), np.uint8)
    for frame, x in enumerate(np.linspace(0.75, 0.25, frames) * width):
        stride = 1.2 * np.sin(x / (2 * unit))
        # From, to and thickness, in units about the hips: the head, the body and the legs.
        limbs = [((0.0, -3.5), (0.0, -3.3), 1.3), ((0.0, -2.0), (0.0, 0.0), 2.0)]
        limbs += [((0, 0), (side * stride, 3.5), 1) for side in (-1, 1)]
        for *ends, thickness in limbs:
            points = np.rint(unit * np.array(ends) + (x, middle)).astype(np.int32)
            cv2.polylines(missing[frame], [points], False, 1, max(1, round(thickness * unit)))
    return np.moveaxis(missing, 0, 2) > 0


def logo_and_walker(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    return logo(shape, rng)[..., None] | walker(shape, rng)


def lost_bands(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """A fifth of the frames, slices or bands, whole. The first and the last stay."""
    missing = np.zeros(shape, bool)
    missing[..., rng.permutation(np.arange(1, shape[2] - 1))[: max(1, shape[2] // 5)]] = True
    return missing


def dead_stripe(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """A tenth of the columns, side by side, in the middle band alone."""
    missing, columns = np.zeros(shape, bool), max(1, shape[1] // 10)
    left = rng.integers(shape[1] - columns + 1)
    missing[:, left : left + columns, shape[2] // 2] = True
    return missing


def stripes(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """A fifth of the columns, drawn anew for each band."""
    return np.broadcast_to(rng.random(shape[1:]) < 0.2, shape).copy()


PATTERNS = {
    pattern.__name__: pattern
    for pattern in (
        video_holes,
        scribbles,
        blocks,
        grid,
        logo,
        walker,
        logo_and_walker,
        lost_bands,
        dead_stripe,
        stripes,
    )
}
