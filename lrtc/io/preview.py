"""Tensors as pictures for people."""

from pathlib import Path

import cv2
import numpy as np

from lrtc.problem.missing import as_frames
from picec.io.image_grid import write_sheet

SIDES = (160, 640)
"""The least and the most that a picture's longer side may be."""
MISSING_COLOR = (1.0, 0.0, 1.0)


def shown(planes: np.ndarray, low: float, high: float) -> np.ndarray:
    """(channels, height, width) as RGB in [0, 1]. Three or four channels are a colour picture."""
    planes = planes[:3] if len(planes) in (3, 4) else planes[[len(planes) // 2] * 3]
    return np.clip((np.moveaxis(planes, 0, 2).astype(float) - low) / (high - low or 1), 0, 1)


def legible(picture: np.ndarray) -> np.ndarray:
    longer = max(picture.shape[:2])
    size = [max(1, round(side * np.clip(longer, *SIDES) / longer)) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST)


def write_preview(completed: np.ndarray, missing: np.ndarray, path: Path) -> None:
    """Up to three frames from among the damaged ones, with what was missing in magenta."""
    frames, holes = as_frames(completed), as_frames(missing)
    if completed.ndim == 3 and len(frames) in (3, 4):
        frames, holes = frames.swapaxes(0, 1), holes.swapaxes(0, 1)
    damaged = np.flatnonzero(holes.any(axis=(1, 2, 3))) if holes.any() else np.arange(len(holes))
    chosen = np.unique(damaged[len(damaged) * np.array([1, 3, 5]) // 6])
    low, high = np.quantile(frames[chosen].astype(float), (0.001, 0.999))
    rows = []
    for index in chosen:
        after, hole = shown(frames[index], low, high), shown(holes[index], 0, 1) > 0
        before = np.where(hole.all(axis=2, keepdims=True), MISSING_COLOR, after * ~hole)
        rows.append({"before": legible(before), "after": legible(after)})
    write_sheet(rows, path)
