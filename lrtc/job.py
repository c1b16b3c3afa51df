"""What the caller of `lrtc.complete` asked for, applied to one plain array at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from lrtc.methods.result import Completion
from lrtc.methods.solve import solve
from lrtc.motion.tracking import track_mask
from lrtc.priors.registry import Registry
from lrtc.problem.axes import BandAxis, inverse, public_order
from lrtc.problem.limits import check_size, check_whole_size
from lrtc.problem.missing import as_frames, marked_entries, missing_entries, widened
from lrtc.settings import Auto, Method
from picec.errors import InputError
from picec.utils.arrays import as_array
from picec.utils.containers import like
from picec.utils.device import pick_device


@dataclass(frozen=True)
class Job:
    """It holds no network, so that it can be sent to another process."""

    method: Method
    weights: Sequence[str | Path] = ()
    prior: Any = None
    device: str | torch.device | None = None
    period: int | None = None
    bounds: tuple[float, float] | None = None
    dilate: int = 0
    track: bool = False
    tabular: bool | None = None
    """Whether a matrix is known to be a table, whose columns are not each other's neighbours."""
    labels: bool | None = None
    """Whether the values are known to be classes."""

    def __post_init__(self) -> None:
        for name, least in (("period", 2), ("dilate", 0)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | np.integer) and value >= least):
                raise InputError(f"{name} is a whole number of at least {least}, not {value!r}")
        if self.period and not isinstance(self.method, Auto):
            raise InputError("only the method auto takes a period")

    def knowing(self, period: int | None, **facts: Any) -> "Job":
        """With what the data's labels say. The caller's own period goes first."""
        found = period if isinstance(self.method, Auto) else None
        return replace(self, period=self.period or found, **facts)

    def run(
        self, data: Any, missing: Any = None, keep_missing: Any = None, band_axis: BandAxis = None
    ) -> Completion:
        """`data` is NumPy or torch, and the masks are in the order of its axes."""
        array = as_array(data)
        order = public_order(array.shape, band_axis)
        values = array.transpose(order)
        check_size(values.shape)
        if not isinstance(self.method, Auto):
            check_whole_size(values.shape)
        drawn, kept = (
            None if mask is None else marked_entries(mask, array.shape, band_axis).transpose(order)
            for mask in (missing, keep_missing)
        )
        result = self.solve(np.ma.getdata(values), self.gaps(values, drawn, kept), kept)
        back, errors = inverse(order), result.uncertainty
        return replace(
            result,
            data=like(data, result.data.transpose(back)),
            uncertainty=None if errors is None else like(data, errors.transpose(back), typed=False),
        )

    def gaps(
        self, values: np.ndarray, drawn: np.ndarray | None, kept: np.ndarray | None
    ) -> np.ndarray:
        """All that is missing, after tracking and widening. Everything is in the public layout."""
        if self.track:
            drawn = _tracked(values, drawn)
        gaps = missing_entries(values, drawn)
        if self.dilate:
            holes = gaps if kept is None else gaps & ~kept
            holes = widened(holes[:, None] if self.tabular else holes, self.dilate)
            gaps |= holes.reshape(gaps.shape)
        return gaps

    def solve(self, values: np.ndarray, gaps: np.ndarray, kept: np.ndarray | None) -> Completion:
        return solve(
            values,
            gaps,
            self.method,
            self.registry(),
            period=self.period,
            bounds=self.bounds,
            keep_missing=kept,
            table=self.tabular,
            labels=self.labels,
        )

    def registry(self) -> Registry:
        registry = Registry(pick_device(self.device), self.weights, self.prior)
        registry.check_used_by(self.method)
        return registry


def _tracked(values: np.ndarray, drawn: np.ndarray | None) -> np.ndarray:
    """What is `drawn` on some frames, on all. The same mask on every frame is the first one's."""
    if drawn is None or values.ndim < 3:
        raise InputError("tracking needs a video, and a mask of what to follow")
    marked = np.asarray(as_frames(drawn).any(axis=1))
    if (marked == marked[0]).all():
        marked[1:] = False
    tracked = np.empty(values.shape, bool)
    frames = as_frames(np.ma.getdata(values)).transpose(0, 2, 3, 1)
    as_frames(tracked)[:] = track_mask(frames, marked)[:, None]
    return tracked
