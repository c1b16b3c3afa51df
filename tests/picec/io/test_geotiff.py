import resource

import numpy as np
import pytest
import rasterio
import rasterio.shutil
import tifffile
from rasterio.control import GroundControlPoint
from rasterio.enums import ColorInterp
from rasterio.rpc import RPC

from picec import InputError
from picec.io.geotiff import create_raster, open_raster
from picec.io.tiff import is_geotiff

PLACE = {"crs": "EPSG:32633", "transform": rasterio.Affine(10, 0, 5e5, 0, -10, 4e6)}
TILES = {"tiled": True, "blockxsize": 16, "blockysize": 32}
POINTS = [GroundControlPoint(r, c, 10 + c, 50 - r, 0) for r, c in ((0, 0), (0, 9), (9, 0))]
TERMS = [1.0] + [0.0] * 19
RPCS = RPC(1, 2, 3, 4, TERMS, TERMS, 5, 6, 7, 8, TERMS, TERMS, 9, 10)
KINDS = {
    "tiled": PLACE | TILES | {"compress": "lzw", "predictor": 2, "nodata": 0},
    "bands": PLACE | {"count": 6, "dtype": "i2", "interleave": "band", "compress": "zstd"},
    "infrared": PLACE | {"count": 4, "dtype": "u1", "photometric": "rgb"},
    "alpha": PLACE | {"count": 4, "dtype": "u1"},
    "floats": PLACE | {"count": 1, "dtype": "f4", "nodata": -9999},
    "white": PLACE | {"count": 1, "photometric": "miniswhite", "nbits": 12},
    "points": {"crs": "EPSG:4326", "gcps": POINTS},
    "rpcs": {"rpcs": RPCS},
}


def create(path, count=3, dtype="u2", **options):
    dataset = rasterio.open(path, "w", "GTiff", 48, 64, count, dtype=np.dtype(dtype), **options)
    dataset.write(np.random.default_rng(0).integers(1, 200, (count, 64, 48)).astype(dtype))
    return dataset


def copy(source, target, change=lambda values: values):
    with (
        open_raster(source) as file,
        create_raster(target, file.raster, file.shape, file.dtype) as write,
    ):
        for rows in (slice(0, 20), slice(20, None)):
            write(change(file.read((rows, slice(None)))), (rows, slice(None)))


def seen_by_gdal(path):
    with rasterio.open(path) as file:
        names = "profile descriptions scales offsets units colorinterp rpcs mask_flag_enums"
        return (
            {name: getattr(file, name) for name in names.split()},
            [(point.row, point.col, point.x, point.y) for point in file.gcps[0]],
            (file.gcps[1], file.tags(), file.tags(1), file.tags(ns="IMAGE_STRUCTURE")),
            (file.overviews(1), file.read().tolist(), file.read_masks().tolist()),
        )


@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_by_windows_is_the_same_to_gdal(tmp_path, kind):
    with create(tmp_path / "a.tif", **KINDS[kind]) as file:
        file.descriptions = [f"band {band}" for band in file.indexes]
        file.scales, file.offsets = [0.5] * file.count, [-1] * file.count
        file.units = ["K"] * file.count
        file.update_tags(AREA_OR_POINT="Point", sensor="é")
        file.update_tags(1, wavelength="443")
    assert is_geotiff(tmp_path / "a.tif")
    copy(tmp_path / "a.tif", tmp_path / "b.tif")
    assert seen_by_gdal(tmp_path / "b.tif") == seen_by_gdal(tmp_path / "a.tif")
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("way", ["nodata", "internal", "sidecar", "alpha"])
def test_what_gdal_reads_as_missing_is_missing_until_filled(tmp_path, way):
    gone = np.zeros((64, 48), bool)
    gone[10:30, 5:9] = True
    options = {"nodata": {"nodata": 0}, "alpha": {"count": 4, "dtype": "u1"}}.get(way, {})
    with (
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=way == "internal"),
        create(tmp_path / "a.tif", **options) as file,
    ):
        if options:
            file.write(np.full((file.count, 64, 48), 255 * ~gone, file.dtypes[0]))
            file.update_tags(made="here")
        else:
            file.write_mask(~gone)
    assert is_geotiff(tmp_path / "a.tif")
    with open_raster(tmp_path / "a.tif") as source:
        assert (source.read().mask == gone[..., None]).all()
    copy(tmp_path / "a.tif", tmp_path / "kept.tif")
    copy(tmp_path / "a.tif", tmp_path / "full.tif", lambda values: values.filled(9))
    for name, missing in (("kept.tif", gone), ("full.tif", False)):
        with rasterio.open(tmp_path / name) as file:
            assert ((file.read_masks(1) == 0) == missing).all()


