"""`auto`: hold out some observed entries, and blend the candidates that restore them best.

Each candidate starts from the blend so far. Those that often add nothing are first tried on a crop.
"""

import math
from dataclasses import replace
from typing import cast

from torch import Tensor

from lrtc.methods.auto.blending import Blend, best_share
from lrtc.methods.auto.candidates import Candidate, Case, ChannelCube, Convex, Cube, Eigen, Learned
from lrtc.methods.outcome import Outcome
from lrtc.operators.smoothing import interpolated
from lrtc.operators.tiling import Window, surroundings, tile_shape, windows
from lrtc.priors.registry import Registry
from lrtc.problem.holdout import Gaps, draw_probes, split_gaps
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.settings import METHODS, LowRank
from lrtc.solvers.base import Residuals

CROP = (2**17, 256)
"""Entries and bands."""
WORTH_RUNNING = 0.96
"""The share of the squared error on the crop that a further candidate may leave."""
LOW_RANK_WITHIN = 1.6
"""The slower low-rank methods are tried if the quickest leaves at most this times that error."""
UNEXPLAINED = 0.3
"""If the networks leave this share of the variance, the data is no picture, and a crop misleads."""
SLOWER_LOW_RANK = ("tnn", "halrtc", "tctv")
CUBE = ((1.5, 0.6), (14, 6))
EIGEN = ((2.2, 0.7), (20, 9))


def complete(task: MaskedTensor, registry: Registry) -> Outcome:
    window = surroundings(task.missing, task.channels)
    part = task.crop(window)
    # Of the data and its negative, both are solved as the darker, so the sign of units is free.
    negated = bool(part.data.sum() > (~part.missing).sum() / 2)
    if negated:
        part = replace(part, data=(1 - part.data).masked_fill_(part.missing, 0))
    outcome = _Contest(part, registry, negated).run()
    estimate = task.data.clone()
    estimate[window] = 1 - outcome.estimate if negated else outcome.estimate
    return replace(outcome, estimate=estimate)


class _Contest:
    def __init__(self, task: MaskedTensor, registry: Registry, negated: bool) -> None:
        self.task, self.registry, self.negated = task, registry, negated
        probes = draw_probes(gaps := split_gaps(task.missing))
        self.probes = probes.seen | probes.unseen | probes.scattered
        trial = task.hiding(self.probes)
        self.blend = Blend(
            task, gaps, probes, interpolated(trial.data[None], trial.missing[None])[0]
        )
        self.unconverged: set[str] = set()

    @property
    def case(self) -> Case:
        return Case(self.task, self.probes, self.blend.trial)

    def run(self) -> Outcome:
        registry, counts = self.registry, self.blend.counts
        cube, holes = Cube(registry, *CUBE), counts.seen or counts.unseen
        # Without a rising mu, which would forget the start.
        slower = {
            name: Convex(registry, replace(cast(LowRank, METHODS[name]), rising=False))
            for name in SLOWER_LOW_RANK
        }
        if holes:  # which a denoiser reaches into only slowly, and a crop says little about
            self._enter("pca-tnn", Learned(registry))
            if counts.seen:
                self._enter("tctv", slower.pop("tctv"))
            if not registry.own_prior:
                self._enter_inpainter()
        self._enter("cubenet", cube, untested=1.0 if counts.scattered else 0.0)
        if 1 < self.task.channels < len(self.task.data):
            self._try("cubenet", ChannelCube(registry, *CUBE))
        self._try("eigen", Eigen(registry, *EIGEN))
        if (
            "pca-tnn" in self.blend.shares
            or self._try("pca-tnn", Learned(registry)) < LOW_RANK_WITHIN
        ):
            for name, candidate in slower.items():
                self._try(name, candidate)
        if registry.own_prior:
            self._enter_inpainter()

        shares, spread = self.blend.shares, self.task.samples().spread
        history = [Residuals(0.0, 0.0, math.sqrt(change) / spread) for change in cube.changes]
        converged = self.unconverged.isdisjoint(shares)
        return Outcome(self.blend.final, history, converged, error=self.blend.error, blend=shares)

    def _enter(self, name: str, candidate: Candidate, untested: float = 0.0) -> None:
        trial, final = candidate(self.case)
        self.blend.add(name, trial, final, untested=untested)
        if not candidate.converged:
            self.unconverged.add(name)

    def _try(self, name: str, candidate: Candidate) -> float:
        """Enter it if it helps on a crop. Gives its squared error there, over the blend's."""
        truth, error = self.task.data[self.probes], self.blend.error
        if len(truth) < 2 or not error:
            return math.inf
        if error**2 > UNEXPLAINED * truth.var() or self.probes.numel() <= CROP[0]:
            self._enter(name, candidate)
            return 0.0
        crop = replace(self.case.crop(_telling_window(self.case)), final=False)
        current, new = ((x - crop.task.data)[crop.probes] for x in (crop.start, candidate(crop)[0]))
        if _squares(current.lerp(new, best_share(current, new))) < WORTH_RUNNING * _squares(
            current
        ):
            self._enter(name, candidate)
        return _squares(new) / _squares(current)

    def _enter_inpainter(self) -> None:
        """PIC-EC on tubes that no band saw. A user's own prior is tried on every kind of gap."""
        blend, own, channels = self.blend, self.registry.own_prior, self.task.channels
        gap, probes = (
            (self.task.missing, self.probes) if own else (blend.gaps.unseen, blend.probes.unseen)
        )
        if not gap.any():
            return
        trial, final = (
            1 - own(1 - estimate, hole, channels)
            if own and self.negated
            else self.registry.for_holes(estimate, hole, channels)
            for estimate, hole in ((blend.trial, gap | probes), (blend.final, gap))
        )
        blend.add(
            "prior" if own else "picec",
            trial,
            final,
            Gaps._fields if own else ("unseen",),
            untested=1.0,
        )


def _squares(errors: Tensor) -> float:
    return float(errors.square().sum()) + 1e-20


def _telling_window(case: Case) -> Window:
    """The crop in which the blend is worst, since that is where most is to be gained."""
    shape, squares = case.start.shape, (case.start - case.task.data).square_().mul_(case.probes)
    tile = tile_shape(shape, *CROP)
    tiles = windows(shape, tile, [side // 2 for side in tile], case.task.channels)
    return max(tiles, key=lambda window: float(squares[window].sum()))
