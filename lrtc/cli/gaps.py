"""All that marks entries of a file as missing, put together box by box."""

from argparse import Namespace
from collections.abc import Callable, Sequence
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
    shifted,
    sides,
    unbroadcast,
    whole,
)
from lrtc.pieces.overlay import constant
from lrtc.pieces.tracking import tracked
from lrtc.problem.axes import public_order
from lrtc.problem.missing import entries_equal_to, widened
from picec.errors import InputError, about

CHROMA_STEP = 4
"""Pixels that share a sample of chroma never cross a multiple of this."""
CHROMA_CONTEXT = 64
"""Enough of the picture to tell a hole from scattered gaps."""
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
        keep = union(kept, data.values) if kept else None
        missing = union(sources + _in_the_data(data, arguments.missing_value), data.values)
        if pixels := arguments.dilate:
            wider = _dilated(apart(missing, keep), pixels, data)
            missing = wider if keep is None else union([missing, wider], missing)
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


def union(sources: list[Values], like: Values) -> Lazy:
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

    return _near_gaps(missing, margins, lambda block: widened(block, pixels, data.band_axis))


def _by_chroma(missing: Lazy, widen: Callable[[np.ndarray], np.ndarray] | None) -> Lazy:
    if widen is None:
        return missing
    return _near_gaps(missing, (CHROMA_CONTEXT, CHROMA_CONTEXT, 4, 0), widen, CHROMA_STEP)


def _near_gaps(
    missing: Values,
    margins: Sequence[int],
    change: Callable[[np.ndarray], np.ndarray],
    step: int = 1,
) -> Lazy:
    """`change` applied around the gaps only, and once for frames that repeat one mask.

    What it gets starts at a multiple of `step`.
    """

    def around(box: Box, shape: tuple[int, ...]) -> Box:
        return tuple(
            slice(part.start // step * step, part.stop) if margin else part
            for part, margin in zip(padded(box, margins, shape), margins, strict=True)
        )

    def read(box: Box) -> np.ndarray:
        outer = around(box, missing.shape)
        block = unbroadcast(missing[outer])
        if tight := bounds(block):
            near = around(tight, block.shape)
            changed = change(block[near])
            # It may tell channels apart that were alike.
            pairs = zip(block.shape, changed.shape, strict=True)
            block = np.broadcast_to(block, [max(pair) for pair in pairs]).copy("K")
            block[shifted(whole(changed.shape), near)] = changed
        return np.broadcast_to(block, sides(outer))[inside(box, outer)]

    return derived(missing, bool, read)
