"""`lrtc.complete`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from lrtc.job import Job
from lrtc.methods.result import Completion
from lrtc.problem.axes import BandAxis
from lrtc.settings import METHODS, Method
from picec.errors import InputError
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
    labels: bool | None = None,
) -> Completion:
    """Fill the missing entries of a matrix, a height x width x bands array, or one of four axes.

    `data` is NumPy, torch, pandas or xarray, and comes back as it came. `missing` marks the
    entries, each one or for all bands alike; NaN and `numpy.ma` mark them too.

    Args:
        weights: Files or training runs. Each replaces the shipped network of its kind.
        prior: Replaces the inpainters: an ONNX file, or a function of an estimate in [0, 1] and
            its boolean gaps, both height x width x bands.
        band_axis: The axis of the bands or frames, or of a table's columns, if that is not the
            last and no name says so. Of four axes it may be a pair: the bands, then time.
        period: The number of rows or frames after which the data repeats.
        bounds: The least and the greatest value that a fill may have.
        keep_missing: A mask of entries to leave empty, and out of the fit.
        dilate: Widens the holes by this many pixels in each frame, or rows in a table.
        track: Follows what `missing` marks on some frames through the others. A mask that is the
            same for all frames counts as drawn on the first.
        labels: Whether the values are class codes. By default they decide.
    """
    if isinstance(method, str):
        if method not in METHODS:
            raise InputError(f"the method is one of {', '.join(METHODS)}, not {method}")
        method = METHODS[method]
    sources = [weights] if isinstance(weights, str | Path) else weights or []
    job = Job(method, sources, prior, device, period, bounds, dilate, track, labels=labels)
    with showing_progress(progress):
        if _is_from("pandas", data, "DataFrame", "Series"):
            from lrtc.labelled.frames import complete_frame

            return complete_frame(job, data, missing, keep_missing, band_axis)
        if _is_from("xarray", data, "DataArray", "Dataset"):
            from lrtc.labelled.arrays import complete_labelled

            return complete_labelled(job, data, missing, keep_missing, band_axis)
        return job.run(data, missing, keep_missing, band_axis)


def _is_from(library: str, data: Any, *classes: str) -> bool:
    """Without importing `library`: whoever holds its data has done that."""
    return any(isinstance(data, getattr(sys.modules.get(library), name, ())) for name in classes)
