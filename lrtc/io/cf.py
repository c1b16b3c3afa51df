"""What the CF conventions say about a NetCDF variable, beyond what xarray decodes."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import netCDF4
import numpy as np
import xarray as xr

from picec.io.grids import Grid
from picec.utils.arrays import cast


@dataclass(frozen=True)
class Packing:
    stored: np.dtype
    attributes: Mapping[Hashable, Any]

    @classmethod
    def of(cls, decoded: xr.Variable) -> "Packing":
        return cls(np.dtype(decoded.encoding["dtype"]), decoded.attrs | decoded.encoding)

    @property
    def unpacked(self) -> np.dtype:
        """A floating type that holds every value."""
        scales = [self.attributes.get(key, np.float32(0)) for key in ("scale_factor", "add_offset")]
        return np.result_type(self.stored, np.float32, *map(np.asarray, scales))

    def screened(self, decoded: np.ndarray) -> np.ndarray:
        """With NaN outside the valid range, and where nothing was ever written."""
        values, (low, high) = decoded.astype(self.unpacked), self._valid()
        if self._scale != 1 or self._offset:
            decoded = (decoded.astype(float) - self._offset) / self._scale
            decoded = np.rint(decoded) if self.stored.kind in "iu" else decoded
        values[(decoded < low) | (decoded > high) | np.isin(decoded, self._markers())] = np.nan
        return values

    def packed(self, values: np.ndarray) -> np.ndarray:
        """The nearest stored values that are valid, and do not mean missing."""
        low, high = self._valid()
        raw = cast(
            ((values.astype(float) - self._offset) / self._scale).clip(low, high), self._type
        )
        markers = self._markers()
        if self._type.kind in "iu":
            middle = (max(low, np.iinfo(self._type).min) + min(high, np.iinfo(self._type).max)) / 2
            for side, step in ((raw < middle, np.add), (raw >= middle, np.subtract)):
                for _ in markers:
                    step(raw, 1, out=raw, where=side & np.isin(raw, markers))
        else:
            np.nextafter(raw, np.inf, out=raw, where=np.isin(raw, markers))
        return raw.astype(self.stored)

    @property
    def _scale(self) -> float:
        return float(np.ravel(self.attributes.get("scale_factor", 1))[0])

    @property
    def _offset(self) -> float:
        return float(np.ravel(self.attributes.get("add_offset", 0))[0])

    @property
    def _type(self) -> np.dtype:
        """Classic files have no unsigned types, and say so in an attribute."""
        unsigned = str(self.attributes.get("_Unsigned")).lower() == "true"
        kind = "u" if unsigned and self.stored.kind == "i" else self.stored.kind
        return np.dtype(f"{kind}{self.stored.itemsize}")

    def _numbers(self, key: str) -> np.ndarray:
        values = np.ravel(self.attributes.get(key, []))
        if values.dtype.kind not in "iuf":
            return np.empty(0)
        return values.astype(self._type) if values.dtype == self.stored else values

    def _markers(self) -> np.ndarray:
        markers = [self._numbers("_FillValue"), self._numbers("missing_value")]
        if not len(markers[0]) and self.stored.itemsize > 1 and self._type == self.stored:
            markers.append(np.array([netCDF4.default_fillvals[self.stored.str[1:]]], self._type))
        return np.concatenate(markers)

    def _valid(self) -> tuple[float, float]:
        """In stored units. Limits of packed integers that are floats are in the data's units."""
        ends = [*self._numbers("valid_range")]
        if len(ends) != 2:
            ends = [
                [*self._numbers("valid_min"), -np.inf][0],
                [*self._numbers("valid_max"), np.inf][0],
            ]
        if self.stored.kind == "f":
            low, high = ends
            with np.errstate(over="ignore"):
                return float(self._type.type(low)), float(self._type.type(high))
        low, high = sorted(
            np.rint((float(end) - self._offset) / self._scale)
            if isinstance(end, np.floating)
            else float(end)
            for end in ends
        )
        return low, high


def with_times(coordinates: xr.Dataset) -> xr.Dataset:
    """Decoded if they can be. Units such as "months since" have no fixed length."""
    try:
        return xr.decode_cf(coordinates, decode_timedelta=True)
    except (ValueError, OverflowError):
        return coordinates


def grid_of(variable: xr.DataArray, picture: list[Hashable]) -> Grid | None:
    """If the two dimensions of the picture are evenly spaced eastward and northward coordinates."""
    matrix = np.zeros((3, 3))
    matrix[2, 2] = 1
    for axis, dim in enumerate(picture):
        if dim not in variable.indexes or variable[dim].dtype.kind not in "iuf":
            return None
        places, name = variable[dim].values.astype(float), str(dim).lower()
        east = name in ("x", "lon", "longitude", "easting")
        north = name in ("y", "lat", "latitude", "northing")
        step = (places[-1] - places[0]) / max(len(places) - 1, 1)
        if not (east or north) or not step or np.ptp(np.diff(places)) > abs(step) / 10:
            return None
        matrix[int(north), [axis, 2]] = step, places[0]
    if not np.linalg.det(matrix):
        return None
    return Grid(matrix, tuple(variable.sizes[dim] for dim in picture), _crs(variable))


def _crs(variable: xr.DataArray) -> Any:
    mapping = variable.coords.get(variable.encoding.get("grid_mapping"))
    text = mapping is not None and (
        mapping.attrs.get("crs_wkt") or mapping.attrs.get("spatial_ref")
    )
    if not text:
        return None
    from rasterio.crs import CRS

    return CRS.from_wkt(text)


def grid_coordinates(grid: Grid | None) -> xr.Dataset:
    """The coordinates y and x of a map that is not rotated, and its reference system."""
    if grid is None or len(grid.shape) != 2 or grid.matrix[0, 0] or grid.matrix[1, 1]:
        return xr.Dataset()
    (_, across, west), (down, _, north) = grid.matrix[:2]
    y, x = north + down * np.arange(grid.shape[0]), west + across * np.arange(grid.shape[1])
    crs = {"crs": ((), 0, {"crs_wkt": grid.crs.to_wkt()})} if grid.crs else {}
    return xr.Dataset(crs, {"y": ("y", y, {"axis": "Y"}), "x": ("x", x, {"axis": "X"})})
