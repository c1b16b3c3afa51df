"""NetCDF, read through xarray. A result is a copy of its source with the filled entries set."""

import logging
import math
import shutil
import warnings
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import xarray as xr

from lrtc.io.cf import Packing, grid_coordinates, grid_of, with_times
from lrtc.io.stored import Options, Stored, cannot_hold
from lrtc.labelled.dimensions import Layout, measured_variables
from lrtc.pieces.lazy import Box, Lazy, blocks
from lrtc.problem.axes import inverse, public_order
from picec.errors import InputError
from picec.io.atomic import atomic_path

log = logging.getLogger(__name__)

MAX_AXES = 4


@dataclass(frozen=True)
class Part:
    """Where an array lies in a file."""

    path: Path
    group: str
    names: tuple[str, ...]
    """One variable, or several series that are the array's columns."""
    series: bool
    fixed: tuple[int | None, ...]
    """An index for each dimension of the variable that the array does not have."""

    def places(self, box: Box) -> list[tuple[str, tuple[Any, ...], Any]]:
        """Each variable in `box`, the index into it, and the index into the box's values."""
        if self.series:
            return [(name, box[:1], np.s_[:, at]) for at, name in enumerate(self.names[box[1]])]
        free = iter(box)
        return [(self.names[0], tuple(next(free) if at is None else at for at in self.fixed), ...)]


def read(path: Path, options: Options) -> Stored:
    path = path.absolute()
    _check_length(path)
    groups = _groups(path)
    found, offered = [], []
    for group, own in groups.items():
        dataset = own.assign_coords(_inherited(groups, group))
        full = {f"{group.strip('/')}/{name}".lstrip("/"): name for name in dataset.data_vars}
        offered += [key for key, name in full.items() if dataset[name].dtype.kind in "buif"]
        if options.array is None:
            chosen = measured_variables(dataset)
        else:
            chosen = [[full[key]] for key in {options.array.lstrip("/")} & {*full} & {*offered}]
        for names in chosen:
            found += _arrays(path, group, dataset[names])
    if not found:
        wanted = "of measurements" if options.array is None else f"called {options.array}"
        raise InputError(f"it has no variable {wanted}; --array takes: {', '.join(offered)}")
    found.sort(key=lambda stored: -math.prod(stored.values.shape))
    # An empty variable has nothing to fill it from, and a lone one is refused later.
    first, *others = [each for each in found if _has_values(each)] or found
    first.others = others
    return first


def _groups(path: Path) -> dict[str, xr.Dataset]:
    """Unpacked, and read on demand. Times stay numbers."""
    with warnings.catch_warnings():
        # Of several fill values, and of names that lead nowhere: both are common and harmless.
        warnings.simplefilter("ignore")
        return xr.open_groups(
            path,
            engine="netcdf4",
            cache=False,
            decode_coords="all",
            decode_times=False,
            decode_timedelta=False,
        )


def _check_length(path: Path) -> None:
    """The library reads zeros beyond the end of a classic file."""
    with netCDF4.Dataset(path) as file:
        sizes = (x.size * np.dtype(x.dtype).itemsize for x in file.variables.values())
        if file.data_model.startswith("NETCDF3") and sum(sizes) > path.stat().st_size:
            raise InputError("it is cut short: its variables need more bytes than it has")


def _inherited(groups: dict[str, xr.Dataset], group: str) -> dict[Any, Any]:
    """The coordinates that a group takes from those above it."""
    own = groups[group]
    return {
        dim: above[dim].variable
        for name, above in groups.items()
        for dim in above.indexes
        if group.startswith(f"{name.rstrip('/')}/")
        and dim not in own.coords
        and own.sizes.get(dim) == above.sizes[dim]
    }


def _has_values(stored: Stored) -> bool:
    if any(not np.isnan(stored.values[box]).all() for box in blocks(stored.values)):
        return True
    log.warning("%s is left as it is, since it is empty", stored.name)
    return False


def _arrays(path: Path, group: str, dataset: xr.Dataset) -> list[Stored]:
    """One array, or one for each index of the dimensions that are more than four."""
    names = tuple(map(str, dataset.data_vars))
    variable = dataset[names[0]]
    extra = Layout.of(variable).dims[MAX_AXES:]
    ranges = [range(side) if dim in extra else [None] for dim, side in variable.sizes.items()]
    return [
        _array(Part(path, group, names, variable.ndim == 1, fixed), dataset)
        for fixed in product(*ranges)
    ]


