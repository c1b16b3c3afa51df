"""Choosing among candidates by their errors on held-out entries, for `dap` and `auto`."""

import math
from collections.abc import Collection, Iterable
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from lrtc.methods.candidates import Candidate
from lrtc.operators.tiling import Window, tile_shape, windows
from lrtc.problem.gap_kinds import Gaps, split_gaps
from lrtc.problem.holdout import draw_holdout
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.solvers.base import Residuals

T = TypeVar("T")

KINDS = Gaps._fields
HOLES = ("seen", "unseen")
EXACT = 1e-5
"""An RMS error that leaves nothing worth gaining in float32."""
LEAST_SHARE = 0.04
LEAST_GAIN = Gaps(seen=0.03, unseen=0.03, scattered=0.005, lost=0.02)
"""The share of the squared error that a candidate must remove. Holes give few independent samples,
so a small gain on them is mostly chance."""


class Score(NamedTuple):
    """Squared errors, as multiples of the blend's."""

    alone: float
    mixed: float


def best_share(current: Tensor, new: Tensor, least_gain: float = 0.0) -> float:
    """The share of the `new` errors, from 0 to 1, whose mix with the `current` ones is smallest."""
    step = (new - current).double()
    share = float(-(current * step).sum() / step.square().sum().clamp_min(1e-30))
    share = 0.0 if not share >= LEAST_SHARE else 1.0 if share > 1 - LEAST_SHARE else share
    helps = _squares(current + share * step) < (1 - least_gain) * _squares(current)
    return share if helps else 0.0


def _squares(errors: Tensor) -> float:
    return float(errors.square().sum()) + 1e-24


def _distance(first: Tensor, second: Tensor, places: Tensor) -> float:
    return float((first.take(places) - second.take(places)).square().mean().sqrt())


