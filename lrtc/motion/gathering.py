"""Filling a hole with what other frames saw of it."""

from collections.abc import Iterator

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
ENOUGH = 3
"""Sources for a pixel, in each direction."""
WORTHWHILE = 0.05
"""The share of a hole that another source must add to."""
MUCH = 0.2
SAME = 0.1


class Fusion:
    """A running mean of sources, each pixel weighted by its doubt."""

    def __init__(self, values: np.ndarray) -> None:
        self.mean = values
        self.weight, self.variance, self.error = np.zeros((3, values.shape[1]), np.float32)

    def add(self, source: Source) -> None:
        weight = np.exp(-source.doubt) * source.seen
        self.weight += weight
        share = weight / (self.weight + 1e-30)
        step = source.values - self.mean
        self.mean += share * step
        self.variance = (1 - share) * (self.variance + share * np.square(step).mean(axis=0))
        self.error += share * (source.error - self.error)


def gather(target: Target) -> Fusion:
    fusion = Fusion(target.inside(target.picture))
    for direction in (-1, 1):
        for source in _sources(target, direction):
            fusion.add(source)
    return fusion


def _sources(target: Target, direction: int) -> Iterator[Source]:
    """Walk away from the target's frame, along two guesses of the motion: an affine map, which is
    exact for a flat or distant scene, and dense flow, for parallax and for things that move.

    Chaining gives the guess, and aligning on the rim takes out the drift.
    """
    clip, camera, index = target.clip, np.eye(3), target.index
    places: np.ndarray | None = target.context
    count, idle = np.zeros(len(target.sought), int), 0
    while (count < ENOUGH).any() and clip.joined(index, index + direction):
        motion, index = clip.motion(index, index + direction), index + direction
        distance, view = abs(index - target.index), clip.views[index]
        camera = motion.camera @ camera
        following = places is not None and distance <= FLOW_REACH and idle < PATIENCE
        due = distance in DISTANCES or not clip.joined(index, index + direction)
        if not (following or due):
            continue
        places = motion(places) if places is not None and following else None
        seen = view.sees(moved(target.context, camera))
        seen = (seen if places is None else seen | view.sees(places)).take(target.sought)
        new, scarce = (seen & (count == 0)).mean(), (seen & (count < ENOUGH)).mean()
        idle = 0 if seen.any() else idle + 1
        if not (new > MUCH or (due and (new > 0 or scarce > WORTHWHILE))):
            continue
        camera = target.align_rigidly(index, camera)
        rigid = moved(target.context, camera)
        seen = view.sees(rigid)
        yield target.source(index, target.rigid_places(camera))
        if places is not None:
            places = target.align_freely(index, places)
            seen &= view.sees(places)
            if length(places - rigid).take(target.sought).mean() > SAME:
                yield target.source(index, target.free_places(places), free=True)
        count += seen.take(target.sought)
