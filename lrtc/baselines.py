"""The compared methods of section 4, and t-CTV, each as a list of penalties."""

from functools import partial

from torch import Tensor

from lrtc.denoisers import BandDenoiser
from lrtc.penalties import (
    FrameletNorm,
    GradientNorm,
    Penalty,
    PluggedIn,
    TubalNorm,
    UnfoldingNorm,
)
from lrtc.settings import LowRank
from lrtc.splitting import Splitting
from lrtc.task import Task
from lrtc.toolbox import Toolbox
from lrtc.transforms import framelet, new_transform

FRAMELET_LEVELS = 2


def _norms(task: Task, method: LowRank) -> list[Penalty]:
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


def begin(task: Task, method: LowRank, toolbox: Toolbox, start: Tensor | None = None) -> Splitting:
    samples, penalties = task.samples(), _norms(task, method)
    if method.sigma:
        mean, denoise = samples.mean, BandDenoiser(toolbox.network("denoiser"))
        penalties.append(PluggedIn(lambda x: denoise(x + mean, method.sigma) - mean))
    return Splitting(samples, task.start() if start is None else start, penalties, method)
