"""xarray's DataArray and Dataset."""

import logging
import math
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from lrtc.extras import needing_science
from lrtc.job import Job
from lrtc.labelled.dimensions import Layout, measured_variables
from lrtc.labelled.timeline import Timeline, complete_rows, seconds
from lrtc.methods.result import Completion
from lrtc.problem.axes import BandAxis
from lrtc.problem.missing import channel_axis, entries_equal_to
from picec.errors import InputError, about
from picec.io.mask_reading import as_hole
from picec.utils.arrays import cast

log = logging.getLogger(__name__)

MARKERS = ("_FillValue", "missing_value", "nodata")
"""The attributes that name the value of missing entries, in data that was not decoded."""


def complete_labelled(
    job: Job, data: Any, missing: Any, keep_missing: Any, band_axis: BandAxis
) -> Completion:
    if isinstance(data, xr.Dataset):
        return _complete_dataset(job, data, missing, keep_missing, band_axis)
    if data.dtype.kind not in "buif" or not data.ndim or not data.size:
        raise InputError(f"expected an array of real numbers, not {data.dtype} of {data.shape}")
    layout = Layout.of(data, band_axis)
    drawn, kept = (_marks(mask, data, layout) for mask in (missing, keep_missing))
    drawn, kept = (layout.plain(x.broadcast_like(data)) for x in (drawn | _marked(data), kept))
    values = layout.plain(data)
    times = seconds(data.indexes[layout.time]) if layout.time in data.indexes else None
    if job.labels is None and "flag_values" in data.attrs and not layout.tabular:
        job = replace(job, labels=True)
    if layout.tabular and data.chunks is None:
        result = complete_rows(job, values, np.asarray(drawn), np.asarray(kept), times)
    else:
        in_frames = values.ndim < 4 or channel_axis(layout.shape) == 3
        job = job.knowing(_period(times) if in_frames else None, tabular=layout.tabular or None)
        if data.chunks is None:
            result = job.run(values, np.asarray(drawn), None if keep_missing is None else kept)
        else:
            with needing_science():
                from lrtc.labelled.chunked import complete_chunked
            result = complete_chunked(job, values, drawn, kept)
    errors = None if result.uncertainty is None else _errors(data, layout, result.uncertainty)
    return replace(result, data=layout.restored(result.data, data), uncertainty=errors)


def _period(times: np.ndarray | None) -> int | None:
    """Only of times that are in order, with none skipped."""
    if times is None or (np.diff(times := np.abs(times - times[0])) <= 0).any():
        return None
    line = Timeline.of(times)
    return line.period if line.places[-1] == len(times) - 1 else None


def _errors(data: xr.DataArray, layout: Layout, values: Any) -> xr.DataArray:
    """With the labels and units of `data`, but not its packing or range, which errors lie below."""
    errors = layout.restored(values, data)
    errors.attrs = {k: v for k, v in data.attrs.items() if k in ("units", "grid_mapping", "crs")}
    errors.encoding = {k: v for k, v in data.encoding.items() if k == "grid_mapping"}
    return errors


def _marked(data: xr.DataArray) -> xr.DataArray:
    marked = xr.DataArray(False)
    for value in (value for name in MARKERS for value in np.ravel(data.attrs.get(name, []))):
        if value is not None and not np.isnan(value):
            marked = marked | xr.DataArray(entries_equal_to(data.data, value), dims=data.dims)
    return marked


def _marks(mask: Any, data: xr.DataArray, layout: Layout) -> xr.DataArray:
    """Boolean, over some dimensions of `data`, in the order of its coordinates."""
    if mask is None:
        return xr.DataArray(False)
    if not isinstance(mask, xr.DataArray):
        mask = _named(as_hole(mask), data, layout)
    for dim in mask.dims:
        if dim in mask.indexes and dim in data.indexes:
            mask = mask.isel({dim: _matched(mask.indexes[dim], data.indexes[dim])})
        if mask.sizes[dim] != data.sizes.get(dim):
            raise InputError(f"the mask has {dict(mask.sizes)}, but the data {dict(data.sizes)}")
    hole = as_hole(mask.values) if mask.chunks is None else mask.data != 0
    return xr.DataArray(hole, dims=mask.dims)


def _matched(index: Any, wanted: Any) -> Any:
    """Where each of `wanted` lies in `index`. Coordinates may differ by their rounding."""
    if index.equals(wanted):
        return slice(None)
    places = index.get_indexer(wanted) if index.is_unique else np.array([-1])
    if (places < 0).any() and index.dtype.kind == wanted.dtype.kind == "f" and index.is_unique:
        places = index.astype("f4").get_indexer(wanted.astype("f4"))
    if (places < 0).any():
        raise InputError(f"the mask's coordinate {index.name} does not match the data's")
    return places


