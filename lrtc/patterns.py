"""Patterns of missing entries for demonstrations and benchmarks."""

import numpy as np


def video_holes(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """One 20 px square through all frames, and three of 32 px placed anew in each."""
    height, width, frames = shape
    missing = np.zeros(shape, bool)
    squares = [(20, slice(None))] + [(32, slice(k, k + 1)) for k in range(frames) for _ in range(3)]
    for side, frame in squares:
        top, left = rng.integers((height - side + 1, width - side + 1))
        missing[top : top + side, left : left + side, frame] = True
    return missing
