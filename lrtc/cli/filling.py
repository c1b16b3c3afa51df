"""One array of a file completed: at once if it is small, and else piece by piece."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from lrtc.cli.gaps import Gaps, apart, union
from lrtc.io import Stored
from lrtc.methods.result import Completion
from lrtc.pieces.lazy import Box, Values, derived, whole
from lrtc.pieces.overlay import Overlay, constant
from lrtc.pieces.plan import context
from lrtc.pieces.solving import Patch, patches
from lrtc.pieces.tally import Tally
from lrtc.problem import limits


@dataclass
class Filled:
    values: Values
    where: Values
    """Which entries were filled."""
    uncertainty: Values | None
    missing: Values | None
    """What was kept missing."""
    summary: Completion


@dataclass
class Filler:
    complete: Callable[..., Completion]
    """`lrtc.complete`, with the user's settings."""
    period: int | None
    scratch: Path
    with_uncertainty: bool
    with_tainted: bool
    """Whether the known entries that the gaps have tainted take the solver's values too."""

    def __call__(self, data: Stored, gaps: Gaps) -> Filled:
        values, shape = data.values, data.values.shape

        def solve(block: np.ndarray, unused: np.ndarray, box: Box) -> Completion:
            keep = None if gaps.keep is None else gaps.keep[box]
            return self._solve(data, block, unused, keep, box)

        wanted, unused = apart(gaps.unused, gaps.keep), gaps.unused
        if gaps.keep is not None:
            unused = union([unused, gaps.keep], values)
        sheet: type[Overlay | _InMemory]
        if math.prod(shape) <= limits.IN_MEMORY_ENTRIES:
            box = whole(shape)
            result = solve(values[box], unused[box], box)
            found, sheet = iter([Patch(box, wanted[box], result)]), _InMemory
        else:
            margins = context(shape, data.band_axis, self.period)
            found, sheet = patches(values, unused, solve, margins, wanted), Overlay
        completed, where = sheet(values, self.scratch), sheet(constant(values, False), self.scratch)
        errors = sheet(constant(values, np.float32(0)), self.scratch)
        tally = Tally(shape, data.band_axis)
        for patch in found:
            box, result = patch.box, patch.result
            filled = patch.filled & gaps.missing[box] if data.taint else patch.filled
            completed.put(box, result.data, patch.filled if self.with_tainted else filled)
            where.put(box, True, filled)
            if self.with_uncertainty:
                errors.put(
                    box, np.nan if result.uncertainty is None else result.uncertainty, filled
                )
            tally.add(box, result, filled)
        missing = None if gaps.keep is None else _both(gaps.missing, gaps.keep)
        return Filled(
            _emptied(completed.values, missing, data.no_data),
            where.values,
            errors.values if self.with_uncertainty else None,
            missing,
            tally.summary(),
        )

    def _solve(
        self, data: Stored, block: np.ndarray, unused: np.ndarray, keep: Any, box: Box
    ) -> Completion:
        result = self.complete(
            data.labelled(block, box) if data.labelled else block,
            unused,
            band_axis=None if data.labelled else data.band_axis,
            period=self.period,
            keep_missing=keep,
            labels=data.labels or None,
        )
        values, errors = np.asarray(result.data).reshape(block.shape), result.uncertainty
        if data.indexed and unused.any():
            values = values.copy()
            values[unused] = _nearest(np.unique(block[~unused]), values[unused])
        errors = None if errors is None else np.asarray(errors).reshape(block.shape)
        return replace(result, data=values, uncertainty=errors)


class _InMemory:
    """As `Overlay`, for an array that is small."""

    def __init__(self, base: Values, folder: Path) -> None:
        self.values = base[whole(base.shape)]

    def put(self, box: Box, values: Any, where: np.ndarray) -> None:
        self.values = self.values.copy("K")
        np.copyto(self.values[box], values, casting="unsafe", where=where)


def _both(missing: Values, keep: Values) -> Values:
    return derived(missing, bool, lambda box: missing[box] & keep[box])


def _emptied(values: Values, missing: Values | None, no_data: float | None) -> Values:
    """With the file's own sign for a gap in what stays missing, if it has one."""
    with np.errstate(invalid="ignore", over="ignore"):
        blank = np.array(np.nan if no_data is None else no_data).astype(values.dtype)
    if missing is None or (values.dtype.kind != "f" and blank.item() != no_data):
        return values
    return derived(values, values.dtype, lambda box: np.where(missing[box], blank, values[box]))


def _nearest(labels: np.ndarray, values: np.ndarray) -> np.ndarray:
    return labels[np.searchsorted((labels[1:] + labels[:-1].astype(float)) / 2, values)]
