import numpy as np
import pytest
import rasterio
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from picec import InputError
from picec.io.grids import Grid, aligned, grid_of

NORTH_UP = rasterio.Affine(10, 0, 5e5, 0, -10, 4e6)


def moved(pixel, east):
    return rasterio.Affine(pixel, 0, 5e5 + east, 0, -pixel, 4e6)


def grid(path, transform=NORTH_UP, shape=(6, 8), crs="EPSG:32633", driver="GTiff"):
    rasterio.open(path, "w", driver, *shape[::-1], 1, crs, transform, "uint8").close()
    return grid_of(path)


@given(st.permutations(range(3)), st.tuples(*[st.booleans()] * 3))
def test_each_entry_lands_on_its_place_in_the_world(order, flips):
    mask, own = np.arange(60).reshape(3, 4, 5), np.diag([2.0, 3, 4, 1])
    to_mask = np.eye(4)[:, [*order, 3]]
    for axis in np.flatnonzero(flips):
        to_mask[axis] = (mask.shape[axis] - 1) * np.eye(4)[3] - to_mask[axis]
    shape = tuple(mask.shape[axis] for axis in order)
    laid = aligned(mask, Grid(own, mask.shape), Grid(own @ to_mask, shape))
    assert laid.shape == shape
    for index in np.ndindex(shape):
        assert laid[index] == mask[tuple((to_mask @ [*index, 1])[:3].astype(int))]


def test_a_larger_south_up_mask_is_cut_and_flipped(tmp_path):
    mask = np.arange(100).reshape(10, 10)
    own = grid(tmp_path / "m.tif", rasterio.Affine(10, 0, 5e5 - 10, 0, 10, 4e6 - 80), mask.shape)
    laid = aligned(mask, own, grid(tmp_path / "a.img", driver="ENVI"))
    np.testing.assert_array_equal(laid, mask[7:1:-1, 1:9])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"crs": "EPSG:32634"}, "in EPSG:32634 but the data's in EPSG:32633"),
        ({"transform": moved(20, 0)}, "differ from the data's in size"),
        ({"transform": moved(5, 0), "shape": (12, 16)}, "differ from"),
        ({"transform": moved(10, 5)}, "differ from"),
        ({"transform": moved(10, 30)}, "does not cover"),
    ],
)
def test_a_mask_of_another_place_is_refused(tmp_path, options, cause):
    own = grid(tmp_path / "m.tif", **options)
    with pytest.raises(InputError, match=cause):
        aligned(np.zeros(own.shape), own, grid(tmp_path / "a.tif"))


def test_a_picture_has_a_grid_only_with_a_world_file(tmp_path):
    Image.new("L", (8, 6)).save(path := tmp_path / "m.png")
    assert grid_of(path) is None
    (tmp_path / "m.pgw").write_text("10\n0\n0\n-10\n500005\n3999995\n")
    np.testing.assert_array_equal(grid_of(path).matrix, grid(tmp_path / "a.tif").matrix)
