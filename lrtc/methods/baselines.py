"""The compared methods of section 4, and t-CTV, each as a list of regularisers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from torch import Tensor

from lrtc.methods.blending import Blend
from lrtc.methods.result import Completion
from lrtc.operators.tiling import tile_shape
from lrtc.operators.transforms import framelet, new_transform
from lrtc.priors.denoisers import BandDenoiser
from lrtc.priors.registry import Registry
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.settings import LowRank
from lrtc.solvers.consensus_admm import ConsensusAdmm
from lrtc.solvers.regularizers import (
    FrameletNorm,
    GradientNorm,
    PluggedIn,
    Regularizer,
    TubalNorm,
    UnfoldingNorm,
)

FRAMELET_LEVELS = 2
DP3LRTC_SETTINGS = ((1.0, 0.1), (2.0, 0.25), (0.3, 0.04))
"""mu and sigma: those published for spectra and for video, and one for a still camera."""
DP3LRTC_TRIAL = (2**16, 64)
"""The entries and bands of the crop on which they are compared."""


def _norms(tensor: MaskedTensor, method: LowRank) -> list[Regularizer]:
    transform, bands = partial(new_transform, method.transform), len(tensor.values)
    match method.norm:
        case "unfoldings":
            return [UnfoldingNorm(axis) for axis in range(3)]
        case "framelet":
            return [FrameletNorm(framelet(bands, FRAMELET_LEVELS).to(tensor.values))]
        case "gradients":
            # The channels of a colour picture are not a smooth sequence.
            strides = {0: tensor.channels, 1: 1, 2: 1} if bands > 3 else {1: 1, 2: 1}
            return [GradientNorm(transform(), k, 1 / len(strides), strides[k]) for k in strides]
        case _:
            return [TubalNorm(transform())]


def begin(
    tensor: MaskedTensor, start: Tensor, method: LowRank, denoiser: BandDenoiser | None = None
) -> ConsensusAdmm:
    terms = _norms(tensor, method)
    if denoiser and (sigma := method.sigma):
        terms.append(PluggedIn(lambda x: denoiser(x + tensor.mean, sigma) - tensor.mean))
    return ConsensusAdmm(tensor, start, terms, method)


def complete(tensor: MaskedTensor, method: LowRank, registry: Registry) -> Completion:
    denoiser = None
    if method.networks:
        denoiser = BandDenoiser(registry.network("denoiser"))
        method = _settled(tensor, method, denoiser)
    solver = begin(tensor, tensor.start(), method, denoiser)
    solver.solve()
    return Completion(solver.estimate, solver.history, converged=solver.converged)


def _settled(tensor: MaskedTensor, method: LowRank, denoiser: BandDenoiser) -> LowRank:
    """An array does not say whether it is video, so what is not given is tried on a crop."""
    options = list(
        dict.fromkeys(
            replace(method, mu=method.mu or mu, sigma=method.sigma or sigma)
            for mu, sigma in DP3LRTC_SETTINGS
        )
    )
    shape = tensor.values.shape
    sides = zip(shape, tile_shape(shape, *DP3LRTC_TRIAL), strict=True)
    crop = tensor.crop(
        tuple(slice((whole - part) // 2, (whole + part) // 2) for whole, part in sides)
    )
    if len(options) == 1 or shape[0] <= 3 or crop.missing.all() or not crop.wanted.any():
        return options[0]
    blend = Blend(MaskedTensor(crop.values, crop.missing))

    def trials() -> Iterator[tuple[LowRank, Tensor]]:
        for option in options:
            (solver := begin(blend.hidden, blend.trial, option, denoiser)).solve(until=30)
            yield option, solver.estimate

    return blend.best(trials())[blend.counts.index(max(blend.counts))]
