import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.ndimage import binary_fill_holes

from picec import InputError
from picec.masks import MaskFolder, Mixture, Objects, Speckle, Squares, Strokes

seeds = st.integers(0, 10**6)


@given(seeds)
def test_the_papers_square_is_128_px_and_inside_the_picture(seed):
    hole = Squares()(256, np.random.default_rng(seed))
    assert hole.sum() == 128 * 128
    assert hole.any(axis=0).sum() == hole.any(axis=1).sum() == 128


def test_squares_move():
    rng = np.random.default_rng(0)
    assert len({Squares()(64, rng).argmax() for _ in range(20)}) > 15


@given(seeds)
def test_strokes_reach_their_coverage_and_follow_the_seed(seed):
    strokes = Strokes(width=(0.02, 0.05), coverage=(0.2, 0.3))
    hole = strokes(128, np.random.default_rng(seed))
    assert 0.2 <= hole.mean() <= 0.37
    np.testing.assert_array_equal(hole, strokes(128, np.random.default_rng(seed)))


@given(seeds)
def test_an_object_is_one_solid_shape_of_about_its_extent(seed):
    hole = Objects(extent=(0.3, 0.3), count=1)(200, np.random.default_rng(seed))
    assert 0 < hole.mean() < 0.15
    np.testing.assert_array_equal(binary_fill_holes(hole), hole)
    assert max(hole.any(axis=0).sum(), hole.any(axis=1).sum()) >= 15


@pytest.mark.parametrize("invert", [False, True])
def test_a_folder_gives_four_rotations_and_their_flips(tmp_path, invert):
    shape = np.zeros((8, 8), bool)
    shape[0, :3] = shape[1, 0] = True
    Image.fromarray(shape.repeat(4, 0).repeat(4, 1) != invert).save(tmp_path / "L.PNG")
    folder, rng = MaskFolder(str(tmp_path), invert), np.random.default_rng(0)
    expected = {np.rot90(side, k).tobytes() for side in (shape, shape.T) for k in range(4)}
    assert len(expected) == 8
    assert {folder(8, rng).tobytes() for _ in range(100)} == expected


def test_a_mixture_follows_its_weights():
    mixture = Mixture({"square": Squares(), "all": Speckle((1, 1))}, {"square": 3, "all": 1})
    rng = np.random.default_rng(0)
    assert np.mean([mixture(8, rng).all() for _ in range(1000)]) == pytest.approx(0.25, abs=0.04)


@pytest.mark.parametrize(
    "build",
    [
        lambda: Squares(side=(128, 128)),
        lambda: Strokes(coverage=(0.5, 2)),
        lambda: MaskFolder(""),
        lambda: Speckle(coverage=(0.5,)),
        lambda: Mixture({"a": Squares()}, {"b": 1}),
    ],
)
def test_impossible_settings_are_refused(build):
    with pytest.raises(InputError, match="masks"):
        build()
