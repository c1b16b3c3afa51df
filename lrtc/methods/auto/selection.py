"""`auto`: hold out some observed entries, and blend the candidates that restore them best."""

from dataclasses import replace
from functools import partial
from typing import Any, cast

import torch

from lrtc.admm import Admm
from lrtc.methods import baselines
from lrtc.methods.auto.uncertainty import expected_errors
from lrtc.methods.blending import EXACT, HOLES, KINDS, Blend, Score
from lrtc.methods.candidates import LARGE, Annealed, Candidate, Convex, OnePass, Passes
from lrtc.methods.inpainters import CROP, enter_if_promising, enter_inpainters, enter_other_views
from lrtc.methods.result import Completion
from lrtc.operators.tiling import Tiling, surroundings
from lrtc.priors.denoisers import CubeDenoiser, EigenDenoiser, Flipping
from lrtc.priors.inpainters import TablePrior
from lrtc.priors.linear import seasonal
from lrtc.priors.registry import Registry
from lrtc.problem.data_kinds import NARROWEST_PICTURE
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.settings import METHODS, LowRank, Solver

PROMISING = Score(alone=1.6, mixed=0.975)
"""The slower low-rank methods are tried if the quickest does better than either of these."""
UNEXPLAINED = 0.3
"""If the blend leaves this share of the variance, the data is no picture, and a crop misleads."""
CHECKED_TABLE = 2**21
"""Entries, up to which other candidates are worth a second run of the estimator for tables."""
MANY_BANDS = 128
"""Past this, a crop has too few pixels to show what a PCA of the bands can do."""
SLOWER_LOW_RANK = ("tnn", "halrtc", "tctv")
CUBE_TILING, EIGEN_TILING = Tiling(2**21, 64), Tiling(2**22, 1024, context=(1024, 32))
CUBE, PICTURE, EIGEN = ((1.0, 0.5), (5, 4)), ((1.5, 0.6), (14, 6)), ((2.2, 0.7), (20, 9))
"""Noise levels as multiples of the blend's error, and steps. StackNet gives a picture of three
bands or fewer a poorer start, so that takes more."""


def complete(tensor: MaskedTensor, registry: Registry, period: int | None) -> Completion:
    window = surroundings(tensor.wanted, tensor.channels)
    blend = Blend(tensor.crop(window))
    enter_inpainters(blend, registry)
    if len(blend.trial) == 1:
        enter_if_promising(blend, "table", lambda: OnePass(TablePrior(period)), gain=0.1)
    elif period:
        blend.enter("seasons", OnePass(partial(seasonal, period=period)))
    # On the scattered entries of one channel, another view adds nothing to what the denoisers do.
    enter_other_views(blend, registry, KINDS if tensor.channels > 1 else (*HOLES, "lost"))
    if blend.counts.scattered or 0 < blend.counts.seen < LARGE:
        _enter_denoisers(blend, registry)
    _enter_low_rank(blend)
    if registry.own_prior:
        blend.enter("prior", OnePass(registry.own_prior), untested=1.0)

    estimate, uncertainty = tensor.values.clone(), torch.zeros_like(tensor.values)
    estimate[window], uncertainty[window] = blend.final, expected_errors(blend)
    return Completion(
        estimate,
        blend.history,
        converged=blend.converged,
        uncertainty=uncertainty,
        blend=blend.shares,
    )


def complete_table(tensor: MaskedTensor, registry: Registry, period: int | None) -> Completion:
    """The estimator for tables holds out gaps, blends and calibrates on its own.

    A matrix with many columns may also be of low rank, or a picture after all.
    """
    prior, values = TablePrior(period), tensor.values
    if min(values.shape[1:]) < NARROWEST_PICTURE or values.numel() > CHECKED_TABLE:
        estimate, deviation = prior.with_deviation(values, tensor.missing)
        return Completion(estimate, uncertainty=deviation, blend={"table": 1.0})
    blend = Blend(tensor)
    blend.enter("table", OnePass(prior), forced=True)
    enter_if_promising(blend, "tnn", partial(_convex, "tnn"), gain=0.2)
    if blend.sample(refiner := Passes(registry.refiner(), (2, 1)), KINDS, *CROP).mixed < 0.7:
        blend.enter(registry.refiner_name, refiner)
    alone = blend.shares.keys() == {"table"}
    deviation = blend.guesses["table"][1] if alone else expected_errors(blend)
    return Completion(
        blend.final,
        blend.history,
        converged=blend.converged,
        uncertainty=deviation,
        blend=blend.shares,
    )


def _enter_denoisers(blend: Blend, registry: Registry) -> None:
    def annealed(denoiser: Flipping, tiling: Tiling, plan: tuple[Any, Any]) -> Candidate:
        (first, last), steps = plan
        error = blend.rms(["scattered"] if len(blend.held.scattered) else KINDS)
        return Annealed(denoiser, tiling, (first * error, last * error), steps)

    def eigen() -> Candidate:
        return annealed(EigenDenoiser(registry.network("denoiser")), EIGEN_TILING, EIGEN)

    def cube() -> Candidate:
        plan = CUBE if len(blend.trial) > 3 else PICTURE
        return annealed(CubeDenoiser(registry.network("cubenet")), CUBE_TILING, plan)

    if not blend.rms() > EXACT:
        return
    if not blend.counts.scattered:
        enter_if_promising(blend, "eigen", eigen, ["seen"], gain=0.2)
    elif enter_if_promising(blend, "eigen", eigen, gain=0.08).mixed < 0.8:
        enter_if_promising(blend, "cubenet", cube)
    else:
        blend.enter("cubenet", cube())


def _convex(name: str) -> Candidate:
    if name == "pca-tnn":  # `dap` without its inpainters
        return Convex(partial(Admm, settings=Solver(tolerance=3e-3)))
    # Without a rising mu, which would forget the start.
    method = replace(cast(LowRank, METHODS[name]), rising=False)
    # Its differences wrap around, which would join a gap at one border to the opposite one.
    return Convex(partial(baselines.begin, method=method), mirrored=name == "tctv")


def _enter_low_rank(blend: Blend) -> None:
    kinds = blend.present(("seen", "unseen", "scattered"))
    tensor = blend.tensor
    variance = tensor.spread**2 / int((~tensor.missing).count_nonzero())
    if kinds and blend.rms(kinds) ** 2 > UNEXPLAINED * variance and blend.counts.scattered:
        for name in ("pca-tnn", *SLOWER_LOW_RANK):
            blend.enter(name, _convex(name), kinds)
        return
    before = blend.rms(kinds or KINDS)
    score = enter_if_promising(blend, "pca-tnn", partial(_convex, "pca-tnn"), kinds)
    if blend.counts.scattered and len(blend.trial) > MANY_BANDS and blend.rms(kinds) == before:
        blend.enter("pca-tnn", _convex("pca-tnn"), kinds)
    if score.alone < PROMISING.alone or score.mixed < PROMISING.mixed:
        for name in SLOWER_LOW_RANK:
            enter_if_promising(blend, name, partial(_convex, name), kinds)