class Blend:
    """A running mix of candidates, with shares of its own for each kind of gap.

    `trial` is made without the held-out entries, and decides. `final` is made with them.
    """

    def __init__(self, tensor: MaskedTensor) -> None:
        gaps = split_gaps(tensor)
        held = draw_holdout(tensor, gaps)
        self.kind = torch.zeros_like(tensor.missing, dtype=torch.uint8)
        """Each wanted or held-out entry's place in `KINDS`, from 1."""
        for number, (gap, entries) in enumerate(zip(gaps, held, strict=True), 1):
            self.kind.masked_fill_(gap | entries, number)
        self.counts = Gaps(*(int(gap.count_nonzero()) for gap in gaps))
        self.held = Gaps(*(entries.flatten().nonzero()[:, 0] for entries in held))
        self.tensor, self.hidden = tensor, tensor.hiding((self.kind > 0) & ~tensor.missing)
        self.trial, self.final = self.hidden.start(), tensor.start()
        self.parts = {kind: {"interpolation": 1.0} for kind in KINDS}
        self.difficulty = dict.fromkeys(KINDS, 1.0)
        """How much more the last candidate changed the real gaps than the held-out ones."""
        self.history: list[Residuals] = []
        self.outcomes: set[bool | None] = set()
        self.guesses: dict[str, tuple[Tensor, Tensor]] = {}
        """The candidates' own ideas of their errors, in the trial and in the end."""

    def present(self, kinds: Collection[str] = KINDS) -> list[str]:
        return [kind for kind in kinds if getattr(self.counts, kind)]

    def gaps(self, kinds: Collection[str]) -> Tensor:
        """The wanted and the held-out entries of these `kinds`."""
        gaps = torch.zeros_like(self.tensor.missing)
        for kind in self.present(kinds):
            gaps |= self.kind == KINDS.index(kind) + 1
        return gaps

    def errors(self, estimate: Tensor, kind: str) -> Tensor:
        places = getattr(self.held, kind)
        return estimate.take(places) - self.tensor.values.take(places)

    def rms(self, kinds: Collection[str] = KINDS) -> float:
        """Of the trial. It is NaN if nothing could be held out."""
        return float(
            torch.cat([self.errors(self.trial, kind) for kind in kinds]).square().mean().sqrt()
        )

    def enter(
        self,
        name: str,
        candidate: Candidate,
        kinds: Collection[str] = KINDS,
        untested: float = 0.0,
        forced: bool = False,
    ) -> None:
        """Mix a candidate in. Where nothing could be held out, its share is `untested`."""
        if not (kinds := self.present(kinds)) or (self.rms(kinds) <= EXACT and not forced):
            return
        trial, shares = candidate.trial(self.hidden, self.trial, self.gaps(kinds)), {}
        for kind in kinds:
            current, new = self.errors(self.trial, kind), self.errors(trial, kind)
            share = best_share(current, new, getattr(LEAST_GAIN, kind)) if len(new) else untested
            if share := 1.0 if forced else share:
                shares[kind] = share
                parts = {other: part * (1 - share) for other, part in self.parts[kind].items()}
                self.parts[kind] = parts | {name: parts.get(name, 0) + share}
        if shares:
            self._accept(name, candidate, trial, shares)

    def _accept(
        self, name: str, candidate: Candidate, trial: Tensor, shares: dict[str, float]
    ) -> None:
        guess, wanted = candidate.deviation, self.gaps(shares) & self.tensor.missing
        final = candidate.final(self.tensor, self.final, trial, wanted)
        for kind, share in shares.items():
            gaps, held = self.gaps([kind]), getattr(self.held, kind)
            real = (
                (gaps & wanted).flatten().nonzero()[:: getattr(self.counts, kind) // 10**5 + 1, 0]
            )
            apart = _distance(final, self.final, real), _distance(trial, self.trial, held)
            self.difficulty[kind] = apart[0] / apart[1] if apart[1] > 0 else 1.0
            for blend, new in ((self.trial, trial), (self.final, final)):
                torch.where(gaps, new if share == 1 else blend.lerp(new, share), blend, out=blend)
        self.history += candidate.history
        self.outcomes.add(candidate.converged)
        if guess is not None and candidate.deviation is not None:
            self.guesses[name] = guess, candidate.deviation

    def sample(
        self, candidate: Candidate, kinds: Collection[str], entries: int, bands: int
    ) -> Score:
        """How the candidate does on the crop where the blend is worst, since most is to gain."""
        if not self.rms(kinds := self.present(kinds)) > EXACT:
            return Score(math.inf, 1.0)
        gaps = self.gaps(kinds)
        window = self._worst(kinds, tile_shape(gaps.shape, entries, bands))
        held = gaps[window] & ~self.tensor.missing[window]
        start, truth = self.trial[window].contiguous(), self.tensor.values[window]
        trial = candidate.trial(self.hidden.crop(window), start, gaps[window].contiguous())
        current, new = ((estimate - truth)[held] for estimate in (start, trial))
        mixed = current.lerp(new, best_share(current, new))
        return Score(*(_squares(errors) / _squares(current) for errors in (new, mixed)))

    def _worst(self, kinds: Collection[str], tile: tuple[int, int, int]) -> Window:
        places = torch.cat([getattr(self.held, kind) for kind in kinds])
        squares = torch.cat([self.errors(self.trial, kind) for kind in kinds]).square()
        step, shape = len(places) // 20_000 + 1, self.trial.shape
        points = np.array(np.unravel_index(places[::step].cpu().numpy(), shape)).T
        weights = squares[::step].cpu().numpy()

        def total(window: Window) -> float:
            low, high = zip(*((span.start, span.stop) for span in window), strict=True)
            return weights[((points >= low) & (points < high)).all(axis=1)].sum()

        return max(
            windows(shape, tile, [side // 4 for side in tile], self.tensor.channels), key=total
        )

    def best(self, options: Iterable[tuple[T, Tensor]]) -> Gaps[T]:
        """For each kind, the name of the trial estimate that errs least; the first if all tie."""
        table = [
            (name, [_squares(self.errors(estimate, kind)) for kind in KINDS])
            for name, estimate in options
        ]
        return Gaps(*(min(table, key=lambda row: row[1][k])[0] for k in range(len(KINDS))))

    @property
    def shares(self) -> dict[str, float]:
        """Over all wanted entries."""
        totals: dict[str, float] = {}
        for parts, count in zip(self.parts.values(), self.counts, strict=True):
            for name, part in parts.items():
                totals[name] = totals.get(name, 0) + part * count / sum(self.counts)
        return {name: share for name, share in totals.items() if share > 0.005}

    @property
    def converged(self) -> bool | None:
        return next((state for state in (False, None) if state in self.outcomes), True)