def _array(part: Part, dataset: xr.Dataset) -> Stored:
    variable = dataset[part.names[0]]
    chunks = variable.encoding.get("chunksizes") or ()
    grain = tuple(side for side, at in zip(chunks, part.fixed, strict=False) if at is None)
    variable = variable[tuple(slice(None) if at is None else at for at in part.fixed)]
    dims, shape = variable.dims, variable.shape
    coords = with_times(
        xr.Dataset(coords={dim: variable[dim].variable for dim in variable.indexes})
    )
    if part.series:
        dims, shape, grain = (*dims, "variable"), (*shape, len(part.names)), ()
    packings = {name: Packing.of(dataset[name].variable) for name in part.names}
    dtype = np.result_type(*(packing.unpacked for packing in packings.values()))

    def read_box(box: Box) -> np.ndarray:
        values = np.empty([side.stop - side.start for side in box], dtype)
        for name, index, place in part.places(box):
            values[place] = packings[name].screened(dataset[name].variable[index].values)
        return values

    def labelled(values: np.ndarray, box: Box) -> xr.DataArray:
        near = coords.isel(dict(zip(dims, box, strict=True)), missing_dims="ignore")
        return xr.DataArray(values, near.coords, dims)

    values = Lazy(shape, dtype, read_box, grain=grain)
    template = labelled(np.broadcast_to(0, shape), tuple(slice(None) for _ in shape))
    order = [dims.index(dim) for dim in Layout.of(template).dims]
    return Stored(
        values,
        part,
        ["coordinates, attributes and other variables"],
        labels="flag_values" in variable.attrs,
        grid=None if part.series else grid_of(variable, [dims[axis] for axis in order[:2]]),
        band_axis=tuple(reversed(order[2:] or order[1:])),
        labelled=labelled,
        name=", ".join(f"{part.group.strip('/')}/{name}".lstrip("/") for name in part.names),
    )


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    if stored.values.dtype.kind == "f" and stored.values.dtype.itemsize > 8:
        raise cannot_hold(stored)
    return [path]


def write(stored: Stored, path: Path, options: Options) -> None:
    with atomic_path(path) as partial:
        if not isinstance(stored.details, Part):
            _write_new(stored, partial.absolute())
        elif stored.layer:
            _write_layer([stored, *stored.others], partial.absolute())
        else:
            shutil.copyfile(stored.details.path, partial)
            with netCDF4.Dataset(partial.absolute(), "r+") as file:
                for each in (stored, *stored.others):
                    _set_filled(each, file)


def _group(file: netCDF4.Dataset, name: str) -> Any:
    return file if name == "/" else file[name]


def _set_filled(stored: Stored, file: netCDF4.Dataset) -> None:
    part = stored.details
    group = _group(file, part.group)
    group.set_auto_maskandscale(False)
    for box in blocks(stored.values):
        if stored.filled is not None and not stored.filled[box].any():
            continue
        values = stored.values[box]
        filled = ~np.isnan(values) & (True if stored.filled is None else stored.filled[box])
        for name, index, place in part.places(box):
            raw, where = group[name][index], filled[place]
            packing = Packing(raw.dtype, group[name].__dict__)
            raw[where] = packing.packed(values[place][where])
            group[name][index] = raw


def _write_layer(layers: list[Stored], path: Path) -> None:
    """The source's coordinates, and a variable for each of those that were completed."""
    groups = _groups(layers[0].details.path)
    for number, (name, dataset) in enumerate(groups.items()):
        dataset.coords.to_dataset().to_netcdf(path, "a" if number else "w", group=name)
    with netCDF4.Dataset(path, "r+") as file:
        for stored in layers:
            part = stored.details
            group = _group(file, part.group)
            for name in {*part.names} - {*group.variables}:
                source = groups[part.group][name]
                made = _created(group, name, dict(source.sizes), stored.values.dtype)
                known = source.attrs | source.encoding
                keys = ["coordinates", "grid_mapping"] + ["units"] * (stored.layer != "filled")
                made.setncatts({key: known[key] for key in keys if key in known})
                words = "1 where filled" if stored.layer == "filled" else "expected RMS error"
                made.long_name = f"{source.attrs.get('long_name', name)}: {words}"
            for box in blocks(stored.values):
                values = stored.values[box]
                for name, index, place in part.places(box):
                    group[name][index] = values[place]


def _write_new(stored: Stored, path: Path) -> None:
    """From another format."""
    shape = stored.values.shape
    order = public_order(shape, stored.band_axis)
    public = ("y", "x", "time", "band") if len(shape) == 4 else ("y", "x", "band")
    dims = [public[axis] for axis in inverse(order)]
    place = grid_coordinates(stored.grid)
    place.to_netcdf(path, engine="netcdf4")
    with netCDF4.Dataset(path, "r+") as file:
        sizes, name = dict(zip(dims, shape, strict=True)), stored.layer or "data"
        made = _created(file, name, sizes, stored.values.dtype, stored.no_data)
        if "crs" in place:
            made.grid_mapping = "crs"
        for box in blocks(stored.values):
            made[box] = stored.values[box]


def _created(
    group: Any, name: str, sizes: dict[Any, int], dtype: np.dtype, no_data: float | None = None
) -> Any:
    for dim, side in sizes.items():
        if dim not in group.dimensions:
            group.createDimension(dim, side)
    kind = {"b1": "u1", "f2": "f4"}.get(dtype.str[1:], dtype.str[1:])
    fill = False if no_data is None else no_data
    return group.createVariable(name, kind, tuple(sizes), "zlib", complevel=1, fill_value=fill)
