"""What the painter's page sends: strokes and other steps, and their pixels at the photo's size."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from picec.errors import InputError
from picec.inference.regions import Window, bounds

AREAS = ("lasso", "box")
TOOLS = ("mask", *AREAS, "erase", "edge", "color", "refill", "keep")
MAX_POINTS = 1_000_000
WIDEST = 10_000
FURTHEST = 1_000_000


class Step(NamedTuple):
    tool: str
    width: int
    color: tuple[int, ...]
    points: np.ndarray
    """x and y. A refill's first one is near its hole."""

    def paint(self, layer: np.ndarray, value: tuple[int, ...]) -> None:
        if self.tool not in AREAS:
            line = np.vstack([self.points, self.points[-1:]])  # a lone point must be repeated
            cv2.polylines(layer, [line], False, value, self.width)
        elif (part := layer[box := self.box]).size:
            # All within the outline, also where a lasso that went round twice overlaps itself.
            shape = np.zeros(part.shape[:2], np.uint8)
            cv2.fillPoly(shape, [self.points], (1,), offset=(-box[1].start, -box[0].start))
            outlines, _ = cv2.findContours(shape, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
            part[cv2.fillPoly(shape, outlines, (1,)).view(bool)] = value

    @property
    def box(self) -> Window:
        left, top = (self.points.min(axis=0) - self.width).clip(0).tolist()
        right, bottom = (self.points.max(axis=0) + self.width + 1).clip(0).tolist()
        return np.s_[top:bottom, left:right]


class Drawing(NamedTuple):
    hole: np.ndarray
    erased: np.ndarray | None
    """Boolean: where the original is wanted back. This and the rest are None if no step asks."""
    edges: np.ndarray | None
    """RGBA, as are the `colors`."""
    colors: np.ndarray | None
    seeds: np.ndarray | None
    """For each pixel, how often another fill of its hole was asked for."""


def _parsed(entry: dict[str, Any]) -> Step:
    points = np.array(entry.get("points", [0, 0]), float).reshape(-1, 2)
    tool, width = entry["tool"], entry.get("width", 1)
    red, green, blue = bytes.fromhex(entry.get("color", "#ffffff")[1:])
    if not (tool in TOOLS and 0 < width <= WIDEST and abs(points).max() < FURTHEST):
        raise ValueError
    return Step(tool, max(round(width), 1), (red, green, blue, 255), np.floor(points).astype("i4"))


def rounds_of(entries: Any) -> list[list[Step]]:
    """The steps from one Keep to the next.

    Each entry has a `tool` and, as far as that needs them, a `width`, a `color` such as #ff8000,
    and `points` as x and y.
    """
    try:
        steps = [_parsed(entry) for entry in entries]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError("the strokes cannot be read") from error
    if sum(len(step.points) for step in steps) > MAX_POINTS:
        raise InputError("there are too many strokes: undo the last, download, and open that")
    rounds: list[list[Step]] = [[]]
    for step in steps:
        if step.tool == "keep":
            rounds.append([])
        else:
            rounds[-1].append(step)
    return rounds


def draw(steps: Sequence[Step], shape: tuple[int, ...]) -> Drawing:
    tools = {step.tool for step in steps}
    hole = np.zeros(shape[:2], np.uint8)
    erased = np.zeros(shape[:2], np.uint8) if "erase" in tools else None
    guides = {tool: np.zeros((*shape[:2], 4), np.uint8) for tool in tools & {"edge", "color"}}
    refilled: list[tuple[int, int]] = []
    for step in steps:
        if step.tool in guides:
            step.paint(guides[step.tool], step.color)
            # What falls beside the holes cannot be seen, and must not stain a later one.
            guides[step.tool][step.box] *= hole[step.box][..., None]
        elif step.tool == "refill":
            refilled += _nearest(hole, *step.points[0])
        elif erased is not None and step.tool == "erase":
            step.paint(erased, (1,))
            for layer in (hole, *guides.values()):
                step.paint(layer, (0, 0, 0, 0))
        else:
            step.paint(hole, (1,))
    return Drawing(
        hole.view(bool),
        None if erased is None else erased.view(bool),
        guides.get("edge"),
        guides.get("color"),
        _counts(hole, refilled) if refilled else None,
    )


def _nearest(hole: np.ndarray, x: int, y: int) -> list[tuple[int, int]]:
    """The row and column of the nearest pixel of a hole, if there is one."""
    if 0 <= y < hole.shape[0] and 0 <= x < hole.shape[1] and hole[y, x]:
        return [(y, x)]
    if (pixels := cv2.findNonZero(hole)) is None:
        return []
    columns, rows = pixels.reshape(-1, 2).T
    nearest = np.hypot(columns - x, rows - y).argmin()
    return [(int(rows[nearest]), int(columns[nearest]))]


def _counts(hole: np.ndarray, places: list[tuple[int, int]]) -> np.ndarray:
    """How many of the `places` lie in each pixel's own hole."""
    counts, box = np.zeros(hole.shape, np.uint16), bounds(hole)
    for place in places:
        counts[place] += hole[place]
    if counts[box].size:
        labels = np.asarray(cv2.connectedComponents(hole[box])[1], np.int32)
        totals = np.bincount(labels.ravel(), counts[box].ravel()).astype(counts.dtype)
        counts[box] = totals[labels]
    return counts
