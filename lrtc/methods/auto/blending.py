"""A running mix of estimates, weighted by their errors on entries that were held out."""

import math

import torch
from torch import Tensor

from lrtc.problem.holdout import Gaps
from lrtc.problem.masked_tensor import MaskedTensor

LEAST_SHARE = 0.05


def best_share(current: Tensor, new: Tensor) -> float:
    """The share of the `new` errors, from 0 to 1, whose mix with the `current` ones is smallest."""
    step = (new - current).double()
    share = float(-(current * step).sum() / step.square().sum().clamp_min(1e-30))
    return 0.0 if share < LEAST_SHARE else 1.0 if share > 1 - LEAST_SHARE else share


class Blend:
    """Each kind of gap has its own shares, which its own `probes` decide."""

    def __init__(
        self, task: MaskedTensor, gaps: Gaps[Tensor], probes: Gaps[Tensor], start: Tensor
    ) -> None:
        self.task, self.gaps, self.probes = task, gaps, probes
        self.trial, self.final = start, task.merged(start)
        """Made without the probes, and with them."""
        self.counts = Gaps(*(int(gap.count_nonzero()) for gap in gaps))
        self.parts: dict[str, dict[str, float]] = {
            kind: {"interpolation": 1.0} for kind in Gaps._fields
        }

    def errors(self, estimate: Tensor, probes: Tensor) -> Tensor:
        return estimate[probes] - self.task.data[probes]

    def add(
        self,
        name: str,
        trial: Tensor,
        final: Tensor,
        kinds: tuple[str, ...] = Gaps._fields,
        untested: float = 0.0,
    ) -> None:
        """Mix a candidate into some `kinds` of gap. Without probes, its share is `untested`."""
        for kind in kinds:
            gap, probes = getattr(self.gaps, kind), getattr(self.probes, kind)
            current, new = self.errors(self.trial, probes), self.errors(trial, probes)
            share = best_share(current, new) if len(new) else untested
            if share and getattr(self.counts, kind):
                torch.where(gap | probes, self.trial.lerp(trial, share), self.trial, out=self.trial)
                torch.where(gap, self.final.lerp(final, share), self.final, out=self.final)
                parts = {other: part * (1 - share) for other, part in self.parts[kind].items()}
                self.parts[kind] = parts | {name: parts.get(name, 0) + share}

    @property
    def shares(self) -> dict[str, float]:
        """Over all missing entries."""
        totals: dict[str, float] = {}
        for parts, count in zip(self.parts.values(), self.counts, strict=True):
            for name, part in parts.items():
                totals[name] = totals.get(name, 0) + part * count / sum(self.counts)
        return {name: share for name, share in totals.items() if share > 0.005}

    @property
    def error(self) -> float | None:
        """The RMS error to expect, from the kinds that have probes."""
        kinds = [
            (count, probes)
            for count, probes in zip(self.counts, self.probes, strict=True)
            if probes.any()
        ]
        squares = sum(
            count * float(self.errors(self.trial, probes).square().mean())
            for count, probes in kinds
        )
        return math.sqrt(squares / sum(count for count, _ in kinds)) if kinds else None
