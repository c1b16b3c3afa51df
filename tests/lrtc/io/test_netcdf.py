from dataclasses import replace

import netCDF4
import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from lrtc.cli import main
from lrtc.io import Options, open_tensor, read_tensor, write_tensor
from lrtc.io.cf import Packing
from lrtc.pieces import lazy
from lrtc.pieces.lazy import whole
from lrtc.problem import limits
from picec import InputError

SIZES = {"time": 4, "lat": 5, "lon": 6}
PACKED = {"scale_factor": 0.01, "add_offset": 280.0}


def add(group, name, values, dims=tuple(SIZES), **attributes):
    for dim, side in zip(dims, values.shape, strict=True):
        if dim not in group.dimensions and group.parent is None:
            group.createDimension(dim, None if dim == "time" else side)
    fill = attributes.pop("_FillValue", None)
    variable = group.createVariable(name, values.dtype, dims, fill_value=fill)
    variable.set_auto_maskandscale(False)
    variable.setncatts(attributes)
    variable[:] = values


def cube(dtype, *odd):
    values = (np.arange(120) % 50 + 1).astype(dtype)
    values[: len(odd)] = odd
    return values.reshape(4, 5, 6)


def raw(path):
    groups = xr.open_groups(path, mask_and_scale=False, decode_times=False)
    return {name: dataset.load() for name, dataset in groups.items()}


def completed(stored, fill):
    values = np.asarray(stored.values)
    others = [completed(each, fill) for each in stored.others]
    filled = np.isnan(values)
    return replace(stored, values=np.where(filled, fill, values), filled=filled, others=others)


@pytest.fixture
def station(tmp_path):
    with netCDF4.Dataset(tmp_path / "in.nc", "w") as file:
        file.title = "trial"
        add(file, "t2m", cube("i2", -32767), _FillValue=-32767, units="K", **PACKED)
        add(file, "time", np.arange(4), ("time",), units="days since 2000-1-1", calendar="360_day")
        add(file, "lat", 50 - np.arange(5.0), ("lat",), bounds="edges")
        add(file, "lon", np.arange(6.0), ("lon",))
        add(file, "edges", np.full((5, 2), [1, np.nan]), ("lat", "side"))
        add(file, "quality", cube("i1", -1), _FillValue=-1, flag_meanings="good bad")
        add(file, "unused", np.full((5, 6), np.nan), ("lat", "lon"))
        add(file, "gauge", np.float32([1, np.nan, 3, 1]), ("time",))
        add(file, "level", np.int32([4, 5, -1, 2]), ("time",), missing_value=-1)
        add(file.createGroup("model"), "wind", cube("f4", 1, np.nan))
    return tmp_path / "in.nc"


@pytest.mark.parametrize("lazily", [False, True])
def test_only_the_filled_entries_change(station, monkeypatch, lazily):
    if lazily:
        monkeypatch.setattr(limits, "IN_MEMORY_ENTRIES", 0)
        monkeypatch.setattr(lazy, "BLOCK_ENTRIES", 20)
    stored = open_tensor(station)
    assert isinstance(stored.values, lazy.Lazy) == lazily
    assert [x.name for x in (stored, *stored.others)] == ["t2m", "model/wind", "gauge, level"]
    wind = stored.others[0].labelled(np.zeros((4, 5, 6)), whole((4, 5, 6)))
    assert (wind.time.dt.calendar, wind.lat[0], stored.band_axis) == ("360_day", 50, (0,))
    write_tensor(completed(stored, 281.234), output := station.with_name("out.nc"))
    expected = raw(station)
    expected["/"].t2m[0, 0, 0], expected["/"].level[2] = 123, 281
    expected["/"].gauge[1] = expected["/model"].wind[0, 0, 1] = 281.234
    for name, dataset in raw(output).items():
        xr.testing.assert_identical(dataset, expected[name])


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_CLASSIC"])
@pytest.mark.parametrize(
    ("values", "attributes"),
    [
        (cube("f4", -999, 1e20), {"_FillValue": -999, "missing_value": np.float32(1e20)}),
        (cube("f4", *[netCDF4.default_fillvals["f4"]] * 2), {}),
        (cube("f4", -1, 51), {"valid_min": 0.0, "valid_max": 50.0}),
        (cube("i2", 0, 51), {"valid_range": np.int16([1, 50]), **PACKED}),
        (cube("i2", 0, 51), {"valid_range": np.float32([280.01, 280.5]), **PACKED}),
        (cube("i1", -1, -1, -56), {"_Unsigned": "true", "_FillValue": np.int8(-1)}),
    ],
)
def test_every_way_to_mark_an_entry_is_read_and_no_fill_is_one(tmp_path, form, values, attributes):
    with netCDF4.Dataset(tmp_path / "in.nc", "w", format=form) as file:
        add(file, "x", values, **attributes)
    stored = read_tensor(tmp_path / "in.nc")
    assert np.flatnonzero(np.isnan(stored.values)).tolist() == [0, 1]
    for fill in (-999, 1e6):
        write_tensor(completed(stored, fill), output := tmp_path / f"{fill}.nc")
        assert not np.isnan(read_tensor(output).values).any()


