"""Masks in any format, laid onto their data."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from lrtc.io import Options, Stored, open_tensor
from lrtc.io.folder import Listing
from lrtc.io.image import Single
from lrtc.pieces.clips import as_clip
from lrtc.pieces.lazy import (
    Box,
    Lazy,
    Values,
    blocks,
    broadcast,
    cropped,
    flipped,
    frames,
    mapped,
    reshaped,
    sides,
    transposed,
    whole,
)
from lrtc.pieces.overlay import Overlay, constant
from lrtc.problem.axes import inverse, public_order
from lrtc.problem.missing import mask_layout
from picec.errors import InputError, about
from picec.io.grids import Grid, alignment
from picec.io.mask_reading import IN_A_COMMAND, ambiguous, file_hole, picture_hole
from picec.io.reading import read_mask

FLAT = 1 / 8
"""A frame whose values or channels differ by less than this share of the range is blank or grey."""


def open_mask(
    path: Path,
    options: Options | None = None,
    chosen: Sequence[float] | None = None,
    invert: bool = False,
    scratch: Path | None = None,
) -> Stored:
    """With boolean values: True where the file is white, or has one of the `chosen` values."""
    stored = open_tensor(path, options)
    if isinstance(stored.details, Single):
        return replace(stored, values=read_mask(path, chosen, invert))
    with about(path):
        if stored.others:
            names = ", ".join(variable.name for variable in (stored, *stored.others))
            raise InputError(f"it holds several arrays: {names}; name one with --mask-array")
        values = stored.values
        if values.ndim == 4 and stored.kind in ("folder", "video", "yuv"):
            hole = _in_pictures(stored, chosen, invert)
        else:
            hole = _in_numbers(values, chosen, invert, stored.no_data)
        if isinstance(values, np.ndarray):
            return replace(stored, values=np.asarray(hole))
        # Decoded once, since it is read several times and in any order.
        kept = Overlay(constant(hole, False), scratch)
        for box in blocks(hole):
            kept.put(box, True, hole[box])
        return replace(stored, values=kept.values)


def _in_numbers(
    values: Values, chosen: Sequence[float] | None, invert: bool, no_data: float | None = None
) -> Values:
    if isinstance(values, np.ndarray):
        return file_hole(values, chosen, invert, no_data)
    low, high = math.inf, -math.inf
    for box in blocks(values) if chosen is None and values.dtype != bool else ():
        block = values[box]
        if (block := block[np.isfinite(block)] if block.dtype.kind == "f" else block).size:
            low, high = min(low, float(block.min())), max(high, float(block.max()))
    ends = (low, high) if low <= high else None

    def hole(block: np.ndarray) -> np.ndarray:
        try:
            return file_hole(block, chosen, invert, no_data, ends)
        except InputError:
            # Other blocks may hold further classes, and the user needs them all.
            codes = reduce(np.union1d, (np.unique(values[box]) for box in blocks(values)))
            raise ambiguous(codes, IN_A_COMMAND) from None

    return mapped(values, bool, hole)


def _in_pictures(stored: Stored, chosen: Sequence[float] | None, invert: bool) -> Values:
    """Grey frames share one range. With colour or transparency, each is read as a picture is."""
    values = stored.values
    peak = np.iinfo(values.dtype).max if values.dtype.kind in "ui" else 1
    raw = stored.kind == "yuv" or chosen is not None
    if raw or not any(_is_painted(frame, peak) for frame in frames(values)):
        channels = 3 if values.shape[2] > 2 and not raw else 1
        grey: Values = _each_frame(
            values,
            values.dtype,
            lambda frame: reduce(np.maximum, np.moveaxis(frame, 2, 0)[:channels]),
        )
        grey = np.asarray(grey) if isinstance(values, np.ndarray) else grey
        return _in_numbers(grey, chosen, invert)

    def hole(frame: np.ndarray) -> np.ndarray:
        if np.ptp(frame, axis=(0, 1)).max() < FLAT * peak:
            return np.zeros(frame.shape[:2], bool)
        return picture_hole(frame, invert=invert, lossy=stored.kind == "video")

    return _each_frame(values, np.dtype(bool), hole)


def _is_painted(frame: np.ndarray, peak: float) -> bool:
    if frame.shape[2] in (2, 4) and frame[..., -1].min() < peak / 2:
        return True
    pairs = [(frame[..., 0], frame[..., at]) for at in (1, 2) if frame.shape[2] > 2]
    return any((np.maximum(a, b) - np.minimum(a, b)).max() > FLAT * peak for a, b in pairs)


def _each_frame(values: Values, dtype: np.dtype, plane: Callable[[np.ndarray], np.ndarray]) -> Lazy:
    def read(box: Box) -> np.ndarray:
        run = np.moveaxis(values[(*whole(values.shape[:3]), box[2])], 3, 0)
        return np.moveaxis(np.stack([plane(frame)[box[:2]] for frame in run]), 0, 2)

    *size, _, count = values.shape
    return Lazy((*size, count), dtype, read, (2, 0, 1), grain=(*size, 1))


def laid_on(mask: Stored, data: Stored) -> Lazy:
    """With the data's shape and orientation."""
    values = _aligned(mask, data)
    layout = mask_layout(values.shape, data.values.shape, data.band_axis)
    return broadcast(reshaped(values, layout), data.values)