@pytest.mark.parametrize(
    ("dtype", "nodata"), [("u1", 0), ("u1", 255), ("i2", -32768), ("f4", 0), ("f4", -9999)]
)
def test_a_fill_is_never_read_as_no_data(tmp_path, dtype, nodata):
    create(tmp_path / "a.tif", 1, dtype, nodata=nodata).close()
    copy(tmp_path / "a.tif", tmp_path / "b.tif", lambda values: np.full_like(values.data, nodata))
    with rasterio.open(tmp_path / "b.tif") as file:
        assert file.read_masks().all()
        np.testing.assert_allclose(file.read(), nodata, atol=1)


@pytest.mark.parametrize("driver", ["GTiff", "COG"])
def test_overviews_and_sidecars_keep_nothing_of_the_old_values(tmp_path, driver):
    with create(tmp_path / "first.tif", **PLACE) as file:
        file.build_overviews([2, 4])
        file.update_tags(1, STATISTICS_MEAN="100")
    if driver == "COG":
        rasterio.shutil.copy(tmp_path / "first.tif", tmp_path / "a.tif", driver)
    else:
        (tmp_path / "first.tif").rename(tmp_path / "a.tif")
    for end in (".ovr", ".aux.xml", ".msk"):
        (tmp_path / f"b.tif{end}").write_bytes(b"of an earlier result")
    copy(tmp_path / "a.tif", tmp_path / "b.tif", lambda values: np.full_like(values.data, 7))
    assert not list(tmp_path.glob("b.tif.*"))
    with tifffile.TiffFile(tmp_path / "b.tif") as file:
        assert [np.unique(page.asarray()).tolist() for page in file.pages] == [[7]] * 3
    with rasterio.open(tmp_path / "b.tif") as file:
        assert not file.tags(1)
        assert (file.tags(ns="IMAGE_STRUCTURE").get("LAYOUT") == "COG") == (driver == "COG")


def test_a_lossy_raster_is_written_without_further_loss(tmp_path):
    create(tmp_path / "a.tif", 3, "u1", compress="jpeg", photometric="ycbcr", **PLACE).close()
    copy(tmp_path / "a.tif", tmp_path / "b.tif")
    with rasterio.open(tmp_path / "a.tif") as before, rasterio.open(tmp_path / "b.tif") as after:
        np.testing.assert_array_equal(after.read(), before.read())
        assert after.colorinterp[0] == ColorInterp.red


def test_a_world_file_moves_into_the_result(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.ones((64, 48), "u1"))
    assert not is_geotiff(tmp_path / "a.tif")
    (tmp_path / "a.tfw").write_text("10\n0\n0\n-10\n500005\n3999995\n")
    assert is_geotiff(tmp_path / "a.tif")
    copy(tmp_path / "a.tif", tmp_path / "b.tif")
    with rasterio.open(tmp_path / "b.tif") as file:
        assert file.transform == PLACE["transform"]


def test_a_cut_raster_is_refused(tmp_path):
    create(path := tmp_path / "a.tif", **PLACE).close()
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=r"a\.tif: it is truncated"):
        copy(path, tmp_path / "b.tif")


@pytest.mark.parametrize("compress", ["none", "deflate"])
@pytest.mark.parametrize("room", [100, 4000])
def test_a_full_disk_is_noticed(tmp_path, compress, room):
    create(tmp_path / "a.tif", compress=compress, **PLACE).close()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(OSError, match=r"b\.tif"):
            copy(tmp_path / "a.tif", tmp_path / "b.tif")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.name for path in tmp_path.iterdir()] == ["a.tif"]
