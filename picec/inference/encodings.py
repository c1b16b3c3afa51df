"""Between a user's values, of any type and range, and the networks' RGB in [0, 1]."""

from dataclasses import dataclass
from itertools import product
from typing import Protocol

import numpy as np

from picec.guides.push_pull import smooth_picture
from picec.inference.regions import depth_of

SAMPLES = 2**16
"""Statistics of a picture are taken from about this many of its pixels."""
RIM, NEAR = 4, 32
"""Values within `RIM` px of a hole are never clipped. Those within `NEAR` say what is usual."""
FENCE = 8
"""A value this many interquartile ranges from the usual ones is extreme."""
MOST_LABELS = 27
PALETTE = np.array(
    sorted(product((0.1, 0.9, 0.5), repeat=3), key=lambda c: (c.count(0.5), len(set(c)))),
    np.float32,
)
"""Colours for class labels, those that are furthest apart first."""


class Encoding(Protocol):
    @property
    def constant(self) -> bool:
        """Whether there is only one value to fill with."""

    def encode(self, channels: np.ndarray) -> np.ndarray:
        """(H, W, 1 or 3) as float32 of 1 or 3 channels."""

    def decode(self, image: np.ndarray, where: np.ndarray) -> np.ndarray:
        """The values (N, 1 or 3) of a filled RGB `image` at the boolean `where`."""


@dataclass
class Scale:
    """Quantities, from `black` to `black + span`. The fill stays from `low` to `high`."""

    black: float
    span: float
    low: np.ndarray
    high: np.ndarray
    grey: bool

    @classmethod
    def of(cls, known: np.ndarray, least: float = -np.inf, most: float = np.inf) -> "Scale":
        """For `known` values (N, C), leaving out any beyond `least` and `most`."""
        planes = np.ascontiguousarray(known.T)
        grey = bool((planes == planes[0]).all())
        if known.dtype == np.uint8:  # only bytes and ordinary floats have a conventional scale
            return cls(0, 255, planes.min(axis=1), planes.max(axis=1), grey)
        planes = planes.astype(np.result_type(planes, np.float32), copy=False)
        usual = np.isfinite(planes) & (planes >= least) & (planes <= most)
        if not usual.any():
            return cls(0, 1, np.zeros(1), np.zeros(1), grey)
        black = float(planes.min(where=usual, initial=np.inf))
        white = float(planes.max(where=usual, initial=-np.inf))
        ends = (0.0, 1.0) if black >= 0 and 0.1 < white <= 1 else (black, white)
        low, high = (end(planes, axis=1).astype(float).clip(*ends) for end in (np.min, np.max))
        return cls(ends[0], ends[1] - ends[0] or 1, low, high, grey)

    @property
    def constant(self) -> bool:
        return bool((self.low == self.high).all())

    def unlimited(self, grey: bool) -> "Scale":
        """For a fill that may have colours which the photo lacks, such as a user's."""
        low, high = np.array([[self.black], [self.black + self.span]])
        return Scale(self.black, self.span, low, high, grey)

    def encode(self, channels: np.ndarray) -> np.ndarray:
        unit = channels.astype(np.result_type(channels, np.float32))
        unit.clip(self.black, self.black + self.span, out=unit)
        unit -= self.black
        unit /= self.span
        return unit.astype(np.float32, copy=False)

    def decode(self, image: np.ndarray, where: np.ndarray) -> np.ndarray:
        unit = image[where].mean(axis=1, keepdims=True) if self.grey else image[where]
        return np.clip(unit.astype(float) * self.span + self.black, self.low, self.high)


