"""The simple priors that a user would script: splines, seasons and regression on other bands."""

from itertools import combinations_with_replacement

import numpy as np
import torch
from torch import Tensor

from lrtc.operators.conjugate_gradients import conjugate_gradients
from lrtc.operators.tiling import Tiling, Window, by_tiles
from lrtc.operators.transforms import principal_axes
from lrtc.problem.masked_tensor import MaskedTensor
from picec.guides.push_pull import smooth_fill

REGRESSION_TILING = Tiling(2**21, 64, (16, 32, 32), (32, 48))
CURVATURE_TILING, CURVATURE_STEPS = Tiling(2**20, 128, context=(8, 8)), 120
TUBE_TILING = Tiling(2**21, 1024, (64, 0, 0), (128, 0))
KNOTS = 8
"""On each side. A farther plane has under 1e-4 of the weight in a cubic spline."""
PREDICTORS, NEIGHBOURHOODS, CURVED = 24, 4, 4
SAMPLES = 6000


def lost_planes(missing: Tensor, axis: int) -> Tensor:
    return missing.all(dim=[other for other in range(3) if other != axis])


def cubic_spline(estimate: Tensor, missing: Tensor, channels: int = 1, axis: int = 0) -> Tensor:
    """Through the other planes, for those across `axis` that are wholly missing."""
    from scipy.interpolate import CubicSpline

    result, stride = estimate.clone(), 1 if axis else channels
    for channel in range(stride):
        planes = result.movedim(axis, 0)[channel::stride]
        lost = lost_planes(missing, axis)[channel::stride].cpu().numpy()
        kept = np.flatnonzero(~lost)
        for index in np.flatnonzero(lost):
            if 0 < (place := int(kept.searchsorted(index))) < len(kept):
                knots = kept[max(place - KNOTS, 0) : place + KNOTS]
                weights = CubicSpline(knots, np.eye(len(knots)))(index)
                planes[index] = sum(w * planes[k] for k, w in zip(knots, weights, strict=True))
    return torch.where(missing, result, estimate)


def between_frames(estimate: Tensor, missing: Tensor, channels: int = 1) -> Tensor:
    """Each pixel linearly between the nearest frames that saw it."""

    def tile(window: Window) -> Tensor:
        x, gaps = (t[window].unflatten(0, (-1, channels)) for t in (estimate, missing))
        count = len(x)
        time = torch.arange(count, device=x.device).view(-1, 1, 1, 1)
        before = torch.where(gaps, -1, time).cummax(dim=0).values
        after = torch.where(gaps, count, time).flip(0).cummin(dim=0).values.flip(0)
        before, after = before.where(before >= 0, after), after.where(after < count, before)
        share = (time - before) / (after - before).clamp_min(1) * (after > before)
        ends = (x.gather(0, place.clamp(0, count - 1)) for place in (before, after))
        return torch.where(before < count, next(ends).lerp(next(ends), share), x).flatten(0, 1)

    return by_tiles(tile, estimate, TUBE_TILING(missing, channels))


def least_curvature(estimate: Tensor, missing: Tensor, channels: int = 1) -> Tensor:
    """The fill with the smallest second differences: a cubic spline, for gaps of any shape.

    Each axis counts by how smooth the data is along it. Conjugate gradients start from `estimate`.
    """

    def tile(window: Window) -> Tensor:
        x, gaps = (t[window].unflatten(0, (-1, channels)) for t in (estimate, missing))
        x = x.clone(memory_format=torch.contiguous_format)
        weights = {k: _smoothness(x, gaps, k) for k in (0, 2, 3) if x.shape[k] > 3}
        top = max(weights.values(), default=1)

        def bending(y: Tensor) -> Tensor:
            total = torch.zeros_like(y)
            for axis, weight in weights.items():
                second = y.diff(2, axis)
                for shift, tap in enumerate((1, -2, 1)):
                    total.narrow(axis, shift, second.shape[axis]).add_(
                        second, alpha=tap * weight / top
                    )
            return total.mul_(gaps)

        return conjugate_gradients(bending, x, -bending(x), CURVATURE_STEPS, 1e-30).flatten(0, 1)

    return by_tiles(tile, estimate, CURVATURE_TILING(missing, channels))


