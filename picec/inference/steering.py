"""Edges and colours that a user draws into a hole, to stand in for the predicted maps."""

from typing import Any

import cv2
import numpy as np
from PIL import Image

from picec.errors import InputError
from picec.guides.edges import pieces_holding
from picec.guides.push_pull import smooth_picture
from picec.inference.pictures import Damaged, Fill, Sketch
from picec.inference.regions import Window, grown
from picec.utils.arrays import as_array, pil_pixels, size_text, to_bytes

DRAWN = 250
"""Saved edge maps stay below this value, so anything above it was drawn, and gets thinned."""
REACH = 4
"""Predicted edges this near a drawn one give way to it."""
SIDE = 2
"""The width of the pixels that are pinned on each side of a drawn line."""
PAINTED = 24
"""A smaller change of a byte is compression or rounding."""
SAMPLES = 2**18
"""How many pixels of a drawing are looked at to tell what it was drawn on."""


class Drawing:
    """A user's picture of edges or colours: marks on some paper, or a whole map.

    The paper is a clear layer, the photo, black or white. All of the picture decides which.
    """

    def __init__(self, source: Any, what: str, photo: np.ndarray, hole: np.ndarray) -> None:
        values = pil_pixels(source) if isinstance(source, Image.Image) else as_array(source)
        self.values = np.atleast_3d(values)
        shape = self.values.shape
        if shape[:2] != hole.shape:
            raise InputError(
                f"the {what} are {size_text(shape)} but the image is {size_text(hole.shape)}"
            )
        if len(shape) != 3 or shape[2] > 4:
            raise InputError(f"the {what} must be one picture, not of the shape {shape}")
        self.clear = shape[2] in (2, 4) and to_bytes(self.values[..., -1].min()) < 128
        self.paper = None if self.clear else self._paper(photo, hole, what == "edges")
        self.whole = not self.clear and self.paper is None
        self.plain = self.paper is not None and self.paper is not photo
        """Whether it is on black or white."""

    def _paper(self, photo: np.ndarray, hole: np.ndarray, edges: bool) -> np.ndarray | None:
        step = max(1, len(hole) * hole.shape[1] // SAMPLES)
        rgb, known = _rgb(self.values[::step]), ~hole[::step]
        # A saved edge map is mostly black too, but the rest of it is grey.
        grey = edges and np.mean((rgb > 6) & (rgb <= DRAWN)) > min(
            np.mean(rgb <= 6), np.mean(rgb > DRAWN)
        )
        shades = [np.broadcast_to(np.uint8(shade), (*hole.shape, 1)) for shade in (0, 255)]
        for paper in [photo] if grey else [photo, *shades]:
            # Exactly, or a colour map would pass for a smooth photo.
            if np.sum(_differences(rgb, _rgb(paper[::step]))[known] > 6) < 0.05 * known.sum():
                return paper
        return None

    def marks(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """RGB bytes, and where they were drawn."""
        rgb = _rgb(self.values[window])
        if self.clear:
            opacity = to_bytes(self.values[window][..., -1])
            return rgb, opacity >= max(opacity.max() // 2, 1)
        if self.paper is None:
            return rgb, np.ones(rgb.shape[:2], bool)
        return rgb, _differences(rgb, _rgb(self.paper[window])) > PAINTED


def sketch(
    edges: Drawing | None, colors: Drawing | None, window: Window, hole: np.ndarray
) -> Sketch | None:
    """What was drawn in the `hole` of a photo's `window`. None if that is nothing."""
    if not (edges or colors):
        return None
    lines, lined, paint, painted = Sketch.blank(hole.shape)
    if edges:
        rgb, marked = edges.marks(window)
        lines = (_edited_map(rgb) if edges.whole else _thinned(marked)) * hole
        if edges.whole:
            lined = hole
        elif edges.plain:  # such a drawing is an edge map, of each hole that it has a line in
            lined = pieces_holding(hole, np.flatnonzero(lines))
        else:
            lined = hole & _around(lines > 0, REACH)
    if colors:
        paint, painted = colors.marks(window)
    return Sketch(lines, lined, paint, painted & hole).unless_blank()


def has_whole_map(picture: Damaged) -> bool:
    drawn = picture.sketch
    return drawn is not None and any(
        where[picture.hole].all() for where in (drawn.lined, drawn.painted)
    )


def edits_only(picture: Damaged, predicted: Fill) -> Damaged:
    """Of a whole map, only what differs from the `predicted` one was drawn."""
    assert picture.sketch
    lines, lined, paint, painted = picture.sketch
    saved = map_pictures(*predicted.planes[1:])
    if lined[picture.hole].all():
        changed = _differences(lines[..., None], saved["edges"]) > PAINTED
        lined = lined & _around(changed & picture.wanted, REACH)
    if painted[picture.hole].all():
        painted = picture.wanted & (_differences(paint, saved["colors"]) > PAINTED)
    return picture._replace(sketch=Sketch(lines, lined, paint, painted).unless_blank())


def pinned(picture: Damaged) -> Damaged:
    """With known pixels for what was drawn. In the maps alone, G3 would mostly pass over it."""
    if not (drawn := picture.sketch):
        return picture
    painted = picture.hole & drawn.painted
    image = np.where(painted[..., None], drawn.paint / np.float32(255), picture.image)
    hole = picture.hole & ~painted
    _pin_sides(image, hole, (drawn.lines > DRAWN) & drawn.lined)
    return picture._replace(image=image, hole=hole)


def _pin_sides(image: np.ndarray, hole: np.ndarray, lines: np.ndarray) -> None:
    """Where `lines` cut the hole in two, each side takes the colours of its own surroundings."""
    free = hole & ~_around(lines, 1)
    count, pieces, boxes, _ = cv2.connectedComponentsWithStats(free.view(np.uint8), connectivity=4)
    known, along = ~hole, free & _around(lines, 1 + SIDE)
    for number, (left, top, width, height, _) in enumerate(boxes[1:count].tolist(), 1):
        window = grown(np.s_[top : top + height, left : left + width], 2 * SIDE + 2)
        piece = pieces[window] == number
        side = piece & along[window] & _around(free[window] & ~piece, SIDE + 3)
        if side.any() and (rim := known[window] & _around(piece, 1)).any():
            image[window][side] = smooth_picture(image[window], ~rim)[side]
            hole[window][side] = False


def defer_to_sketch(
    image: np.ndarray, steered: np.ndarray, drawn: Sketch, hole: np.ndarray
) -> None:
    """Takes `image` back to the `steered` fill in holes where it has left what was drawn."""
    inside = pieces_holding(hole, np.flatnonzero(drawn.lined | drawn.painted))
    lines = inside & _around((drawn.lines > DRAWN) & drawn.lined, 1)
    follows = not drawn.lined.any()
    if lines.any():
        before, after = _edge_strength(steered), _edge_strength(image)
        # The drawn edges must be as strong as they were, and no others much stronger.
        kept, all_kept = (after[x].sum() / (before[x].sum() + 1e-6) for x in (lines, inside))
        follows = kept > 0.9 * max(all_kept, 1)
    if drawn.painted.any():
        change = cv2.blur(image - steered, (9, 9))[drawn.painted]
        follows = follows and np.quantile(np.abs(change).max(axis=1), 0.9) < PAINTED / 255
    back = drawn.painted if follows else inside
    image[back] = steered[back]


def _edge_strength(image: np.ndarray) -> np.ndarray:
    soft = cv2.GaussianBlur(image, (0, 0), 1.5)
    return np.square([cv2.Sobel(soft, -1, x, 1 - x) for x in (0, 1)]).sum(axis=(0, 3))


def _differences(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.atleast_3d(cv2.absdiff(one, other)).max(axis=2)


def _rgb(values: np.ndarray) -> np.ndarray:
    channels = values[..., [0, 1, 2] if values.shape[2] > 2 else [0, 0, 0]]
    return np.ascontiguousarray(to_bytes(np.nan_to_num(channels)))


def _around(where: np.ndarray, pixels: int) -> np.ndarray:
    return cv2.dilate(where.view(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)) > 0


def _thinned(marked: np.ndarray) -> np.ndarray:
    from skimage.morphology import skeletonize

    return skeletonize(marked) * np.uint8(255)


def _edited_map(rgb: np.ndarray) -> np.ndarray:
    light = rgb.max(axis=2) if rgb.mean() < 128 else 255 - rgb.min(axis=2)
    drawn = light > DRAWN
    return np.where(_around(drawn, 1), _thinned(drawn), light)  # without a stroke's fringe


def halved_sketch(drawn: Sketch) -> Sketch:
    """Each 2 x 2 pixels as the most marked of them, so that a thin line stays a line."""
    height, width = drawn.lines.shape
    small = Sketch(*(plane[::2, ::2].copy() for plane in drawn))
    for down, right in ((1, 0), (0, 1), (1, 1)):
        other = Sketch(*(plane[down::2, right::2] for plane in drawn))
        part = Sketch(
            *(plane[: (height + 1 - down) // 2, : (width + 1 - right) // 2] for plane in small)
        )
        np.maximum(part.lines, other.lines, out=part.lines)
        np.copyto(part.paint, other.paint, where=(other.painted > part.painted)[..., None])
        part.lined[other.lined] = part.painted[other.painted] = True
    return small


def map_pictures(edges: np.ndarray, colors: np.ndarray) -> dict[str, np.ndarray]:
    """The maps of `Inpainter.with_maps` as bytes, ready to be edited and given back."""
    return {"edges": to_bytes(edges[..., None]).clip(max=DRAWN), "colors": to_bytes(colors)}
