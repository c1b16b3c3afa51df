"""What the pieces report, as one summary."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from lrtc.methods.result import Completion
from lrtc.pieces.lazy import Box
from lrtc.problem.axes import BandAxis, public_order


class Tally:
    def __init__(self, shape: tuple[int, ...], band_axis: BandAxis) -> None:
        self._order = order = public_order(shape, band_axis)
        self._tube = math.prod(shape[axis] for axis in order[2:])
        # Memory is taken only where it is written to.
        self._filled_of_tube = np.zeros([shape[axis] for axis in order[:2]], np.uint32)
        self._last, self._count, self._pieces, self._empty_tubes = Completion(None), 0, 0, 0
        self._squares = 0.0
        self._blend: Counter[str] = Counter()

    def add(self, box: Box, result: Completion, filled: np.ndarray) -> None:
        """`result` counts where `filled` is True. Both cover `box`."""
        count = int(np.count_nonzero(filled))
        self._last = replace(result, data=None, uncertainty=None)
        self._count, self._pieces = self._count + count, self._pieces + 1
        self._blend.update({name: share * count for name, share in result.blend.items()})
        errors = np.nan if result.uncertainty is None else result.uncertainty[filled]
        self._squares += float(np.square(errors, dtype=float).sum())
        if result.empty_tubes:
            self._count_tubes(box, filled.transpose(self._order))

    def _count_tubes(self, box: Box, filled: np.ndarray) -> None:
        counts = filled.sum(axis=tuple(range(2, filled.ndim)), dtype=np.uint32)
        if filled[0, 0].size < self._tube:  # other pieces hold the rest of these tubes
            totals = self._filled_of_tube[box[self._order[0]], box[self._order[1]]]
            totals += counts
            counts = totals * (counts > 0)
        self._empty_tubes += int(np.count_nonzero(counts == self._tube))

    def summary(self) -> Completion:
        total = replace(self._last, filled=self._count, empty_tubes=self._empty_tubes)
        if self._pieces <= 1:
            return total
        error = math.sqrt(self._squares / (self._count or 1))
        blend = {name: share / (self._count or 1) for name, share in self._blend.most_common()}
        return replace(
            total, history=[], trust=None, error=None if math.isnan(error) else error, blend=blend
        )
