"""pandas' DataFrame and Series."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lrtc.job import Job
from lrtc.labelled.columns import is_measurement, names_a_time
from lrtc.labelled.timeline import complete_rows, seconds
from lrtc.methods.result import Completion
from lrtc.problem.axes import BandAxis, public_order
from picec.errors import InputError
from picec.io.mask_reading import as_hole
from picec.utils.arrays import cast

NUMBERS = ("floating", "integer", "mixed-integer-float")


def complete_frame(
    job: Job, data: Any, missing: Any, keep_missing: Any, band_axis: BandAxis
) -> Completion:
    """The measurements are filled. All other columns are untouched, in the uncertainty too."""
    frame = data.to_frame() if data.ndim == 1 else data
    numbers = {
        place: column.to_numpy(float, na_value=np.nan)
        for place, (_, column) in enumerate(frame.items())
        if column.dtype.kind in "iuf"
        or (column.dtype == object and pd.api.types.infer_dtype(column) in NUMBERS)
    }
    turned = public_order(frame.shape, band_axis) == (1, 0) or (
        band_axis is None and seconds(frame.columns) is not None and seconds(frame.index) is None
    )
    # A lone column, or one for each time, was given to be filled whatever its name.
    places = [
        place
        for place, values in numbers.items()
        if turned or frame.shape[1] == 1 or is_measurement(frame.columns[place], values, not place)
    ]
    if not places or frame.empty:
        raise InputError("the table has no column of measurements; are its numbers held as text?")
    values = np.column_stack([numbers[place] for place in places])
    drawn, kept = (_marks(mask, frame, places) for mask in (missing, keep_missing))
    if turned:
        result = complete_rows(job, values.T, drawn.T, kept.T, seconds(frame.columns[places]))
    else:
        result = complete_rows(job, values, drawn, kept, *_times_and_keys(frame, places))

    def labelled(table: np.ndarray, measured: bool) -> Any:
        whole = frame.copy()
        for place, column in zip(places, table if turned else table.T, strict=True):
            old = frame.iloc[:, place]
            whole.isetitem(place, _updated(old, numbers[place], column) if measured else column)
        return whole.iloc[:, 0].rename(data.name) if data.ndim == 1 else whole

    errors = None if result.uncertainty is None else labelled(result.uncertainty, False)
    return replace(result, data=labelled(result.data, True), uncertainty=errors)


def _updated(column: pd.Series, old: np.ndarray, new: np.ndarray) -> pd.Series:
    """Only changed cells are set, since float64 does not hold every 64-bit integer."""
    dtype = np.dtype(
        float if column.dtype == object else getattr(column.dtype, "numpy_dtype", column.dtype)
    )
    result, empty = column.copy(), np.isnan(new)
    changed = np.flatnonzero((new != old) & ~empty)
    result.iloc[changed] = cast(new[changed], dtype)
    return result.mask(empty) if (empty & ~np.isnan(old)).any() else result


def _marks(mask: Any, frame: pd.DataFrame, places: list[int]) -> np.ndarray:
    """Of the columns at `places`. A mask marks cells, of those or of all columns, or whole rows."""
    shape = (len(frame), len(places))
    if mask is None:
        return np.zeros(shape, bool)
    if isinstance(mask, pd.DataFrame | pd.Series):
        if mask.index.is_unique and frame.index.isin(mask.index).all():
            mask = mask.reindex(frame.index)
        elif not (mask.index.equals(frame.index) or isinstance(mask.index, pd.RangeIndex)):
            raise InputError("the mask's index does not match the table's")
        if mask.ndim == 2 and mask.columns.is_unique and mask.columns.isin(frame.columns).all():
            mask = mask.reindex(columns=frame.columns[places], fill_value=False)
        mask = mask.to_numpy(float, na_value=0)
    hole = as_hole(mask)
    if hole.shape == frame.shape:
        return hole[:, places]
    if hole.shape not in (shape, shape[:1]):
        raise InputError(f"the mask has the shape {hole.shape}, but the table needs {frame.shape}")
    return np.broadcast_to(hole.reshape(len(hole), -1), shape)


def _times_and_keys(
    frame: pd.DataFrame, measured: list[int]
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """From the first level or column of times, and the first that tells rows of one time apart."""
    labels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    labels += [frame.iloc[:, place] for place in sorted({*range(frame.shape[1])} - {*measured})]
    times = next((found for label in labels if (found := seconds(label)) is not None), None)
    if times is None or len(distinct := pd.unique(times)) > 0.9 * len(times):
        return times, None
    # The hour beside a date is no key: such rows are one series, in the order that they have.
    for label in (label for label in labels if not names_a_time(label.name)):
        keys = pd.factorize(label.astype(str), use_na_sentinel=False)[0]
        if keys.max() < len(distinct) and pd.MultiIndex.from_arrays([times, keys]).is_unique:
            return times, keys
    return times, None
