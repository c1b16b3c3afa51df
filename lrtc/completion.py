"""`lrtc.complete`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from lrtc.methods.result import Completion
from lrtc.methods.solve import solve
from lrtc.priors.registry import Registry
from lrtc.problem.axes import BandAxis, inverse, public_order
from lrtc.problem.limits import check_size, check_whole_size
from lrtc.problem.missing import marked_entries, missing_entries, widened
from lrtc.settings import METHODS, Auto, Method
from picec.errors import InputError
from picec.utils.arrays import as_array
from picec.utils.containers import like
from picec.utils.device import pick_device
from picec.utils.progress import showing_progress


def complete(
    data: Any,
    missing: Any = None,
    method: str | Method = "auto",
    *,
    weights: str | Path | Sequence[str | Path] | None = None,
    prior: Any = None,
    device: str | torch.device | None = None,
    progress: bool = False,
    band_axis: BandAxis = None,
    period: int | None = None,
    bounds: tuple[float, float] | None = None,
    keep_missing: Any = None,
    dilate: int = 0,
    track: bool = False,
) -> Completion:
    """Fill the missing entries of a matrix, or of a height x width x bands array or tensor.

    Colour video has a fourth axis. `missing` marks the entries, each one or for all bands alike;
    NaN and `numpy.ma` mark them too. Each of `weights`, a file or a training run, replaces the
    shipped network of its kind. `prior` replaces the inpainters: it is an ONNX file, or a function
    of an estimate in [0, 1] and its boolean gaps, both height x width x bands.
    """
    if isinstance(method, str):
        if method not in METHODS:
            raise InputError(f"the method is one of {', '.join(METHODS)}, not {method}")
        method = METHODS[method]
    if track:
        raise InputError("tracking a mask is not available yet")
    array = as_array(data)
    order = public_order(array.shape, band_axis)
    values = np.ma.getdata(array).transpose(order)
    check_size(values.shape)
    if not isinstance(method, Auto):
        check_whole_size(values.shape)
    sources = [weights] if isinstance(weights, str | Path) else weights or []
    registry = Registry(pick_device(device), sources, prior)
    registry.check_used_by(method)
    gaps = widened(missing_entries(array, missing, band_axis).transpose(order), dilate)
    if keep_missing is not None:
        keep_missing = marked_entries(keep_missing, array.shape, band_axis).transpose(order)
    with showing_progress(progress):
        result = solve(
            values, gaps, method, registry, period=period, bounds=bounds, keep_missing=keep_missing
        )
    back, errors = inverse(order), result.uncertainty
    return replace(
        result,
        data=like(data, result.data.transpose(back)),
        uncertainty=None if errors is None else like(data, errors.transpose(back), typed=False),
    )
