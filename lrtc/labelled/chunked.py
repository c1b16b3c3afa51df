"""Dask arrays, which stay lazy: each chunk is completed with a margin from its neighbours."""

from dataclasses import dataclass
from typing import Any

import dask.array as da
import numpy as np

from lrtc.job import Job
from lrtc.methods.result import Completion
from lrtc.pieces.lazy import Box
from lrtc.pieces.plan import MOST_ENTRIES, context
from lrtc.pieces.solving import patches
from lrtc.settings import Auto
from picec.errors import InputError


@dataclass(frozen=True)
class LazyCompletion(Completion):
    """Its `filled` is a Dask scalar, and it has no `error`, `blend` or `history`."""

    def summary(self) -> str:
        return "nothing is filled until the result is computed"


def complete_chunked(job: Job, values: da.Array, drawn: Any, kept: Any) -> Completion:
    """All three have one shape, in the public layout."""
    if job.track:
        raise InputError("tracking needs the whole video: load it first, with .compute()")
    job.registry()  # so that bad weights are refused now
    margins = context(values.shape, period=job.period)
    uncut = {axis for axis, side in enumerate(values.shape) if margins[axis] + job.dilate >= side}
    depth = {
        axis: (margin + job.dilate) * (axis not in uncut) for axis, margin in enumerate(margins)
    }
    chunks: Any = dict.fromkeys(uncut, -1)
    if np.prod(values.rechunk(chunks).chunksize) > MOST_ENTRIES:
        chunks = tuple(chunks.get(axis, "auto") for axis in depth)
    cut = values.rechunk(chunks, block_size_limit=MOST_ENTRIES // 2 * values.itemsize)
    errors = np.result_type(np.float32, values.dtype if values.dtype.kind == "f" else np.float32)
    dtype = np.dtype([("data", values.dtype), ("uncertainty", errors), ("filled", bool)])
    records = da.map_overlap(
        _complete_chunk,
        cut,
        *(da.asarray(mask, chunks=cut.chunks).rechunk(cut.chunks) for mask in (drawn, kept)),
        depth=depth,
        boundary="none",
        meta=np.empty((0,) * values.ndim, dtype),
        job=job,
        margins=margins,
        halo=depth,
        record=dtype,
    )
    data, uncertainty = (records[name].rechunk(values.chunks) for name in ("data", "uncertainty"))
    return LazyCompletion(
        data,
        filled=records["filled"].sum(),
        uncertainty=uncertainty if isinstance(job.method, Auto) else None,
    )


def _complete_chunk(
    values: np.ndarray,
    drawn: np.ndarray,
    kept: np.ndarray,
    job: Job,
    margins: tuple[int, ...],
    halo: dict[int, int],
    record: np.dtype,
    block_info: Any = None,
) -> np.ndarray:
    places, counts = block_info[0]["chunk-location"], block_info[0]["num-chunks"]
    core = tuple(
        slice(depth * (places[axis] > 0), side - depth * (places[axis] < counts[axis] - 1))
        for (axis, depth), side in zip(halo.items(), values.shape, strict=True)
    )
    gaps, wanted = job.gaps(values, drawn, kept), np.zeros(values.shape, bool)
    wanted[core] = (gaps & ~kept)[core]
    if wanted.any() and (gaps | kept).all():
        raise InputError(
            "a chunk has nothing observed in or near it; use larger chunks, or keep_missing"
        )

    def solve(window: np.ndarray, missing: np.ndarray, box: Box) -> Completion:
        return job.solve(window, missing, kept[box] if kept[box].any() else None)

    result = np.zeros(values.shape, record)
    result["data"], result["filled"] = values, wanted
    for patch in patches(values, gaps | kept, solve, margins, wanted):
        for name in ("data", "uncertainty"):
            part = getattr(patch.result, name)
            np.copyto(result[name][patch.box], np.nan if part is None else part, where=patch.filled)
    return result
