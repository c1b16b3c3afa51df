"""All that marks entries of a file as missing, put together box by box."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

import numpy as np

from lrtc.io import Options, Stored
from lrtc.io.masks import drawn_on, laid_on, open_mask
from lrtc.pieces.clips import as_clip, from_clip, marked_frames
from lrtc.pieces.lazy import (
    Box,
    Lazy,
    Values,
    bounds,
    derived,
    inside,
    padded,
    reshaped,
    sides,
    unbroadcast,
)
from lrtc.pieces.overlay import constant
from lrtc.pieces.tracking import tracked
from lrtc.problem.axes import public_order
from lrtc.problem.missing import entries_equal_to, widened
from picec.errors import InputError, about

TILE = 64
NAMED_FRAMES = 8


@dataclass
class Gaps:
    """Each is boolean and has the data's shape."""

    missing: Values
    unused: Values
    """What the solver must not rely on: the missing entries, and those that they have tainted."""
    keep: Values | None
    """What is to stay missing."""


class Masks:
    """The mask files of a command."""

    def __init__(self, arguments: Namespace, options: Options, scratch: Path) -> None:
        self.arguments, self.scratch = arguments, scratch
        self.path: Path | None = arguments.missing or arguments.observed
        for option in ("track", "mask_values", "mask_array"):
            if getattr(arguments, option) and not self.path:
                raise InputError(f"--{option.replace('_', '-')} needs --missing or --observed")
        if arguments.mask_frame and not arguments.track:
            raise InputError("--mask-frame needs --track; without it, one picture marks all frames")
        options = replace(options, columns=None)
        self.mask = self.keep = None
        if self.path:
            own, invert = replace(options, array=arguments.mask_array), bool(arguments.observed)
            self.mask = open_mask(self.path, own, arguments.mask_values, invert, scratch)
        if arguments.keep_missing:
            own = replace(options, array=arguments.keep_array)
            self.keep = open_mask(arguments.keep_missing, own, scratch=scratch)

    @property
    def files(self) -> list[Path]:
        given = [path for path in (self.path, self.arguments.keep_missing) if path]
        return given + [path for mask in (self.mask, self.keep) if mask for path in mask.companions]

    def gaps(self, data: Stored, tracking: bool = True) -> Gaps:
        """Without `tracking`, which takes time, the mask only has to fit."""
        arguments, kept = self.arguments, [] if data.keep_missing is None else [data.keep_missing]
        with about(self.path):
            sources = [self._marked(self.mask, data, tracking)] if self.mask else []
        if self.keep:
            with about(arguments.keep_missing):
                kept.append(laid_on(self.keep, data))
        keep = _union(kept, data.values) if kept else None
        missing = _union(sources + _in_the_data(data, arguments.missing_value), data.values)
        if pixels := arguments.dilate:
            wider = _dilated(apart(missing, keep), pixels, data)
            missing = wider if keep is None else _union([missing, wider], missing)
        missing = _by_chroma(missing, data.widen)
        return Gaps(missing, _by_chroma(missing, data.taint), keep)

    def _marked(self, mask: Stored, data: Stored, tracking: bool) -> Values:
        arguments = self.arguments
        if not arguments.track:
            return laid_on(mask, data)
        if data.values.ndim < 3:
            raise InputError("--track needs several frames, and the data is a matrix")
        assert self.path
        drawn = drawn_on(mask, data, self.path.stem, arguments.mask_frame)
        if tracking:
            if len(keys := marked_frames(drawn) + 1):
                more = ", ..." * (len(keys) > NAMED_FRAMES)
                print(
                    f"tracking the mask from frame {', '.join(map(str, keys[:NAMED_FRAMES]))}{more}"
                )
            drawn = tracked(as_clip(data.values, data.band_axis), drawn, self.scratch)
        return from_clip(drawn, data.values, data.band_axis)


def _in_the_data(data: Stored, marker: float | None) -> list[Values]:
    values = data.values
    markers = [value for value in (data.no_data, marker) if value is not None]

    def read(box: Box) -> np.ndarray:
        block = values[box]
        return reduce(np.logical_or, (entries_equal_to(block, v) for v in markers), np.isnan(block))

    sources = [] if data.missing is None else [data.missing]
    return sources + [derived(values, bool, read)] * bool(markers or values.dtype.kind == "f")


def _union(sources: list[Values], like: Values) -> Lazy:
    if not sources:
        return constant(like, False)
    return derived(like, bool, lambda box: reduce(np.logical_or, (each[box] for each in sources)))


def apart(missing: Values, keep: Values | None) -> Values:
    if keep is None:
        return missing
    return derived(missing, bool, lambda box: missing[box] & ~keep[box])


def _dilated(missing: Values, pixels: int, data: Stored) -> Lazy:
    if data.kind == "table" and missing.ndim == 2:  # its columns are no neighbours
        columns = reshaped(missing, (missing.shape[0], 1, missing.shape[1]))
        return reshaped(_dilated(columns, pixels, Stored(columns)), missing.shape)
    picture = public_order(missing.shape, data.band_axis)[:2]
    margins = [pixels * (axis in picture) for axis in range(missing.ndim)]

    def read(box: Box) -> np.ndarray:
        outer = padded(box, margins, missing.shape)
        block = unbroadcast(missing[outer]).copy("K")
        if tight := bounds(block):
            near = padded(tight, margins, block.shape)
            block[near] = widened(block[near], pixels, data.band_axis)
        return np.broadcast_to(block, sides(outer))[inside(box, outer)]

    return derived(missing, bool, read)


def _by_chroma(missing: Lazy, widen: Callable[[np.ndarray], np.ndarray] | None) -> Lazy:
    if widen is None:
        return missing

    def read(box: Box) -> np.ndarray:
        # Enough of the picture to tell holes from scattered gaps, and whole samples of chroma.
        picture = (
            slice(max(0, part.start // TILE - 1) * TILE, min(side, (part.stop // TILE + 2) * TILE))
            for part, side in zip(box[:2], missing.shape, strict=False)
        )
        outer = (*picture, slice(0, missing.shape[2]), box[3])
        block = missing[outer]
        if unbroadcast(block).any():
            distinct = block[..., : unbroadcast(block).shape[3]]
            block = np.broadcast_to(widen(distinct), block.shape)
        return block[inside(box, outer)]

    return derived(missing, bool, read)
