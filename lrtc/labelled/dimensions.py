"""What the names of a DataArray's dimensions say. No torch is imported."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import xarray as xr

from lrtc.problem.axes import BandAxis, listed, public_order
from picec.errors import InputError

SPACE, UNKNOWN, SITE, BAND, TIME = range(5)
"""From the most to the least likely to be a side of a picture."""
NAMES = {
    SPACE: "x y lat lon latitude longitude rlat rlon row col column height width line sample "
    "south_north west_east northing easting",
    SITE: "station site sensor location gauge",
    BAND: "band bands channel channels wavelength wl variable feature z slice level lev plev depth "
    "pressure_level member number realization rgb",
    TIME: "time t times date datetime valid_time frame frames step day month year",
}


def role(array: xr.DataArray, dim: Hashable) -> int:
    if dim in array.coords:
        coordinate = array[dim]
        if coordinate.dtype.kind in "mM" or isinstance(array.indexes.get(dim), xr.CFTimeIndex):
            return TIME
        if (axis := coordinate.attrs.get("axis")) in ("X", "Y", "Z", "T"):
            return {"Z": BAND, "T": TIME}.get(axis, SPACE)
    name = str(dim).lower()
    return next((role for role, names in NAMES.items() if name in names.split()), UNKNOWN)


@dataclass(frozen=True)
class Layout:
    """A DataArray as a table, or as height x width x bands with perhaps time before the bands."""

    dims: tuple[Hashable, ...]
    """In the public order, with those of length one last."""
    sizes: tuple[int, ...]
    shape: tuple[int, ...]
    """With the columns of a table, or the dimensions from the fourth on, merged."""
    time: Hashable | None
    tabular: bool

    @classmethod
    def of(cls, array: xr.DataArray, band_axis: BandAxis = None) -> "Layout":
        if band_axis is None:
            long = [dim for dim in array.dims if array.sizes[dim] > 1] or [*array.dims]
        else:
            long = _ordered_by_user(array, band_axis)
        roles = {dim: role(array, dim) for dim in long}
        time = next((dim for dim in long if roles[dim] == TIME), None)
        tabular = len(long) == 1
        if band_axis is None and len(long) > 1:
            picture = sorted(long, key=roles.__getitem__)[:2]
            placeless = time is not None and SPACE not in roles.values()
            tabular = roles[picture[1]] > UNKNOWN and (placeless or len(long) == 2)
            first = [time or picture[0]] if tabular else [dim for dim in long if dim in picture]
            rest = [dim for dim in long if dim not in first]
            long = first + sorted(rest, key=lambda dim: dim != time)
        elif len(long) == 2:
            tabular, time = True, long[0] if time == long[0] else None
        dims = (*long, *(dim for dim in array.dims if dim not in long))
        sizes, apart = tuple(array.sizes[dim] for dim in dims), min(len(long) - 1, 3)
        apart = 1 if tabular else apart
        return cls(dims, sizes, (*sizes[:apart], math.prod(sizes[apart:])), time, tabular)

    def plain(self, array: xr.DataArray) -> Any:
        """Its NumPy or Dask array."""
        return array.transpose(*self.dims).data.reshape(self.shape)

    def restored(self, values: Any, template: xr.DataArray) -> xr.DataArray:
        order = [self.dims.index(dim) for dim in template.dims]
        return template.copy(data=values.reshape(self.sizes).transpose(order))


def _ordered_by_user(array: xr.DataArray, band_axis: BandAxis) -> list[Hashable]:
    given = listed(band_axis)
    if unknown := [axis for axis in given if isinstance(axis, str) and axis not in array.dims]:
        raise InputError(f"there is no dimension {unknown[0]!r} among {array.dims}")
    axes = [array.get_axis_num(axis) if isinstance(axis, str) else axis for axis in given]
    times = [axis for axis, dim in enumerate(array.dims) if role(array, dim) == TIME]
    if array.ndim == 4 and len(axes) == 1 and axes[0] in range(-4, 4):
        axes += [axis for axis in times if axis != axes[0] % 4][:1]
    return [array.dims[axis] for axis in public_order(array.shape, axes)]


def measured_variables(dataset: xr.Dataset) -> list[list[Hashable]]:
    """The variables to fill, in groups: series along one dimension are the columns of one table.

    The bounds of cells and CF's flags are not measurements.
    """
    links = ("bounds", "climatology")
    bounds = {
        str(source[link])
        for variable in dataset.variables.values()
        for source in (variable.attrs, variable.encoding)
        for link in links
        if link in source
    }
    groups: dict[Hashable, list[Hashable]] = {}
    for name, variable in dataset.data_vars.items():
        numbers = variable.dtype.kind in "iuf" and variable.size > 1
        if numbers and name not in bounds and "flag_meanings" not in variable.attrs:
            series = variable.ndim == 1 and variable.chunks is None
            groups.setdefault(variable.dims if series else name, []).append(name)
    return list(groups.values())
