"""Carrying a mask that was drawn on a few frames through a clip."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import cv2
import numpy as np

from lrtc.motion.alignment import moved
from lrtc.motion.clip import Clip
from lrtc.motion.flow import SHORTEST_SIDE, dense_flow
from lrtc.motion.planes import (
    LONGEST_SIDE,
    Window,
    around,
    blurred,
    gradients,
    grid,
    grown,
    pieces,
    resized,
    sample,
    whole,
)
from picec.errors import InputError
from picec.utils.progress import track

PIXELS = 130_000
"""Larger frames are reduced to about this."""
SHARE_OF_WAY = 2 / 3
"""How far a mask is carried toward the next marked frame, so that the two overlap."""
LIMBS = 0.5
"""How far an object may reach out of its drawn shape, as a share of its size."""
CHANGED = 0.06
"""A difference from the background that shows an object, as a share of the span."""
FOREIGN = 0.1
"""A colour with a smaller share in the mask is not the object's."""
NOISE = 0.01
LEVELS = 8


def track_mask(frames: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """The mask `marked` (count, height, width), with its empty frames filled in.

    `frames` are (count, height, width) or (count, height, width, channels). Each piece of the mask
    is followed on its own. A frame that is marked all over is lost, and is passed over.
    """
    lost = marked.all(axis=(1, 2))
    times = np.flatnonzero(~lost)
    keys = np.flatnonzero([marked[time].any() for time in times]).tolist()
    if not keys:
        raise InputError("there is nothing to track: mark the object in at least one frame")
    height, width = shape = marked.shape[1:]
    if min(shape) < SHORTEST_SIDE or max(shape) > LONGEST_SIDE:
        raise InputError(
            f"tracking needs frames of {SHORTEST_SIDE} to {LONGEST_SIDE} pixels a side"
        )
    reduction = min(math.ceil((height * width / PIXELS) ** 0.5), min(shape) // SHORTEST_SIDE)
    small = height // reduction, width // reduction
    reduced = np.stack([_reduced(frames[time], small) for time in times])
    clip, result = Clip(reduced, np.zeros((len(times), *small), bool)), marked.copy()
    near = max(shape) // 100 + 1
    for key, ways in track(list(_ways(keys, len(times))), "tracking"):
        rest, reached = marked[times[key]].copy(), [*ways[0], *ways[1]]
        # Pieces are judged alone, and then together, since one faint letter shows too little.
        for radius in (1, near):
            for piece in pieces(rest, radius):
                if _pinned(clip, key, _scaled(piece, small), ways):
                    result[times[reached]] |= piece
                    rest &= ~piece
        for piece, way in product(pieces(rest, near), ways):
            for index, mask in _follow(clip, key, _scaled(piece, small), way):
                result[times[index]] |= _scaled(mask, shape)
    return result


def _reduced(frame: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    planes = np.nan_to_num(np.atleast_3d(frame).astype(np.float32), posinf=0, neginf=0)
    return np.stack([resized(plane, shape) for plane in np.moveaxis(planes, 2, 0)])


def _scaled(mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    # Reducing must not lose a thin stroke.
    return resized(mask.astype(np.float32), shape) > (0 if shape[0] < len(mask) else 0.5)


def _ways(keys: list[int], count: int) -> Iterator[tuple[int, tuple[range, range]]]:
    """Each marked frame, with the frames to which it is carried, backward and forward."""
    gaps = [math.ceil(SHARE_OF_WAY * (gap - 1)) for gap in np.diff(keys)]
    for key, back, on in zip(keys, [keys[0], *gaps], [*gaps, count - 1 - keys[-1]], strict=True):
        if back or on:
            yield key, (range(key - 1, key - 1 - back, -1), range(key + 1, key + 1 + on))


def _pinned(clip: Clip, key: int, drawn: np.ndarray, ways: Sequence[range]) -> bool:
    """Whether the edges in the mask keep their place on the screen, as a logo's do, even a
    translucent one's and across cuts. They must outlast the edges around them, and the
    camera's motion must not explain it."""
    window = around(drawn, 10)
    places, inside = grid(window), drawn[window]

    def edges(grey: np.ndarray) -> np.ndarray:
        slopes = np.stack(gradients(grey))
        return slopes / np.sqrt(np.square(slopes).sum(axis=0) + (2 * NOISE) ** 2)

    first, shares, advantages = edges(clip.views[key].grey[window]), [], []
    for way in ways:
        camera = np.eye(3)
        for index in way:
            camera = camera @ clip.motion(index, index - way.step).camera
            now = edges(clip.views[index].grey[window])
            passing = edges(sample(clip.views[key].grey, moved(places, camera)))
            causes = np.stack([first[:, inside].ravel(), passing[:, inside].ravel()])
            normal = causes @ causes.T
            normal += (0.02 * normal[0, 0] + 1e-6) * np.eye(2)
            shares.append(np.linalg.solve(normal, causes @ now[:, inside].ravel())[0])
            within, outside = (
                ((first * now)[:, part].sum() + 1) / (np.square(first[:, part]).sum() + 1)
                for part in (inside, ~inside)
            )
            advantages.append(within - min(outside, 0.8))
    return bool(np.quantile(shares, 0.2) > 0.15 and np.median(advantages) > 0.05)


def _follow(
    clip: Clip, key: int, drawn: np.ndarray, way: range
) -> Iterator[tuple[int, np.ndarray]]:
    """The drawn shape moves with the object, and what shows beside it against the remembered
    background, such as a swinging leg, is added."""
    here, pose = grid(whole(drawn)), np.eye(3)
    shape, background, remembered = drawn, clip.frames[key], ~drawn
    colours, speed = _colour_shares(clip, key, drawn), None
    for index in way:
        last = index - way.step
        if not (shape.any() and clip.joined(last, index)):
            return
        size = math.sqrt(np.count_nonzero(shape))
        step, speed = _object_motion(clip, last, index, shape, colours, speed)
        pose = step @ pose
        shape = sample(drawn.astype(np.float32), moved(here, np.linalg.inv(pose)), 0) > 0.5
        earlier = moved(here, clip.motion(index, last).camera)
        background = np.stack([sample(plane, earlier) for plane in background])
        remembered = sample(remembered.astype(np.float32), earlier, 0) > 0.5
        frame, margin = clip.frames[index], 1 + round(size / 30)
        suspect = _differs(frame, background, CHANGED * clip.span)
        suspect &= colours[_colours(clip, index, whole(frame))] > FOREIGN
        suspect &= grown(shape, math.ceil(LIMBS * size))
        _, labels = cv2.connectedComponents(grown(shape | suspect, 1).view(np.uint8))
        wide = grown(shape, 1) | grown(suspect & np.isin(labels, labels[shape]), margin)
        # Where the background was never bare, the last frame stands in for it.
        background, remembered = np.where(wide & remembered, background, frame), remembered | ~wide
        yield index, wide


def _colours(clip: Clip, index: int, window: Window) -> np.ndarray:
    """Each pixel's bin in a histogram of the first three channels."""
    picture = clip.frames[index][:3, window[0], window[1]]
    levels = ((picture - clip.low) / clip.span * LEVELS).clip(0, LEVELS - 1).astype(int)
    return np.ravel_multi_index(tuple(levels), (LEVELS,) * len(levels))


def _colour_shares(clip: Clip, key: int, drawn: np.ndarray) -> np.ndarray:
    """For each bin, how far it belongs to the mask and not to its surroundings, 0 to 1."""
    window = around(drawn, 4 + round(math.sqrt(np.count_nonzero(drawn)) / 3))
    bins, inside = _colours(clip, key, window), drawn[window]
    own, other = (
        np.bincount(bins[part], minlength=LEVELS**3) / (part.sum() + 1)
        for part in (inside, ~inside)
    )
    return (own + 1e-4) / (own + other + 3e-4)


def _object_motion(
    clip: Clip,
    last: int,
    index: int,
    shape: np.ndarray,
    colours: np.ndarray,
    speed: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray]:
    """A matrix of shift and zoom, and the shift. A mask holds some background too, so those pixels
    count most that move on their own, have the object's colours, and keep its last `speed`."""
    window = around(shape, 16 + round(math.sqrt(np.count_nonzero(shape)) / 2))
    first, second = (clip.views[k].grey for k in (last, index))
    places, picture, inside = grid(window), first[window], shape[window]
    passive = moved(places, clip.motion(last, index).camera)
    flow = dense_flow(picture, second[window], fine=True)
    own, cameras = (
        blurred(np.square(picture - sample(second, ends)), 1.5) + NOISE**2
        for ends in (places + flow, passive)
    )
    slope = blurred(cv2.magnitude(*gradients(picture)), 1.5)
    weights = ((0.02 + (1 - own / cameras).clip(0) ** 2) * (slope.clip(max=3 * NOISE) + 1e-4))[
        inside
    ]
    starts, shifts = places[inside], flow[inside]
    weights *= colours[_colours(clip, last, window)[inside]] ** 4 + 1e-4
    if speed is not None:
        weights /= 1 + np.square(shifts - speed).sum(axis=1) / 4
    centre = np.average(starts, axis=0, weights=weights)
    shift = np.quantile(shifts, 0.5, axis=0, weights=weights, method="inverted_cdf")
    weights /= 1 + np.square(shifts - shift).sum(axis=1)
    arms = starts - centre
    zoom = (
        weights
        @ (arms * (shifts - shift)).sum(axis=1)
        / (weights @ np.square(arms).sum(axis=1) + 1e-9)
    )
    zoom = min(max(zoom, -0.05), 0.05)
    x, y = shift - zoom * centre
    return np.array([[1 + zoom, 0, x], [0, 1 + zoom, y], [0, 0, 1]]), shift


def _differs(frame: np.ndarray, background: np.ndarray, least: float) -> np.ndarray:
    """By more than a misalignment of one pixel would explain."""
    square = np.ones((3, 3), np.uint8)
    excess = [
        np.maximum(plane - cv2.dilate(bare, square), cv2.erode(bare, square) - plane).clip(0)
        for plane, bare in zip(frame, background, strict=True)
    ]
    return blurred(np.max(excess, axis=0), 1) > least