def _named(hole: np.ndarray, data: xr.DataArray, layout: Layout) -> xr.DataArray:
    """A plain mask covers all dimensions, or all but the bands, or one picture."""
    for count in (data.ndim, 3, 2):
        dims = [dim for dim in data.dims if dim in layout.dims[:count]]
        if hole.shape == tuple(data.sizes[dim] for dim in dims):
            return xr.DataArray(hole, dims=dims)
    raise InputError(f"the mask has the shape {hole.shape}, but the data {dict(data.sizes)}")


def _complete_dataset(
    job: Job, dataset: xr.Dataset, missing: Any, keep_missing: Any, band_axis: BandAxis
) -> Completion:
    """Each variable by itself, but series along one dimension together."""
    if not (groups := measured_variables(dataset)):
        raise InputError("the Dataset has no variable of measurements")
    largest = max((dataset[names[0]] for names in groups), key=lambda variable: variable.size)
    masks = [
        _named(as_hole(mask), largest, Layout.of(largest, band_axis))
        if mask is not None and not isinstance(mask, xr.DataArray | xr.Dataset)
        else mask
        for mask in (missing, keep_missing)
    ]
    data, errors, results = dataset.copy(), dataset.copy(), []
    for names in groups:
        variables = [dataset[name] for name in names]
        if all(x.chunks is None and x.isnull().all() for x in variables):
            log.warning("%s is left as it is, since it is empty", names[0])
            continue
        with about(", ".join(map(str, names))):
            if len(variables) > 1:
                parts = _complete_series(job, variables, masks)
            else:
                own = [_mask_for(mask, variables[0]) for mask in masks]
                axis = band_axis if variables[0].dims == largest.dims else None
                parts = [complete_labelled(job, variables[0], own[0], own[1], axis)]
        results.append(parts[0])
        for name, part in zip(names, parts, strict=True):
            data[name] = part.data.variable
            unknown = xr.full_like(part.data, np.nan, np.float32)
            errors[name] = (unknown if part.uncertainty is None else part.uncertainty).variable
    if not results:
        raise InputError("every entry is missing")
    stated = any(result.uncertainty is not None for result in results)
    return replace(_merged(results), data=data, uncertainty=errors if stated else None)


def _merged(results: list[Completion]) -> Completion:
    """The counts and the error of all, with the blend and history of the one that filled most."""
    filled = sum(result.filled for result in results)
    if lazy := [result for result in results if type(result) is not Completion]:
        return replace(lazy[0], filled=filled)
    largest = max(results, key=lambda result: result.filled)
    squares = sum(
        x.filled * (np.nan if x.error is None else x.error) ** 2 for x in results if x.filled
    )
    return replace(
        largest,
        filled=filled,
        converged=False if any(x.converged is False for x in results) else largest.converged,
        error=math.sqrt(squares / filled) if filled and math.isfinite(squares) else None,
        empty_tubes=sum(result.empty_tubes for result in results),
    )


def _mask_for(mask: Any, variable: xr.DataArray) -> xr.DataArray | None:
    """A Dataset of masks goes by name, and one mask is for all variables with its dimensions."""
    if isinstance(mask, xr.Dataset):
        return mask.data_vars.get(variable.name)
    return mask if mask is not None and {*mask.dims} <= {*variable.dims} else None


def _complete_series(job: Job, variables: list[xr.DataArray], masks: list[Any]) -> list[Completion]:
    """The same result for each variable, but for its `data` and `uncertainty`."""
    layout, columns = Layout.of(variables[0]), []
    for variable in variables:
        drawn, kept = (_marks(_mask_for(mask, variable), variable, layout) for mask in masks)
        drawn, kept = (x.broadcast_like(variable) for x in (drawn | _marked(variable), kept))
        empty = (drawn | variable.isnull()).all()
        columns.append([x.values for x in (variable.astype(float), drawn, kept | empty)])
    values, holes, left = map(np.column_stack, zip(*columns, strict=True))
    index = variables[0].indexes.get(layout.time)
    result = complete_rows(job, values, holes, left, None if index is None else seconds(index))
    parts = []
    for place, variable in enumerate(variables):
        old, new = variable.values, result.data[:, place]
        changed = (new != values[:, place]) & ((old.dtype.kind == "f") | ~np.isnan(new))
        column = old.copy()
        column[changed] = cast(new[changed], old.dtype)
        errors = result.uncertainty
        errors = None if errors is None else _errors(variable, layout, errors[:, place])
        parts.append(replace(result, data=variable.copy(data=column), uncertainty=errors))
    return parts
