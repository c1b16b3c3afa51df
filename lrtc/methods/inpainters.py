"""The inpainters that `dap` and `auto` share, and the order in which they enter a blend."""

from collections.abc import Callable, Collection
from functools import partial

from lrtc.methods.blending import EXACT, HOLES, KINDS, Blend, Score
from lrtc.methods.candidates import LARGE, ByChannel, Candidate, OnePass, Passes, Swapped
from lrtc.operators.smoothing import average_of_neighbours
from lrtc.priors.inpainters import Prior
from lrtc.priors.linear import (
    between_frames,
    cubic_spline,
    least_curvature,
    lost_planes,
    regression,
)
from lrtc.priors.registry import Registry
from lrtc.priors.stacknet import TILING

FIRST_PASSES, LATER_PASSES = (3, 0), (2, 2)
CROP, HOLE_CROP = (2**16, 256), (2**18, 48)
"""Entries and bands."""
VOLUME = 16
"""The fewest bands with which another axis is tried in their place."""
USUAL_WORK = 2**21
"""Entries around the gaps. Past this, a candidate must promise more to be worth its time."""


def enter_if_promising(
    blend: Blend,
    name: str,
    make: Callable[[], Candidate],
    kinds: Collection[str] = KINDS,
    gain: float = 0.04,
) -> Score:
    """Enter a costly candidate if it removes the share `gain` of the squared error on a crop."""
    if not (kinds := blend.present(kinds)) or not blend.rms(kinds) > EXACT:
        return Score(float("inf"), 1.0)
    crop = CROP if "scattered" in kinds else HOLE_CROP
    if blend.trial.numel() <= crop[0]:
        before = blend.rms(kinds)
        blend.enter(name, make(), kinds)
        return Score(0.0, (blend.rms(kinds) / before) ** 2)
    if "scattered" not in kinds:
        gain = min(gain * max(_work(blend, kinds) / USUAL_WORK, 1) ** 1.5, 0.6)
    if (score := blend.sample(make(), kinds, *crop)).mixed < 1 - gain:
        blend.enter(name, make(), kinds)
    return score


def enter_inpainters(blend: Blend, registry: Registry) -> None:
    """From the cheap to the costly, since each starts from what the blend is by then."""
    tensor, counts = blend.tensor, blend.counts
    bands, channels = len(tensor.values), tensor.channels
    larger = (*HOLES, "lost")
    if counts.scattered or sum(counts) < LARGE:
        blend.enter(
            "interpolation", OnePass(average_of_neighbours), untested=float(not counts.lost)
        )
    if counts.scattered:
        passes = Passes(registry.refiner(fresh=True), FIRST_PASSES)
        blend.enter(registry.refiner_name, passes, untested=1.0)

    if sum(counts) < LARGE:
        blend.enter("interpolation", OnePass(between_frames), ["seen"])
    for axis, kinds in ((0, ["lost"]), (1, HOLES), (2, HOLES)):
        if blend.present(kinds) and lost_planes(tensor.missing, axis).any():
            blend.enter("spline", OnePass(partial(cubic_spline, axis=axis)), kinds, untested=1.0)
    enter_if_promising(
        blend, "spline", lambda: OnePass(least_curvature), (*HOLES, "scattered"), 0.1
    )
    if moving := bands // channels > 3 and min(tensor.values.shape[1:]) >= 16:
        blend.enter("motion", OnePass(registry.motion), larger, untested=float(not counts.lost))
    generator = None if registry.own_prior else partial(OnePass, registry.generator)
    if generator and not moving:  # before StackNet, whose smooth fill must not win a tie
        blend.enter("picec", generator(), ["unseen"], untested=1.0)
    if counts.seen:
        _enter_or_try(blend, "regression", lambda: OnePass(regression), ["seen"])
    if not counts.scattered:
        _enter_or_try(
            blend, registry.refiner_name, lambda: Passes(registry.refiner(), LATER_PASSES), larger
        )
    if generator:
        # Band by band it flickers, and `motion` has already asked it once.
        kinds, gain = (["unseen"], 0.15) if moving else (["seen"], 0.04)
        enter_if_promising(blend, "picec", generator, kinds, gain)


def enter_other_views(blend: Blend, registry: Registry, kinds: Collection[str]) -> None:
    """The refiner with the rows or columns as its bands, or with one channel at a time."""
    bands, channels = len(blend.trial), blend.tensor.channels
    views: list[Callable[[Prior], Prior]] = []
    if 1 < channels < bands:
        views = [ByChannel]
    elif bands >= VOLUME:
        views = [partial(Swapped, axis=axis) for axis in (1, 2)]
    for view in views:
        make = partial(Passes, view(registry.refiner()), (1, 1))
        if enter_if_promising(blend, registry.refiner_name, make, kinds).mixed > 0.99:
            break


def _work(blend: Blend, kinds: Collection[str]) -> int:
    return sum(blend.trial[window].numel() for window in TILING(blend.gaps(kinds)))


def _enter_or_try(
    blend: Blend, name: str, make: Callable[[], Candidate], kinds: Collection[str]
) -> None:
    """A crop says little about holes, so it decides only where all of them would take long."""
    if _work(blend, kinds) <= USUAL_WORK:
        blend.enter(name, make(), kinds)
    else:
        enter_if_promising(blend, name, make, kinds)
