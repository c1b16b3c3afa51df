"""The page's brush strokes as pixels at the photo's own resolution."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from picec.errors import InputError
from picec.inference.regions import Window

TOOLS = ("mask", "erase", "edge", "color")
MAX_POINTS = 1_000_000
WIDEST = 10_000
FURTHEST = 1_000_000


class Drawing(NamedTuple):
    hole: np.ndarray
    edges: np.ndarray | None
    """RGBA, as are the `colors`; None if there is no such stroke."""
    colors: np.ndarray | None

    def crop(self, window: Window) -> "Drawing":
        edges, colors = (x if x is None else x[window].copy() for x in (self.edges, self.colors))
        return Drawing(self.hole[window].copy(), edges, colors)


class Stroke(NamedTuple):
    tool: str
    width: int
    color: tuple[int, ...]
    points: np.ndarray


def _parsed(entry: dict[str, Any]) -> Stroke:
    points = np.array(entry["points"], float).reshape(-1, 2)
    red, green, blue = bytes.fromhex(entry.get("color", "#ffffff")[1:])
    if not (
        entry["tool"] in TOOLS and 0 < entry["width"] <= WIDEST and abs(points).max() < FURTHEST
    ):
        raise ValueError
    return Stroke(
        entry["tool"],
        max(round(entry["width"]), 1),
        (red, green, blue, 255),
        np.floor(points).astype(np.int32),
    )


def draw(entries: Any, shape: tuple[int, ...]) -> Drawing:
    """Each entry has a `tool`, a `width`, a `color` such as #ff8000, and `points` as x and y."""
    try:
        strokes = [_parsed(entry) for entry in entries]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError("the strokes cannot be read") from error
    if sum(len(stroke.points) for stroke in strokes) > MAX_POINTS:
        raise InputError("there are too many strokes; keep the result, and go on from there")
    layers = {"mask": np.zeros(shape[:2], np.uint8)}
    for tool, width, color, points in strokes:
        line = [np.vstack([points, points[-1:]])]  # a lone point is drawn only if it is repeated
        if tool == "erase":
            for layer in layers.values():
                cv2.polylines(layer, line, False, (0, 0, 0, 0), width)
            continue
        if tool not in layers:
            layers[tool] = np.zeros((*shape[:2], 4), np.uint8)
        cv2.polylines(layers[tool], line, False, (1,) if tool == "mask" else color, width)
    return Drawing(layers["mask"].view(bool), layers.get("edge"), layers.get("color"))
