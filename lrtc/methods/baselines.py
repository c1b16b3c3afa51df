"""The compared methods of section 4, and t-CTV, each as a list of penalties."""

from functools import partial

from torch import Tensor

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


def _norms(task: MaskedTensor, method: LowRank) -> list[Regularizer]:
    transform, bands = partial(new_transform, method.transform), len(task.data)
    match method.norm:
        case "unfoldings":
            return [UnfoldingNorm(axis) for axis in range(3)]
        case "framelet":
            return [FrameletNorm(framelet(bands, FRAMELET_LEVELS).to(task.data))]
        case "gradients":
            # The channels of a colour picture are not a smooth sequence.
            strides = {0: task.channels, 1: 1, 2: 1} if bands > 3 else {1: 1, 2: 1}
            return [GradientNorm(transform(), k, 1 / len(strides), strides[k]) for k in strides]
        case _:
            return [TubalNorm(transform())]


def begin(
    task: MaskedTensor, method: LowRank, registry: Registry, start: Tensor | None = None
) -> ConsensusAdmm:
    samples, penalties = task.samples(), _norms(task, method)
    if method.sigma:
        mean, denoise = samples.mean, BandDenoiser(registry.network("denoiser"))
        penalties.append(PluggedIn(lambda x: denoise(x + mean, method.sigma) - mean))
    return ConsensusAdmm(samples, task.start() if start is None else start, penalties, method)
