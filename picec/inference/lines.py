"""Straight lines and edges, carried across a hole at the photo's own resolution.

Where a line enters a hole and comes out again, the known pixels along it show what lies at each
distance from it, and how much that varies. The fill is held within those bounds.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from picec.inference.regions import depth_of
from picec.inference.surroundings import Points

SHORTEST = 10
"""Of a line's known part, and of a gap that the network needs help with."""
MOST_LINES = 24
"""The longest that are tried, in a picture of 256 px."""
MISMATCH = 0.3
"""The share of a line's contrast that its two ends may disagree by."""
WIDTH = 0.1
"""How far to each side a line holds the fill, as a share of its gap. It fades out at twice that."""
BLUR = 3.0
COARSE, FINE = 0.7, 1.5
"""How many deviations the fill may stray by, in what `BLUR` leaves and in what it takes."""
ALIKE = 0.15
"""Colours further apart than this are different backgrounds."""


class Line(NamedTuple):
    start: np.ndarray
    """Where it enters the hole, as x and y."""
    direction: np.ndarray
    gap: float
    known: float
    """How much of it is looked at, at each end."""
    scale: int
    """How many times smaller the picture was in which it was found."""
    leaves: bool
    """Whether it leaves the picture before it leaves the hole."""

    def frame(self, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distances of pixels along the line, and from it."""
        x, y = columns - self.start[0], rows - self.start[1]
        dx, dy = self.direction
        return x * dx + y * dy, y * dx - x * dy

    def strip(self, half: float, shape: tuple[int, ...]) -> Points:
        """The pixels within `half` of the line and its known ends."""
        along = np.outer([-self.known, self.gap + self.known], self.direction) + self.start
        aside = half * self.direction[::-1] * (-1, 1)
        corners = np.rint([*(along + aside), *(along - aside)[::-1]]).astype(np.int32)
        low, high = corners.min(axis=0).clip(0), np.minimum(corners.max(axis=0) + 1, shape[::-1])
        inside = cv2.fillConvexPoly(np.zeros((high - low)[::-1], np.uint8), corners - low, (1,))
        rows, columns = np.nonzero(inside)
        return rows + low[1], columns + low[0]


class _Profile(NamedTuple):
    """Colours (places, 3) at some distances from a line."""

    mean: np.ndarray
    blurred: np.ndarray
    deviation: np.ndarray


def continue_lines(image: np.ndarray, hole: np.ndarray, wanted: np.ndarray) -> None:
    """Changes the filled `image` where it is `wanted`. Each pixel follows its nearest line."""
    lines: list[Line] = []
    for found in _entering(image, hole, wanted):
        if not any(_same(found, line) for line in lines) and (line := _aligned(image, hole, found)):
            lines.append(line)
    if not lines:
        return
    filled, blurred = image.copy(), cv2.GaussianBlur(image, (0, 0), BLUR)
    nearest = np.full(hole.shape, 2, np.float32)
    for line in lines:
        width = 2 * line.scale + WIDTH * line.gap
        rows, columns = strip = line.strip(2 * width, hole.shape)
        along, across = line.frame(*strip)
        away, first = np.abs(across) / width, along < line.gap / 2
        change = wanted[strip] & (away < nearest[strip])
        change &= (along > -width) & (along < line.gap + width)
        ends = [~hole[strip] & side for side in (first, first if line.leaves else ~first)]
        if not all(end.any() for end in ends):
            continue
        near, far = (
            _profile(across[end], filled[rows[end], columns[end]], across[change]) for end in ends
        )
        at = rows[change], columns[change]
        held = _held(filled[at], blurred[at], near, far, (along[change] / line.gap).clip(0, 1))
        image[at] = filled[at] + (2 - away[change, None]).clip(max=1) * (held - filled[at])
        nearest[at] = away[change]


def _held(
    colors: np.ndarray, blurred: np.ndarray, near: _Profile, far: _Profile, way: np.ndarray
) -> np.ndarray:
    """The fill's `colors` within the bounds, at pixels some of the `way` from one end."""
    # Where the ends have different backgrounds, the fill says which of them a pixel has.
    span = far.blurred - near.blurred
    way = ((blurred - near.blurred) * span).sum(axis=1) + ALIKE**2 * way
    way = (way / (np.square(span).sum(axis=1) + ALIKE**2)).clip(0, 1)[:, None]
    mean, soft, deviation = (a + way * (b - a) for a, b in zip(near, far, strict=True))
    coarse = (blurred - soft).clip(-COARSE * deviation, COARSE * deviation)
    fine = (colors - blurred - mean + soft).clip(-FINE * deviation, FINE * deviation)
    return mean + coarse + fine


def _entering(image: np.ndarray, hole: np.ndarray, wanted: np.ndarray) -> Iterator[Line]:
    """Lines that run into the hole, the longest first. Soft ones are found at smaller sizes."""
    grey = cv2.convertScaleAbs(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), alpha=255)
    depth, away = depth_of(hole).max(where=wanted, initial=0), depth_of(~wanted)
    grey[hole | (away > max(40, depth))] = 0
    for scale in (1, 4, 16):
        if scale > max(1, depth / 16) or min(hole.shape) < 4 * scale:
            break
        small = cv2.resize(grey, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA)
        if (segments := cv2.createLineSegmentDetector().detect(small)[0]) is None:
            continue
        ends = (segments.reshape(-1, 2, 2) + 0.625) * scale - 0.5  # it works at 0.8 of the size
        ends = np.concatenate([ends, ends[:, ::-1]])
        steps = ends[:, 1] - ends[:, 0]
        lengths = np.linalg.norm(steps, axis=1)
        directions = steps / lengths[:, None]
        ahead = ends[:, 1:] + scale * np.array([3, 6, 9])[:, None] * directions[:, None]
        # The outline of the blanked hole is found too.
        good = (_at(away, ends.mean(axis=1)) > 1 + scale) & _at(wanted, ahead).any(axis=1)
        order = np.argsort(-lengths * good)[: (good & (lengths >= SHORTEST * scale)).sum()]
        for index in order[: int(MOST_LINES * max(1, np.sqrt(small.size) / 256))]:
            if line := _through(hole, ends[index, 1], directions[index], lengths[index], scale):
                yield line