def _aligned(mask: Stored, data: Stored) -> Values:
    own, target = mask.grid, data.grid
    if own and target and own.shape[2:] == (1,) and len(target.shape) == 3:
        # One slice for all slices: only its place within the plane counts.
        plane = np.linalg.solve(own.matrix, target.matrix)[np.ix_([0, 1, 3], [0, 1, 3])]
        own, target = Grid(np.eye(3), own.shape[:2]), Grid(plane, target.shape[:2])
    if (steps := alignment(own, target)) is None:
        return mask.values
    crop, flips, axes = steps
    values = transposed(mask.values, public_order(mask.values.shape, mask.band_axis))
    values = flipped(cropped(values, (*crop, *whole(values.shape[len(crop) :]))), flips)
    values = transposed(values, (*axes, *range(len(axes), values.ndim)))
    order = public_order(data.values.shape, data.band_axis)
    return transposed(values, inverse(order)) if values.ndim == len(order) else values


def drawn_on(mask: Stored, data: Stored, name: str, frame: int | None = None) -> Lazy:
    """A mask for some frames, as a clip that is empty elsewhere. `frame` counts from 1."""
    *size, _, count = as_clip(data.values, data.band_axis).shape
    pictures = _aligned(mask, data)
    if isinstance(mask.details, Listing) and len(mask.details.files) < count:
        places = _frames_named([file.stem for file in mask.details.files], data)
    elif pictures.shape in (tuple(size), (*size, 1)):
        places = [frame - 1 if frame else _frame_names(data).get(name, 0)]
    elif frame:
        raise InputError("--mask-frame is for a mask that is one picture of the frames' size")
    else:
        return as_clip(laid_on(mask, data), data.band_axis)
    if pictures.shape[:2] != tuple(size):
        raise InputError(
            f"the mask has the shape {pictures.shape[:2]}, but the frames {tuple(size)}"
        )
    if not all(0 <= place < count for place in places):
        raise InputError(f"the mask is for frame {max(places) + 1}, but there are only {count}")
    pictures = reshaped(pictures, (*size, 1, len(places)))

    def read(box: Box) -> np.ndarray:
        drawn = np.zeros(sides(box), bool)
        for index, place in enumerate(places):
            if box[3].start <= place < box[3].stop:
                drawn[..., place - box[3].start] |= pictures[(*box[:3], slice(index, index + 1))][
                    ..., 0
                ]
        return drawn

    return Lazy((*size, 1, count), np.dtype(bool), read, (3, 0, 1, 2))


def _frame_names(data: Stored) -> dict[str, int]:
    files = data.details.files if isinstance(data.details, Listing) else []
    return {file.stem: index for index, file in enumerate(files)}


def _frames_named(names: list[str], data: Stored) -> list[int]:
    """By the frames' own names or numbers, or else counted from 1, or from 0 if there is one."""
    known = _frame_names(data)
    if all(name in known for name in names):
        return [known[name] for name in names]
    numbers = [_number_in(name) for name in names]
    if None in numbers:
        raise InputError(f"{names[numbers.index(None)]} has no frame's name or number")
    first = int(0 not in numbers)
    places = {_number_in(name): index for name, index in known.items()}
    if len(places) == len(known) and all(number in places for number in numbers):
        return [places[number] for number in numbers]
    return [number - first for number in numbers if number is not None]


def _number_in(name: str) -> int | None:
    digits = re.findall(r"\d+", name)
    return int(digits[-1]) if digits else None
