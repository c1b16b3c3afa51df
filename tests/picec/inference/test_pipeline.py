from itertools import combinations

import numpy as np
import pytest

from picec import InputError
from picec.data.samples import sample_square
from picec.inference.canvas import Canvas


@pytest.mark.parametrize("color", [(200, 30, 40), (20, 60, 220)])
def test_a_plain_wall_keeps_its_colour_and_grain(inpainter, square, grainy, color):
    hole = square(128, 48)
    fill = inpainter(grainy(np.full((128, 128, 3), color)), hole)[hole]
    assert np.abs(fill.mean(axis=0) - color).max() < 1.5
    assert 1.8 < fill.std(axis=0).mean() < 3.6


def test_each_seed_gives_another_fill_of_the_same_scene(inpainter, square):
    photo, hole = sample_square("coffee", 128)[:, :112], square(128, 48)[:, :112]
    fills = [inpainter(photo, hole, seed=seed)[hole].astype(int) for seed in (0, 1, 6, 8)]
    assert min(np.abs(one - other).mean() for one, other in combinations(fills, 2)) > 4
    errors = [np.abs(fill - photo[hole]).mean() for fill in fills]
    assert max(errors) < 1.5 * errors[0]
    with pytest.raises(InputError, match="seed"):
        inpainter(photo, hole, seed=-1)


def test_one_holes_seed_leaves_the_others_alone(blurrer, photo, hole):
    seeds = np.zeros(hole.shape, np.uint8)
    seeds[:80] = 3
    first, second = (blurrer.fill([Canvas(photo, hole, seed=seed)])[0] for seed in (0, seeds))
    np.testing.assert_array_equal(first[80:], second[80:])
    np.testing.assert_array_equal(second[:80], blurrer(photo, hole, seed=3)[:80])


@pytest.mark.parametrize("side", [180, 210])
def test_a_very_wide_hole_is_neither_fog_nor_wallpaper(blurrer, square, side):
    photo = sample_square("gravel", 256)
    middle = blurrer(photo, square(256, side))[64:192, 64:192, 0].astype(float)
    detail, known = (np.diff(x, axis=1) for x in (middle, photo[..., 0].astype(float)))
    assert detail.std() > 0.5 * known.std()
    likeness = np.fft.irfft2(np.abs(np.fft.rfft2(detail[:, 1:])) ** 2)
    itself, likeness[np.ix_(range(-3, 4), range(-3, 4))] = likeness[0, 0], 0
    assert likeness.max() < 0.2 * itself