def _at(plane: np.ndarray, points: np.ndarray) -> np.ndarray:
    columns, rows = np.moveaxis(np.rint(points).astype(int), -1, 0)
    return plane[rows.clip(0, plane.shape[0] - 1), columns.clip(0, plane.shape[1] - 1)]


def _through(
    hole: np.ndarray, end: np.ndarray, direction: np.ndarray, length: float, scale: int
) -> Line | None:
    """The line from a segment's `end` to the next stretch of known pixels."""
    points = end + np.arange(sum(hole.shape))[:, None] * direction
    points = points[((points > -0.5) & (points < np.subtract(hole.shape[::-1], 0.5))).all(axis=1)]
    if not len(hidden := np.flatnonzero(_at(hole, points))):
        return None
    exits = np.flatnonzero(np.diff(hidden, append=len(points)) > SHORTEST)
    gap = int((hidden[exits[0]] + 1 if len(exits) else len(points)) - hidden[0])
    # With no far end to confirm it, a line must be long.
    if gap < SHORTEST or length < (gap / 8 if len(exits) else max(gap, 3 * SHORTEST * scale)):
        return None
    known = min(length, max(16, gap / 3))
    return Line(points[hidden[0]], direction, gap, known, scale, leaves=not len(exits))


def _same(found: Line, line: Line) -> bool:
    ends = found.start + np.outer([0, found.gap], found.direction)
    along, across = line.frame(ends[:, 1], ends[:, 0])
    return np.abs(across).max() < 2 * found.scale and 0 < along.mean() < line.gap


def _aligned(image: np.ndarray, hole: np.ndarray, line: Line) -> Line | None:
    """Turned to meet itself at the far side of the hole. None if nothing like it comes out."""
    if line.leaves:
        return line
    half = 3 * line.scale + 2
    slack = int(line.scale + 1 + line.gap * min(0.08, 0.01 + line.scale / 2 / line.known))
    strip = line.strip(half + slack + 1, hole.shape)
    rows, columns = (x[~hole[strip]] for x in strip)
    along, across = line.frame(rows, columns)
    places, first = np.arange(-half - slack, half + slack + 0.1, 0.5), along < line.gap / 2
    if min(first.sum(), (~first).sum()) < len(places):
        return None
    near, far = (
        _profile(across[end], image[rows[end], columns[end]], places) for end in (first, ~first)
    )
    entering = near.mean[2 * slack : -2 * slack].T
    leaving, deviation = (sliding_window_view(x, entering.shape[1], 0) for x in far[::2])
    noise = np.square(deviation).mean(axis=2).sum(axis=1)
    for measure in (_edge_errors, _ridge_errors):
        if (errors := measure(entering, leaving, noise)).min() <= MISMATCH:
            turn = (errors.argmin() / 2 - slack) / (line.gap + line.known)
            aside = turn * line.direction[::-1] * (-1, 1)
            direction = (line.direction + aside) / np.hypot(1, turn)
            return line._replace(start=line.start + aside * line.known / 2, direction=direction)
    return None


def _edge_errors(near: np.ndarray, far: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Of the colours (3, places) across a line, against `far` ones at each of several shifts."""
    differences = far - near
    errors = differences.var(axis=2) + 0.1 * np.square(differences.mean(axis=2))
    return (errors.sum(axis=1) + 0.3 * noise) / (near.var(axis=1).sum() + 1e-9)


def _ridge_errors(near: np.ndarray, far: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The same for a wire or a pole, which keeps its colour and shape before another background."""
    ours, theirs = (np.linalg.norm(x - x[..., :1], axis=-2) + 1e-6 for x in (near, far))
    core, peaks = ours.argmax(), theirs.max(axis=1)
    if ours[-1] > ours[core] / 4:
        return np.ones(len(far))
    shape = np.square(ours / ours[core] - theirs / peaks[:, None]).mean(axis=1)
    color = np.square(far[..., core] - near[:, core]).sum(axis=1)
    return 10 * shape + (color + 15 * noise) / np.minimum(ours[core], peaks) ** 2


def _profile(across: np.ndarray, colors: np.ndarray, places: np.ndarray) -> _Profile:
    """At `places`, from known `colors` at the distances `across`, in bins of half a pixel."""
    bins = np.rint(2 * (across - across.min())).astype(int)
    counts = np.bincount(bins)
    sums = np.array([np.bincount(bins, x) for x in (across, *colors.T, *colors.T**2)])
    moments = sums[:, counts > 0] / counts[counts > 0]
    where, mean, squares = moments[0], moments[1:4], moments[4:]
    spacing = max(np.ptp(where), 1) / len(where)
    blurred, variance = (
        cv2.GaussianBlur(x, (0, 1), blur / spacing, borderType=cv2.BORDER_REFLECT)
        for x, blur in ((mean, BLUR), ((squares - mean**2).clip(min=0), 0.7))
    )
    return _Profile(
        *(
            np.stack([np.interp(places, where, row) for row in x], axis=1)
            for x in (mean, blurred, np.sqrt(variance))
        )
    )
