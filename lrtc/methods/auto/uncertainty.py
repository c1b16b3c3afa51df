"""Each filled entry's expected RMS error, learnt from the errors on the held-out entries.

For each kind of gap, the error is modelled as a product of powers of some cues.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from lrtc.methods.auto.cues import cues, usual_powers
from lrtc.methods.blending import HOLES, Blend
from lrtc.operators.smoothing import smooth

FEWEST = 6
"""Held-out entries, below which no estimate is honest."""
FEWEST_BANDS = 3
MOST = 40_000
CHANCE = 1.5
RIDGE = {"scattered": 0.002, "seen": 0.1, "unseen": 0.3, "lost": 0.05}
COVERED = {
    "scattered": (0.93, 0.97),
    "seen": (0.955, 0.98),
    "unseen": (0.965, 0.985),
    "lost": (0.945, 0.97),
}
"""The share of held-out errors within twice the estimate. Holes give few independent samples, so
theirs is higher, to hold on the real ones too."""


def expected_errors(blend: Blend) -> Tensor:
    """Zero outside the gaps, and NaN for a kind of which too little could be held out."""
    tensor, holes = blend.tensor, blend.gaps(HOLES)
    guesses = list(blend.guesses.values())
    usual = usual_powers(len(guesses))
    result = np.zeros(tensor.values.shape, np.float32)
    for kind in blend.present():
        gaps = blend.gaps([kind])
        held, wanted = (gaps & ~tensor.missing).cpu().numpy(), (gaps & tensor.missing).cpu().numpy()
        if kind == "lost" and _too_few_bands(held, wanted, tensor.channels):
            result[wanted] = _leave_one_out(blend).cpu().numpy()[wanted]
            continue
        errors = blend.errors(blend.trial, kind).abs().cpu().numpy()
        if len(errors) < FEWEST:
            result[wanted] = np.nan
            continue
        floor = 0.05 * float(errors.mean()) + 1e-9
        trial = cues(
            blend.trial, blend.hidden, holes, torch.from_numpy(held), [g[0] for g in guesses], floor
        )
        samples = np.concatenate([planes[:, held[box]] for box, planes in trial], axis=1)
        step = len(errors) // MOST + 1
        model = _fit(samples[:, ::step].T, errors[::step], usual, floor, kind)
        final = cues(
            blend.final, tensor, holes, torch.from_numpy(wanted), [g[1] for g in guesses], floor
        )
        for box, planes in final:
            np.copyto(result[box], model(planes), where=wanted[box])
        # Real gaps can be harder than their copies in ways that no cue shows, as where they crowd.
        least = blend.rms([kind]) * blend.difficulty[kind] / CHANCE
        if 0 < (stated := np.sqrt(np.square(result[wanted]).mean())) < least:
            result[wanted] *= least / stated
    return torch.from_numpy(result).to(tensor.values.device)


def _fit(
    samples: np.ndarray, errors: np.ndarray, usual: np.ndarray, floor: float, kind: str
) -> Callable[[np.ndarray], np.ndarray]:
    """A gamma regression of the absolute errors, in which no cue may lower them."""
    low, high = np.quantile(samples, (0.001, 0.999), axis=0).astype(np.float32)
    centre = samples.mean(axis=0)
    x, target = (samples - centre).astype(float), errors + floor / 4
    covariance = x.T @ x / len(x)
    ridge = (RIDGE[kind] + 4 / len(x)) * (covariance.diagonal() + 0.05)
    powers = usual.copy()
    for _ in range(8):
        ratio = target / np.exp(x @ powers)
        gradient = x.T @ (ratio / ratio.mean() - 1) / len(x) - ridge * (powers - usual)
        free = (powers > 0) | (gradient > 0)
        system = (covariance + np.diag(ridge))[np.ix_(free, free)]
        powers[free] += np.linalg.solve(system, gradient[free]).clip(-0.4, 0.4)
        powers = powers.clip(0)
    shape = np.exp(x @ powers)
    matching = np.sqrt(np.square(errors, dtype=float).sum() / np.square(shape).sum())
    level = np.clip(matching, *np.quantile(errors / shape, COVERED[kind]) / 2)
    level = (level or matching) * (1 + 2 / len(x) ** 0.5)

    def model(planes: np.ndarray) -> np.ndarray:
        bounded = (np.moveaxis(planes, 0, 2).clip(low - 0.3, high + 0.3) - centre).astype(
            np.float32
        )
        return np.float32(level) * np.exp(bounded @ powers.astype(np.float32))

    return model


def _too_few_bands(held: np.ndarray, lost: np.ndarray, channels: int) -> bool:
    """The channels of a whole frame fail together, and so count as one."""
    frames = np.reshape(lost.any(axis=(1, 2)), (-1, channels)).all(axis=1).any()
    return bool(
        np.count_nonzero(held.any(axis=(1, 2))) < FEWEST_BANDS * (channels if frames else 1)
    )


def _leave_one_out(blend: Blend) -> Tensor:
    """With few bands, one held-out band says little. So each is predicted from its neighbours."""
    tensor, stack = blend.tensor, blend.final
    lost = tensor.lost_bands.view(-1, tensor.channels)
    across = tensor.channels > 1 and (len(lost) == 1 or bool(lost.all(dim=0).any()))
    planes = stack.unflatten(0, (-1, tensor.channels))
    planes, lost = (planes.transpose(0, 1), lost.T) if across else (planes, lost)
    places, result = torch.arange(len(planes)).to(stack), torch.full_like(planes, torch.nan)
    for index in lost.any(dim=1).nonzero()[:, 0].tolist():
        kept = places[~lost[:, lost[index]].any(dim=1)]
        near = kept[(kept - index).abs().argsort()[:8]].sort().values
        if len(near) < 2:
            continue
        known = planes[near.long()]
        steps = known.diff(dim=0)
        inside = near[0] < index < near[-1] and len(near) > 2
        misses = steps.diff(dim=0) / 2 if inside else steps
        reach = float((near - index).abs().min())
        result[index] = 1.2 * reach**0.5 * smooth(misses.square().mean(dim=0), 2, (-2, -1)).sqrt()
    return (result.transpose(0, 1) if across else result).flatten(0, 1)