@given(st.sampled_from(["i1", "u1", "i2", "u2", "i4"]), st.floats(-1e3, 1e3), st.integers(0, 99))
def test_packing_is_off_by_at_most_two_steps(dtype, value, marker):
    packing = Packing(
        np.dtype(dtype),
        {"scale_factor": 10, "add_offset": -1e3 * (dtype[0] == "u"), "_FillValue": marker},
    )
    (packed,) = packing.packed(np.array([value]))
    assert packed != marker
    assert abs(10.0 * packed + packing.attributes["add_offset"] - value) <= 15


def test_the_command_with_its_layers_and_a_mask_that_runs_the_other_way(station):
    out, layer, mask = (station.with_name(name) for name in ("out.nc", "filled.nc", "mask.nc"))
    with xr.open_dataset(station) as source:
        cloud = (source.lat == 49) & (source.lon == 2)
        cloud.astype("i1").sortby("lat").to_dataset(name="cloud").to_netcdf(mask)
        options = ["--array", "t2m", "--missing", mask, "--filled", layer, "--method", "tnn"]
        main(list(map(str, ["complete", station, "-o", out, *options])))
        with xr.open_dataset(layer) as filled, xr.open_dataset(out) as result:
            xr.testing.assert_equal(filled.t2m == 1, source.t2m.isnull() | cloud)
            assert ((result.t2m > 279) & (result.t2m < 282)).all()


def test_a_fifth_dimension_is_taken_index_by_index(tmp_path):
    values = np.stack([np.stack([cube("f4", np.nan)] * 2)] * 3)
    dims = ("member", "level", *SIZES)
    xr.Dataset({"u": (dims, values)}).to_netcdf(tmp_path / "in.nc")
    write_tensor(completed(read_tensor(tmp_path / "in.nc"), 7), tmp_path / "out.nc")
    np.testing.assert_array_equal(raw(tmp_path / "out.nc")["/"].u, np.nan_to_num(values, nan=7))


def test_an_array_from_another_format_keeps_its_place(station):
    stored = replace(read_tensor(station, Options("t2m")), details=None)
    write_tensor(stored, station.with_name("out.nc"))
    again = read_tensor(station.with_name("out.nc"))
    np.testing.assert_array_equal(again.values, stored.values)
    np.testing.assert_array_equal(again.grid.matrix, [[0, 1, 0], [-1, 0, 50], [0, 0, 1]])


def test_a_cut_file_and_a_wrong_name_are_refused(station):
    with pytest.raises(InputError, match=r"called rain; --array takes: t2m.*model/wind"):
        read_tensor(station, Options("rain"))
    cut = station.with_name("cut.nc")
    xr.Dataset({"u": (("y", "x"), np.ones((50, 50)))}).to_netcdf(cut, format="NETCDF3_CLASSIC")
    cut.write_bytes(cut.read_bytes()[:9000])
    with pytest.raises(InputError, match="cut short"):
        read_tensor(cut)
