from pathlib import Path

import numpy as np
import pytest
import rasterio
from rasterio.rpc import RPC

PLACE = {"crs": "EPSG:32633", "transform": rasterio.Affine(30, 0, 5e5, 0, -30, 4e6)}
TILES = {"tiled": True, "blockxsize": 16, "blockysize": 16}


def save(name, values, valid=None, **profile):
    bands = np.moveaxis(np.atleast_3d(values), 2, 0)
    size = {"count": len(bands), "height": 32, "width": 48, "dtype": values.dtype}
    with rasterio.open(name, "w", "GTiff", **size, **PLACE | profile) as file:
        file.write(bands)
        if valid is not None:
            file.write_mask(valid)


@pytest.mark.parametrize("large", [False, True])
def test_no_data_is_filled_and_the_layout_kept(lrtc_complete, sample, request, large):
    if large:
        request.getfixturevalue("in_pieces")
    terms = {
        f"{axis}_{part}_coeff": [1.0] * 20 for axis in ("line", "samp") for part in ("num", "den")
    }
    terms |= {
        f"{a}_{b}": 2.0 for a in ("height", "lat", "long", "line", "samp") for b in ("off", "scale")
    }
    truth = sample.deep.astype("f4")
    marked = np.where(sample.hole[..., None], -9999, truth)
    save("a.tif", marked, nodata=-9999, rpcs=RPC(**terms), **TILES)
    lrtc_complete("a.tif -o b.tif --uncertainty u.tif --filled f.tif")
    with rasterio.open("a.tif") as before, rasterio.open("b.tif") as after:
        assert (after.profile, after.rpcs) == (before.profile, before.rpcs)
        sample.assert_filled(np.moveaxis(after.read(), 0, 2), truth)
        for name, level in (("u.tif", 1.5), ("f.tif", 1)):
            with rasterio.open(name) as layer:
                assert (layer.transform, layer.crs, layer.nodata) == (
                    *list(PLACE.values())[::-1],
                    None,
                )
                assert (layer.read() == level * sample.hole).all()


@pytest.mark.parametrize("bands", [1, 3])
def test_the_internal_mask_marks_what_is_missing(lrtc_complete, sample, bands):
    truth = sample.grey[..., :bands]
    save("a.tif", truth * ~sample.hole[..., None], ~sample.hole)
    lrtc_complete("a.tif -o b.tif")
    with rasterio.open("b.tif") as file:
        sample.assert_filled(np.moveaxis(file.read(), 0, 2), truth)
        assert file.read_masks().all()


@pytest.mark.parametrize("marking", ["no data", "mask"])
def test_what_is_kept_missing_is_missing_to_gdal(lrtc_complete, sample, marking):
    gaps = sample.hole.copy()
    gaps[0, 0] = True
    values = np.where(gaps[..., None], np.uint16(7), sample.deep)
    save("a.tif", values, **({"valid": ~gaps} if marking == "mask" else {"nodata": 7}))
    lrtc_complete("a.tif -o b.tif --keep-missing hole.png")
    with rasterio.open("b.tif") as file:
        assert ((file.read_masks() == 0) == sample.hole).all()


def test_a_folder_of_bands_has_each_one_s_no_data(lrtc_complete, sample):
    Path("a").mkdir()
    for band in range(3):
        save(
            f"a/B{band}.tif",
            np.where(sample.hole, band + 1, sample.deep[..., band]),
            nodata=band + 1,
        )
    lrtc_complete("a -o b")
    for band in range(3):
        with rasterio.open(f"b/B{band}.tif") as file:
            assert (file.nodata, file.transform) == (band + 1, PLACE["transform"])
            sample.assert_filled(file.read(1), sample.deep[..., band])


def test_a_mask_is_laid_on_the_data_by_its_georeference(lrtc_complete, sample):
    save("a.tif", sample.deep)
    south_up = rasterio.Affine(30, 0, 5e5, 0, 30, 4e6 - 32 * 30)
    save("mask.tif", sample.hole[::-1].astype("u1"), transform=south_up)
    lrtc_complete("a.tif -o b.tif --missing mask.tif")
    assert (lrtc_complete.calls[0].missing == sample.hole[..., None]).all()
    save("mask.tif", sample.hole.astype("u1"), crs="EPSG:32634")
    assert "mask.tif: the mask's georeference" in lrtc_complete.refused(
        "a.tif -o c.tif --missing mask.tif"
    )
