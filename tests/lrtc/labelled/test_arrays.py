import sys
from itertools import permutations

import dask
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from distributed import Client, LocalCluster

import lrtc
from picec import InputError

SIZES = {"time": 6, "band": 5, "lat": 8, "lon": 9, "station": 4, "member": 2, "z": 1}


def field(*dims, **sizes):
    shape = [(SIZES | sizes)[dim] for dim in dims]
    values = np.random.default_rng(0).random(shape, np.float32)
    values.flat[::11] = np.nan
    coords = {dim: np.arange(side) / 10 for dim, side in zip(dims, shape, strict=True)}
    if "time" in dims:
        coords["time"] = pd.date_range("2020", periods=len(coords["time"]), freq="MS")
    return xr.DataArray(values, coords, dims, "rain", {"units": "mm", "valid_min": 0})


@pytest.mark.parametrize(
    ("dims", "shape"),
    [
        (("time",), (6, 1)),
        (("station", "time"), (6, 4)),
        (("station", "band", "time"), (6, 20)),
        (("time", "lat", "lon"), (8, 9, 6)),
        (("band", "lat", "lon"), (8, 9, 5)),
        (("time", "z", "lat", "lon"), (8, 9, 6)),
        (("time", "band", "lat", "lon"), (8, 9, 6, 5)),
        (("member", "time", "band", "lat", "lon"), (8, 9, 6, 10)),
    ],
)
def test_names_give_the_layout_and_labels_come_back(solved, dims, shape):
    array = field(*dims)
    result = lrtc.complete(array)
    assert (solved[0].values.shape, solved[0].period) == (shape, 12 if "time" in dims else None)
    xr.testing.assert_identical(result.data, array.copy(data=array.fillna(7)))
    xr.testing.assert_equal(result.uncertainty, array.isnull() / 2)
    assert (result.data.dtype, result.uncertainty.attrs) == (np.float32, {"units": "mm"})


def test_the_band_axis_may_be_named_or_counted(solved):
    array = xr.DataArray(field("band", "lat", "lon").values)
    for band_axis in ("dim_0", 0, -3):
        lrtc.complete(array, band_axis=band_axis)
        assert solved[-1].values.shape == (8, 9, 5)
    with pytest.raises(InputError, match="no dimension 'bands'"):
        lrtc.complete(array, band_axis="bands")


def test_masks_go_by_names_and_coordinates(solved):
    array = field("time", "lat", "lon").fillna(1)
    cloud = (array.lat < 0.25) & (array.lon > 0.55)
    rounded = cloud.assign_coords(lat=cloud.lat.astype("f4"))
    for mask in (cloud, cloud.T, cloud[::-1], rounded, cloud.values):
        xr.testing.assert_equal(lrtc.complete(array, mask).data, array.where(~cloud, 7))
    with pytest.raises(InputError, match="coordinate lat does not match"):
        lrtc.complete(array, cloud.assign_coords(lat=cloud.lat + 40))


def test_a_fill_value_that_was_not_decoded_is_missing(solved):
    array = field("band", "lat", "lon")
    raw = array.fillna(-999).astype("i2").assign_attrs(_FillValue=-999)
    np.testing.assert_array_equal(lrtc.complete(raw).data == 7, array.isnull())


def test_a_dataset(solved):
    rain = field("time", "lat", "lon")
    dataset = xr.Dataset(
        {
            "rain": rain,
            "height": field("lon", "lat"),
            "gauge": field("time"),
            "count": ("time", np.arange(6, dtype="u1")),
            "never": rain * np.nan,
            "quality": rain.assign_attrs(flag_meanings="good bad"),
            "edges": (("lat", "side"), np.full((8, 2), [1, np.nan])),
            "name": ("time", list("abcdef")),
            "crs": 0,
        },
        attrs={"title": "trial"},
    )
    dataset.lat.attrs["bounds"] = "edges"
    sea = (dataset.lat == 0) & (dataset.lon >= 0)
    result = lrtc.complete(dataset, keep_missing=sea)
    expected = dataset.copy(deep=True)
    for name, land in (("rain", ~sea), ("height", ~sea), ("gauge", True)):
        expected[name].values[(dataset[name].isnull() & land).values] = 7
    xr.testing.assert_identical(result.data, expected)
    assert [call.values.shape for call in solved] == [(8, 9, 6), (9, 8), (6, 2)]
    assert result.filled == sum(
        result.uncertainty[n].sum() * 2 for n in ("rain", "height", "gauge")
    )
    assert result.error == pytest.approx(0.5)


def test_the_order_of_dimensions_does_not_matter():
    array = field("time", "lat", "lon")
    orders = [dims for dims in permutations(array.dims) if dims.index("lat") < dims.index("lon")]
    first, *others = (lrtc.complete(array.transpose(*dims), method="tnn").data for dims in orders)
    for other in others:
        xr.testing.assert_allclose(other.transpose(*first.dims), first)


@pytest.mark.parametrize("chunks", [{"time": 1}, {"lat": 110, "lon": 50}])
def test_chunks_stay_lazy_and_every_gap_is_filled_once(solved, chunks):
    array = field("time", "lat", "lon", lat=330, lon=200)
    lazy, sea = array.chunk(chunks), array.lat < 1
    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("computed too early")):
        result = lrtc.complete(lazy, keep_missing=sea)
        whole = lrtc.complete(lazy.to_dataset(), keep_missing=sea)
    assert not solved
    assert result.data.chunks == result.uncertainty.chunks == whole.data.rain.chunks == lazy.chunks
    wanted = array.isnull() & ~sea
    data, errors, filled = dask.compute(result.data, result.uncertainty, result.filled)
    xr.testing.assert_identical(data, array.where(~wanted, 7))
    xr.testing.assert_equal(errors, wanted / 2)
    assert filled == wanted.sum()


def test_a_cluster_fills_a_hole_across_chunks():
    lat, lon = np.ogrid[:12, :220]
    truth = np.sin(lat / 5) * np.cos(lon / 9) * np.arange(1.0, 5)[:, None, None]
    array = xr.DataArray(truth.copy(), dims=("time", "lat", "lon"))
    array[1, 4:8, 105:115] = np.nan
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(
            2, threads_per_worker=1, processes=False, protocol="tcp://", **options
        ) as cluster,
        Client(cluster),
    ):
        filled = lrtc.complete(array.chunk(lon=110), method="tnn").data.compute()
    assert np.abs(filled - truth).max() < 0.1


def test_the_extra_is_named_when_a_library_is_missing(monkeypatch):
    lazy = field("time", "lat", "lon").chunk()
    monkeypatch.setitem(sys.modules, "lrtc.labelled.chunked", None)
    with pytest.raises(InputError, match=r"\.\[science\]"):
        lrtc.complete(lazy)
