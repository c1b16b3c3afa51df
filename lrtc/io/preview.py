"""Tensors as pictures for people."""

from pathlib import Path

import cv2
import numpy as np

from lrtc.pieces.clips import as_clip, marked_frames
from lrtc.pieces.lazy import (
    Box,
    Lazy,
    Values,
    blocks,
    bounds,
    cropped,
    shifted,
    sides,
    transposed,
    whole,
)
from lrtc.problem.axes import BandAxis
from picec.io.image_grid import write_sheet
from picec.utils.arrays import to_bytes

SIDES = (160, 640)
"""The least and the most that a picture's longer side may be."""
LARGEST_VIEW = 2048
MISSING_COLOR = (1.0, 0.0, 1.0)


def shown(planes: np.ndarray, low: float, high: float) -> np.ndarray:
    """(channels, height, width) as RGB in [0, 1]. Three or four channels are a colour picture."""
    planes = planes[:3] if len(planes) in (3, 4) else planes[[len(planes) // 2] * 3]
    return np.clip((np.moveaxis(planes, 0, 2).astype(float) - low) / (high - low or 1), 0, 1)


def legible(picture: np.ndarray) -> np.ndarray:
    longer = max(picture.shape[:2])
    size = [max(1, round(side * np.clip(longer, *SIDES) / longer)) for side in picture.shape[1::-1]]
    return cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST)


def write_preview(
    completed: Values,
    filled: Values,
    path: Path,
    uncertainty: Values | None = None,
    band_axis: BandAxis = None,
) -> None:
    """Up to three frames from among the damaged ones, with what was missing in magenta."""
    clip, holes = _pictures(completed, band_axis), _pictures(filled, band_axis)
    damaged = found if len(found := marked_frames(holes)) else np.arange(clip.shape[3])
    boxes = [_view(holes, int(at)) for at in np.unique(damaged[len(damaged) * np.r_[1, 3, 5] // 6])]
    step = max(1, max(sides(boxes[0])[:2]) // SIDES[1])

    def planes(values: Values) -> np.ndarray:
        return np.stack([np.moveaxis(values[box][::step, ::step, :, 0], 2, 0) for box in boxes])

    frames, gaps, rows = planes(clip).astype(np.float32), planes(holes), []
    known = frames[np.isfinite(frames)]
    low, high = np.quantile(known, (0.001, 0.999)) if known.size else (0, 1)
    for frame, hole in zip(np.nan_to_num(frames, nan=low), gaps, strict=True):
        after, hole = shown(frame, low, high), shown(hole, 0, 1) > 0
        before = np.where(hole.all(axis=2, keepdims=True), MISSING_COLOR, after * ~hole)
        rows.append({"before": legible(before), "after": legible(after)})
    if uncertainty is not None and gaps.any():
        errors = planes(_pictures(uncertainty, band_axis))
        stated = errors[gaps & np.isfinite(errors)]
        top = float(np.quantile(stated, 0.99)) if stated.size else 0
        for row, error in zip(rows, np.nan_to_num(errors, nan=top or 1), strict=True):
            level = to_bytes(shown(error, 0, top).max(axis=2))
            colors = cv2.applyColorMap(level, cv2.COLORMAP_INFERNO)[..., ::-1]
            row[f"uncertainty, 0 to {top:.3g}"] = legible(colors)
    write_sheet(rows, path)


def _pictures(values: Values, band_axis: BandAxis) -> Lazy:
    """As a clip, in which three or four bands are one colour picture."""
    clip = as_clip(values, band_axis)
    return transposed(clip, (0, 1, 3, 2)) if clip.shape[2:] in ((1, 3), (1, 4)) else clip


def _view(holes: Lazy, index: int) -> Box:
    """One frame, or of a huge frame the part around its first gap."""
    frame = (*whole(holes.shape[:3]), slice(index, index + 1))
    if max(holes.shape[:2]) <= LARGEST_VIEW:
        return frame
    part = cropped(holes, frame)
    gaps = (shifted(tight, box) for box in blocks(part) if (tight := bounds(part[box])))
    view = []
    for gap, side in zip(next(gaps, frame), holes.shape[:2], strict=False):
        start = max(0, min(gap.start - LARGEST_VIEW // 4, side - LARGEST_VIEW))
        view.append(slice(start, min(side, start + LARGEST_VIEW)))
    return (*view, *frame[2:])
