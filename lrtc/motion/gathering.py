"""Filling a hole with what other frames saw of it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lrtc.motion.alignment import moved
from lrtc.motion.planes import length
from lrtc.motion.target import Source, Target

DISTANCES = frozenset(round(1.5**power) for power in range(40))
"""The frames that are looked at in each direction, unless another shows much that is new."""
FLOW_REACH = 26
"""Further than this, only the camera's motion is followed."""
PATIENCE = 8
"""So it is once the flow has shown nothing for this many frames."""
ENOUGH = 2
"""Sources for a pixel, in each direction."""
WORTHWHILE = 0.05
"""The share of a hole that another source must add to."""
MUCH = 0.2
BY_NOISE = 3.0
"""Noise alone makes sources vary by up to this times their typical squared error on the rim."""
SAME = 0.1
"""Two guesses of the motion that differ by less, in pixels, are one."""


class Gathered(NamedTuple):
    """For the wanted pixels, which run along the last axis."""

    values: np.ndarray
    seen: np.ndarray
    variance: np.ndarray
    """A guess of the squared error."""


class _Mean:
    """A running mean of sources, and of their squared distance from it and their errors."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        self.weight, self.variance, self.error = np.zeros((3, values.shape[1]), np.float32)

    def add(self, source: Source, doubt: np.ndarray) -> None:
        weight = np.exp(-doubt - source.risk) * source.seen
        self.weight += weight
        share = weight / (self.weight + 1e-30)
        step = source.values - self.values
        self.values += share * step
        self.variance = (1 - share) * (self.variance + share * np.square(step).mean(axis=0))
        self.error += share * (source.error - self.error)


def gather(target: Target) -> Gathered:
    """In a rigid scene, all sources that match the rim are right, and their mean has less noise.
    Where they disagree more than the rim explains, something moves inside the hole, and the
    nearest frames, along the flow, know best. The coefficients are fitted to training clips."""
    steady, near = (_Mean(target.inside(target.picture)) for _ in range(2))
    for direction in (-1, 1):
        for source, distance, free in _sources(target, direction):
            steady.add(source, 1.35 * source.error + 2.4 * free)
            near.add(source, 0.5 * source.error + 1.9 * math.log(distance) - 1.2 * free)
    on_rim = np.exp(steady.error) * target.clip.span**2
    odds = 0.2 * (steady.variance / on_rim - BY_NOISE).clip(0) ** 0.65
    values = steady.values + odds / (1 + odds) * (near.values - steady.values)
    return Gathered(values, steady.weight > 0, steady.variance + on_rim)


def _sources(target: Target, direction: int) -> Iterator[tuple[Source, int, bool]]:
    """Walk away from the target's frame, along two guesses of the motion: an affine map, which is
    exact for a flat or distant scene, and dense flow, for parallax and for things that move.

    Chaining gives the guess, and aligning on the rim takes out the drift. Each source comes with
    its distance in frames, and whether it follows the flow.
    """
    clip, camera, index = target.clip, np.eye(3), target.index
    places, rigid, free = target.context, _Tally(target), _Tally(target)
    while clip.joined(index, index + direction):
        motion, index = clip.motion(index, index + direction), index + direction
        distance, camera = abs(index - target.index), motion.camera @ camera
        following = distance <= FLOW_REACH and free.idle < PATIENCE and not free.full
        if rigid.full and not following:
            return
        due = distance in DISTANCES or not clip.joined(index, index + direction)
        if (due or following) and rigid.wants(index, moved(target.context, camera), due):
            camera = target.align_rigidly(index, camera)
            rigid.add(index, moved(target.context, camera))
            yield target.source(index, target.rigid_places(camera)), distance, False
        if following and free.wants(index, places := motion(places), due):
            places = target.align_freely(index, places)
            free.add(index, places)
            apart = length(places - moved(target.context, camera)).take(target.sought).mean()
            if apart > SAME or rigid.last != index:
                yield target.source(index, target.free_places(places)), distance, True


class _Tally:
    """How many sources one guess of the motion has found for each wanted pixel of a view."""

    def __init__(self, target: Target) -> None:
        self.target, self.counts = target, np.zeros(len(target.sought), int)
        self.size = max(len(self.counts), 1)
        self.full, self.idle, self.last = False, 0, target.index

    def _seen(self, index: int, places: np.ndarray) -> np.ndarray:
        return self.target.clip.views[index].sees(places).take(self.target.sought)

    def wants(self, index: int, places: np.ndarray, due: bool) -> bool:
        counts = self.counts[self._seen(index, places)]
        self.idle = 0 if len(counts) else self.idle + 1
        new, scarce = (np.count_nonzero(counts < least) / self.size for least in (1, ENOUGH))
        return bool(new > MUCH or (due and (new > 0 or scarce > WORTHWHILE)))

    def add(self, index: int, places: np.ndarray) -> None:
        self.counts += self._seen(index, places)
        self.full, self.last = bool((self.counts >= ENOUGH).all()), index
