"""Changes to a large array, kept on disk until it is written."""

import weakref
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from lrtc.pieces.lazy import Box, Lazy, Values, bounds, derived, inside, shifted, sides


def constant(like: Values, value: Any) -> Lazy:
    return derived(like, np.result_type(value), lambda box: np.broadcast_to(value, sides(box)))


class Overlay:
    """Its file has no name, so that nothing is left of it however the process ends."""

    def __init__(self, base: Values, folder: Path | None = None) -> None:
        self.base, self.folder = base, folder
        self._record = np.dtype([("value", base.dtype), ("set", bool)])
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._patches: list[tuple[Box, int]] = []
        self._corners = np.empty((0, 2, base.ndim), int)

    @property
    def values(self) -> Lazy:
        return derived(self.base, self.base.dtype, self._read)

    def put(self, box: Box, values: Any, where: np.ndarray) -> None:
        if (tight := bounds(where)) is None:
            return
        records = np.empty(sides(tight), self._record)
        records["value"] = np.broadcast_to(values, where.shape)[tight]
        records["set"] = where[tight]
        box, offset = shifted(tight, box), self._file.seek(0, 2)
        try:
            self._file.write(records.data)
            self._file.flush()
        except OSError as error:
            raise OSError(
                error.errno, error.strerror, str(self.folder or "the temporary folder")
            ) from error
        self._patches.append((box, offset))

    def _read(self, box: Box) -> np.ndarray:
        if len(self._corners) < len(self._patches):
            new = [_corners(patch) for patch, _ in self._patches[len(self._corners) :]]
            self._corners = np.concatenate([self._corners, new])
        start, stop = _corners(box)
        starts, stops = (
            np.maximum(self._corners[:, 0], start),
            np.minimum(self._corners[:, 1], stop),
        )
        values, met = self.base[box], np.flatnonzero((starts < stops).all(axis=1))
        values = values.copy("K") if len(met) else values
        for index in met:
            patch, offset = self._patches[index]
            shared = tuple(map(slice, starts[index], stops[index]))
            records = np.memmap(self._file, self._record, "r", offset, sides(patch))
            part = records[inside(shared, patch)]
            np.copyto(values[inside(shared, box)], part["value"], where=part["set"])
        return values


def _corners(box: Box) -> list[list[int]]:
    return [[part.start for part in box], [part.stop for part in box]]
