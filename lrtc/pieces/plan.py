"""Which boxes of a large array to solve: each holds some gaps, with context around them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lrtc.pieces.lazy import (
    Box,
    Values,
    blocks,
    bounds,
    lazy,
    padded,
    profile,
    shifted,
    storage_order,
    unbroadcast,
    volume,
    whole,
)
from lrtc.problem.axes import BandAxis, public_order
from picec.utils.progress import track

CONTEXT_PIXELS = 96
CONTEXT_FRAMES = 16
SHORT_AXIS = 256
"""An axis of bands up to this length is never cut."""
LEAST_ENTRIES = 250_000
"""A window grows to this size, so that there is enough to learn from."""
SMALL_ENTRIES = 4_000_000
"""A window below this size is not worth cutting."""
MOST_ENTRIES = 20_000_000
MAP_CELLS = 2**24
DENSE = 0.25
"""With gaps in this share of the cells, windows are large and a thin margin is enough."""


@dataclass(frozen=True)
class Piece:
    core: Box
    """Its gaps are filled by this piece, and by no other."""
    window: Box
    """The core with its context."""


def context(
    shape: tuple[int, ...], band_axis: BandAxis = None, period: int | None = None
) -> tuple[int, ...]:
    """How far a piece looks beyond its gaps, along each axis."""
    order = public_order(shape, band_axis)
    margins = [CONTEXT_PIXELS] * len(shape)
    for axis in order[2:] or order[1:]:
        margins[axis] = shape[axis] if shape[axis] <= SHORT_AXIS else CONTEXT_FRAMES
    for axis in order[2:] or order[:1]:
        margins[axis] = max(margins[axis], 4 * (period or 0))
    if len(shape) == 2 and shape[order[1]] > SHORT_AXIS:
        margins[order[1]] = CONTEXT_PIXELS
    return tuple(min(margin, side) for margin, side in zip(margins, shape, strict=True))


def plan(gaps: Values, margins: Sequence[int]) -> list[Piece]:
    """Pieces whose cores hold every gap once, in the order of the file."""
    order, span, margins = storage_order(gaps), lazy(gaps).span, list(margins)
    longest = list(gaps.shape)
    if span and span < gaps.shape[order[0]]:
        longest[order[0]], margins[order[0]] = span, min(margins[order[0]], span // 8)
    cell = _cell(gaps.shape, margins)
    occupied = _occupied(gaps, cell)
    if occupied.mean() > DENSE:
        margins = [m if m >= side else m // 4 for m, side in zip(margins, gaps.shape, strict=True)]
    pieces = _Cutter(gaps.shape, cell, margins, longest).pieces(occupied)
    return sorted(pieces, key=lambda piece: [piece.window[axis].start for axis in order])


def _cell(shape: tuple[int, ...], margins: Sequence[int]) -> list[int]:
    cell = [side if m >= side else max(1, m // 6) for m, side in zip(margins, shape, strict=True)]
    while math.prod(counts := np.ceil(np.divide(shape, cell))) > MAP_CELLS:
        cell[counts.argmax()] *= 2
    return cell


def _occupied(gaps: Values, cell: Sequence[int]) -> np.ndarray:
    """A coarse map: whether each cell holds a gap."""
    occupied = np.zeros(
        [-(-side // step) for side, step in zip(gaps.shape, cell, strict=True)], "?"
    )
    for box in track(list(blocks(gaps)), "finding gaps"):
        # Cropping first makes the cost follow the holes' area.
        if (tight := bounds(block := gaps[box])) is None:
            continue
        block, cells = unbroadcast(block[tight]), []
        for axis, (part, step) in enumerate(zip(shifted(tight, box), cell, strict=True)):
            cells.append(slice(part.start // step, -(-part.stop // step)))
            if block.shape[axis] > 1:
                starts = np.arange(cells[-1].start * step, part.stop, step) - part.start
                block = np.logical_or.reduceat(block, starts.clip(0), axis)
        occupied[tuple(cells)] |= block
    return occupied


@dataclass
class _Cutter:
    """A k-d split of the coarse map: through empty space if there is any, and else in half."""

    shape: tuple[int, ...]
    cell: Sequence[int]
    margins: Sequence[int]
    longest: Sequence[int]

    def pieces(self, occupied: np.ndarray) -> Iterator[Piece]:
        pending = [whole(occupied.shape)] if occupied.any() else []
        while pending:
            cells = pending.pop()
            places = [
                part.start + profile(occupied[cells], axis) for axis, part in enumerate(cells)
            ]
            cells = tuple(slice(int(at[0]), int(at[-1]) + 1) for at in places)
            piece = self._piece(cells)
            if (cut := self._cut(piece.window, places)) is None:
                yield piece
                continue
            axis, at = cut
            for part in (slice(cells[axis].start, at), slice(at, cells[axis].stop)):
                pending.append((*cells[:axis], part, *cells[axis + 1 :]))

    def _piece(self, cells: Box) -> Piece:
        core = tuple(
            slice(part.start * step, min(part.stop * step, side))
            for part, step, side in zip(cells, self.cell, self.shape, strict=True)
        )
        window = padded(core, self.margins, self.shape)
        while volume(window) < LEAST_ENTRIES and (wider := self._wider(window)) != window:
            window = wider
        return Piece(core, window)

    def _wider(self, window: Box) -> Box:
        margins = [
            (part.stop - part.start) // 4 + 1 if most == side else 0
            for part, most, side in zip(window, self.longest, self.shape, strict=True)
        ]
        return padded(window, margins, self.shape)

    def _cut(self, window: Box, places: list[np.ndarray]) -> tuple[int, int] | None:
        """The axis and the cell at which to cut, if at all."""
        axes = [axis for axis, at in enumerate(places) if len(at) > 1]
        long = [
            axis for axis in axes if window[axis].stop - window[axis].start > self.longest[axis]
        ]
        if not axes or (volume(window) <= SMALL_ENTRIES and not long):
            return None
        unit = {axis: self.cell[axis] / max(1, self.margins[axis]) for axis in axes}
        empty = {axis: (np.diff(places[axis]) - 1) * unit[axis] for axis in axes}
        axis = max(axes, key=lambda axis: empty[axis].max())
        if empty[axis].max() > 2:
            return axis, int(places[axis][empty[axis].argmax() + 1])
        if volume(window) <= MOST_ENTRIES and not long:
            return None
        axis = max(long or axes, key=lambda axis: np.ptp(places[axis]) * unit[axis])
        return axis, int(places[axis][0] + places[axis][-1] + 1) // 2