def scales(
    channels: np.ndarray, hole: np.ndarray, own: np.ndarray
) -> list[tuple[Scale, np.ndarray]]:
    """Scales, each with the part of the hole `own` that it is for.

    An extreme value, such as a hot pixel or a no-data code, would leave all others one shade. So
    it is clipped, except for the part of the hole that it touches.
    """
    known = channels[~hole]
    if channels.dtype == np.uint8:
        return [(Scale.of(known), own)]
    away = depth_of(~own)
    near = channels[~hole & (away <= max(NEAR, away.min(where=~hole, initial=np.inf)))]
    near = near[:: max(1, len(near) // SAMPLES)].astype(float)
    if not len(near := near[np.isfinite(near).all(axis=1)]):
        return [(Scale.of(known), own)]
    quartiles = np.quantile(near, (0.25, 0.75), axis=0)
    low, high = quartiles.min(), quartiles.max()
    least, most = low - FENCE * (high - low), high + FENCE * (high - low)
    usual = Scale.of(known, least, most)
    rim = ~hole & (away <= RIM)
    beside = channels[rim].astype(float)
    touching = np.isfinite(beside) & ((beside < usual.black) | (beside > usual.black + usual.span))
    if not touching.any():
        return [(usual, own)]
    rim[rim] = touching.any(axis=1)
    touched = own & (depth_of(~rim) <= NEAR / 2 + 4 * depth_of(hole)[own].max())
    wide = Scale.of(known, min(least, beside[touching].min()), max(most, beside[touching].max()))
    return [part for part in ((usual, own & ~touched), (wide, touched)) if part[1].any()]


class Labels:
    """Class labels, filled as colours. Their numbers mean nothing, and no new one appears."""

    def __init__(self, channels: np.ndarray, hole: np.ndarray, values: np.ndarray) -> None:
        self.values, self.hole = values, hole
        self.index = np.zeros(hole.shape, np.uint8)
        for number, value in enumerate(values):
            self.index[(channels == value).all(axis=2)] = number

    @property
    def constant(self) -> bool:
        return len(self.values) == 1

    def encode(self, channels: np.ndarray) -> np.ndarray:
        return PALETTE[self.index]

    def decode(self, image: np.ndarray, where: np.ndarray) -> np.ndarray:
        """A blend of two colours can look like a third, so a label must also occur nearby."""
        colors = image[where]
        chosen, least = np.zeros(len(colors), int), np.full(len(colors), np.inf)
        for number, color in enumerate(PALETTE[: len(self.values)]):
            cost = np.square(colors - color).sum(axis=1)
            if len(self.values) > 2:
                plane = (self.index == number)[..., None].astype(np.float32)
                cost -= 0.05 * np.log(smooth_picture(plane, self.hole)[where][:, 0] + 1e-9)
            chosen[cost < least] = number
            np.minimum(least, cost, out=least)
        return self.values[chosen]


def label_values(channels: np.ndarray, hole: np.ndarray) -> np.ndarray | None:
    """The known values (K, C), commonest first, if they can only be labels.

    These are any two values, or a few that lie in flat areas and are not the steps of a slope.
    """
    if len(np.unique(channels[::5, ::5][~hole[::5, ::5]])) > MOST_LABELS * channels.shape[2]:
        return None
    rest = channels[~hole]
    counts: dict[tuple[float, ...], int] = {}
    while len(rest):
        if len(counts) == MOST_LABELS:
            return None
        other = (rest != rest[0]).any(axis=1)
        counts[tuple(rest[0])], rest = int((~other).sum()), rest[other]
    values = np.array(sorted(counts, key=lambda value: -counts[value]), channels.dtype)
    if not np.isfinite(values).all():
        return None
    if len(values) <= 2:
        return values
    pairs = ((channels, ~hole), (channels.swapaxes(0, 1), ~hole.T))
    steps = np.concatenate(
        [
            np.abs(x[1:][both].astype(float) - x[:-1][both]).max(axis=1)
            for x, known in pairs
            for both in [known[1:] & known[:-1]]
        ]
    )
    changes = steps[steps > 0]
    if not 0 < len(changes) < 0.25 * len(steps):
        return None
    return None if len(values) > 8 and np.mean(changes < 1.5 * changes.min()) > 0.9 else values
