"""Any method on a plain array."""

import logging
from dataclasses import replace

import numpy as np
import torch

from lrtc.methods import baselines, dap, paper
from lrtc.methods.auto import selection
from lrtc.methods.result import Completion
from lrtc.priors.registry import Registry
from lrtc.problem.data_kinds import holds_labels, is_table, time_is_last
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.problem.missing import as_frames
from lrtc.problem.normalization import Normalization
from lrtc.settings import Auto, Dap, Inpaint, LowRank, Method, Paper
from picec.errors import InputError

log = logging.getLogger(__name__)


def solve(
    values: np.ndarray,
    missing: np.ndarray,
    method: Method,
    registry: Registry,
    *,
    period: int | None = None,
    bounds: tuple[float, float] | None = None,
    keep_missing: np.ndarray | None = None,
    table: bool | None = None,
    labels: bool | None = None,
) -> Completion:
    """The masks are boolean and have the shape of `values`, which is in the public layout.

    `table` says whether a matrix is a table or a picture, and `labels` whether the values are
    classes. By default the values decide.
    """
    auto, wanted = isinstance(method, Auto), missing
    if bounds is not None and not bounds[0] <= bounds[1]:
        raise InputError(f"the bounds must be a low and a high value, not {bounds}")
    if keep_missing is not None:
        wanted, missing = missing & ~keep_missing, missing | keep_missing
    if missing.all():
        raise InputError("every entry is missing; white, 1 or True marks what is missing")
    if table is None:
        table = values.ndim == 2 and (period is not None or is_table(values, missing))
    filled = int(np.count_nonzero(wanted))

    if labels is None:
        labels = auto and not (table or registry.own_prior) and holds_labels(values, missing)
    if labels and filled:
        from lrtc.methods.labels import nearest_labels

        return replace(nearest_labels(values, missing, wanted), filled=filled)
    if (auto or isinstance(method, Dap)) and not period and time_is_last(values, missing):
        turned = [x.swapaxes(2, 3) for x in (values, missing, wanted)]
        result = _solve(turned[0], turned[1], turned[2], method, registry, period, bounds, table)
        errors = None if result.uncertainty is None else result.uncertainty.swapaxes(2, 3)
        return replace(result, data=result.data.swapaxes(2, 3), uncertainty=errors)
    return _solve(values, missing, wanted, method, registry, period, bounds, table)


def _solve(
    values: np.ndarray,
    missing: np.ndarray,
    wanted: np.ndarray,
    method: Method,
    registry: Registry,
    period: int | None,
    bounds: tuple[float, float] | None,
    table: bool,
) -> Completion:
    auto, filled = isinstance(method, Auto), int(np.count_nonzero(wanted))
    symmetric = auto and not registry.own_prior
    units = Normalization(values, missing, wanted, registry.device, table, symmetric)
    with torch.no_grad(), torch.autocast(registry.device.type, enabled=False):
        if units.constant or not filled:
            zeros = torch.zeros_like(units.tensor.values)
            result = Completion(units.tensor.values, uncertainty=zeros if auto else None)
        elif auto and table and not registry.own_prior:
            result = selection.complete_table(units.tensor, registry, period)
        elif auto:
            result = selection.complete(units.tensor, registry, period)
        else:
            result = _complete(units.tensor, method, registry)
    if result.converged is False:
        log.warning("the solver ran out of iterations without converging")

    result = replace(result, data=units.restore(result.data, bounds), filled=filled)
    if values.ndim > 2 and as_frames(values).shape[0] > 4:
        tubes = as_frames(missing).all(axis=(0, 1)) & as_frames(wanted).any(axis=(0, 1))
        result = replace(result, empty_tubes=int(np.count_nonzero(tubes)))
    if result.uncertainty is None:
        return result
    errors = units.restore_errors(result.uncertainty)
    squares = sum(np.square(frame, dtype=float).sum() for frame in errors)
    error = float(np.sqrt(squares / filled)) if filled and np.isfinite(squares) else None
    return replace(result, uncertainty=errors, error=error)


def _complete(tensor: MaskedTensor, method: Method, registry: Registry) -> Completion:
    if isinstance(method, Dap):
        return dap.complete(tensor, method, registry)
    # The other methods know nothing of a lost frame, so it is left out and interpolated.
    kept = ~tensor.lost_bands.view(-1, tensor.channels)
    frames, channels = kept.any(dim=1), kept.any(dim=0)
    bands = (frames[:, None] & channels).flatten()
    part = tensor.mapped(lambda x: x[bands], int(channels.sum())) if not bands.all() else tensor
    if not part.wanted.any():
        result = Completion(part.values)
    elif isinstance(method, Inpaint):
        result = Completion(paper.inpaint(part, registry))
    elif isinstance(method, Paper):
        result = paper.complete(part, method, registry)
    else:
        assert isinstance(method, LowRank)
        result = baselines.complete(part, method, registry)
    estimate = tensor.values.clone()
    estimate[bands] = result.data
    return replace(result, data=tensor.bridge(estimate))
