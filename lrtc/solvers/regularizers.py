"""Regularisers f(K X) of tensors (bands, height, width), from which baselines are composed."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from lrtc.observation import Observation
from lrtc.operators.svt import svt, tsvt
from lrtc.operators.transforms import Transform, along_bands


class Regularizer(ABC):
    """K is the identity unless a subclass says otherwise."""

    @abstractmethod
    def prox(self, tensor: Tensor, step: float) -> Tensor:
        """The minimiser of `step * f(z) + |z - tensor|^2 / 2`."""

    def analyse(self, tensor: Tensor) -> Tensor:
        """K."""
        return tensor

    def synthesise(self, analysed: Tensor) -> Tensor:
        """K*."""
        return analysed

    def gram(self, like: Tensor) -> Tensor | float:
        """K*K: a number, or a filter's gains on the frequencies of `rfftn(like)`."""
        return 1.0

    def freedom(self, thresholded: Tensor) -> float:
        """How many numbers describe a result of `prox`, where its rank says that."""
        return math.inf


def _freedom(matrices: Tensor) -> float:
    """As a share of the entries."""
    values, (rows, columns) = torch.linalg.svdvals(matrices), matrices.shape[1:]
    ranks = (values > 1e-5 * values.max()).sum(dim=1)
    return float((ranks * (rows + columns - ranks)).sum()) / matrices.numel()


@dataclass
class Agreement(Regularizer):
    """The measurement as a constraint, on tensors about its mean."""

    observation: Observation

    def prox(self, tensor: Tensor, step: float) -> Tensor:
        return self.observation.project(tensor + self.observation.mean) - self.observation.mean


@dataclass
class TubalNorm(Regularizer):
    """The tensor nuclear norm under a transform."""

    transform: Transform

    def prox(self, tensor: Tensor, step: float) -> Tensor:
        return tsvt(tensor, step, self.transform)

    def freedom(self, thresholded: Tensor) -> float:
        return _freedom(self.transform(thresholded)[0]) * thresholded.numel()


@dataclass
class UnfoldingNorm(Regularizer):
    """HaLRTC: a third of the nuclear norm of the unfolding along `axis`."""

    axis: int

    def prox(self, tensor: Tensor, step: float) -> Tensor:
        moved = tensor.movedim(self.axis, 0)
        return svt(moved.flatten(1)[None], step / 3).view(moved.shape).movedim(0, self.axis)

    def freedom(self, thresholded: Tensor) -> float:
        return _freedom(thresholded.movedim(self.axis, 0).flatten(1)[None].mT) * thresholded.numel()


@dataclass
class FrameletNorm(Regularizer):
    """FTNN: the nuclear norms of the slices under a tight `frame`, which has more than bands."""

    frame: Tensor

    def prox(self, tensor: Tensor, step: float) -> Tensor:
        return svt(tensor, step / math.sqrt(len(tensor)))

    def analyse(self, tensor: Tensor) -> Tensor:
        return along_bands(self.frame, tensor)

    def synthesise(self, analysed: Tensor) -> Tensor:
        return along_bands(self.frame.T, analysed)


@dataclass
class GradientNorm(Regularizer):
    """t-CTV: `weight` times the tensor nuclear norm of the circular difference along `axis`."""

    transform: Transform
    axis: int
    weight: float
    stride: int = 1

    def prox(self, tensor: Tensor, step: float) -> Tensor:
        return tsvt(tensor, self.weight * step, self.transform)

    def analyse(self, tensor: Tensor) -> Tensor:
        return tensor.roll(-self.stride, self.axis) - tensor

    def synthesise(self, analysed: Tensor) -> Tensor:
        return analysed.roll(self.stride, self.axis) - analysed

    def gram(self, like: Tensor) -> Tensor:
        frequencies = torch.fft.rfftfreq if self.axis == 2 else torch.fft.fftfreq
        angles = math.tau * self.stride * frequencies(like.shape[self.axis], device=like.device)
        return (2 - 2 * angles.cos()).view(-1, *[1] * (2 - self.axis))


@dataclass
class PluggedIn(Regularizer):
    """A denoiser in the place of a proximal step."""

    denoise: Callable[[Tensor], Tensor]

    def prox(self, tensor: Tensor, step: float) -> Tensor:
        return self.denoise(tensor)