def _smoothness(x: Tensor, missing: Tensor, axis: int) -> float:
    """From runs of three observed entries, or from the estimate as far as those are too few."""
    squares, length = x.diff(2, axis).square(), x.shape[axis] - 2
    seen = ~missing.unfold(axis, length, 1).any(dim=axis).movedim(-1, axis)
    return float((seen.sum() + 20) / (squares[seen].sum() + 20 * squares.mean() + 1e-12))


def seasonal(estimate: Tensor, missing: Tensor, channels: int = 1, period: int = 1) -> Tensor:
    """The mean of the frames a whole number of periods away, plus an interpolated anomaly."""
    usual, step = torch.empty_like(estimate), period * channels
    for phase in (slice(first, None, step) for first in range(min(step, len(estimate)))):
        weights = (~missing[phase]).float() + 1e-3
        usual[phase] = (weights * estimate[phase]).sum(dim=0) / weights.sum(dim=0)
    anomaly = MaskedTensor(estimate - usual, missing, channels)
    return torch.where(missing, usual + anomaly.start(), estimate)


def regression(estimate: Tensor, missing: Tensor, channels: int = 1) -> Tensor:
    """Each band's holes from the bands that saw them, with the misfit at the rim carried inward."""

    def tile(window: Window) -> Tensor:
        stack, holes = estimate[window].contiguous(), missing[window].contiguous()
        result = stack.clone()
        for band in holes.any(dim=(1, 2)).nonzero()[:, 0].tolist():
            result[band] = _regressed(stack, holes, band)
        return result

    return by_tiles(tile, estimate, REGRESSION_TILING(missing, channels))


def _regressed(stack: Tensor, missing: Tensor, band: int) -> Tensor:
    hole, target = missing[band], stack[band]
    known = (~hole).flatten().nonzero()[:, 0]
    others = (missing[:, hole].float().mean(dim=1) < 0.25).nonzero()[:, 0]
    if not len(others) or len(known) < 8:
        return target
    known = known[:: len(known) // SAMPLES + 1]
    samples = stack.flatten(1)[:, known]
    likeness = torch.corrcoef(samples)[band, others].abs().nan_to_num()
    planes = stack[others[likeness.argsort(descending=True)[:PREDICTORS]]]
    features = _features(planes - planes.mean(dim=(1, 2), keepdim=True))[: len(known) // 8]
    x, y = features.flatten(1)[:, known].double(), samples[band].double()
    x, y = x - x.mean(dim=1, keepdim=True), y - y.mean()
    gram = x @ x.T
    gram.diagonal().mul_(1 + 1e-5).add_(1e-12)
    fitted = torch.tensordot(torch.linalg.solve(gram, x @ y).float(), features, 1)
    misfit = smooth_fill((target - fitted)[None, None], hole[None, None])[0, 0]
    return torch.where(hole, fitted + misfit, target)


def _features(planes: Tensor) -> Tensor:
    """The bands, the neighbouring pixels of the best, and products of the leading components."""
    height, width = planes.shape[1:]
    padded = torch.nn.functional.pad(planes[:NEIGHBOURHOODS], (1, 1, 1, 1), "replicate")
    beside = [padded[:, i : i + height, j : j + width] for i, j in ((0, 1), (1, 0), (1, 2), (2, 1))]
    leading = torch.tensordot(principal_axes(planes)[-CURVED:], planes, 1)
    # Bounded, so that a value unlike all known ones is not squared.
    leading = (leading / (3 * leading.std(dim=(1, 2), keepdim=True) + 1e-9)).tanh()
    products = [(a * b)[None] for a, b in combinations_with_replacement(leading, 2)]
    return torch.cat([planes, *beside, *products])
