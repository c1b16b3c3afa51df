import numpy as np
import pytest

from picec.inference.repeats import copy_repeats


@pytest.mark.parametrize("period", [4, 6, 8])
@pytest.mark.parametrize("scanned", [False, True])
def test_a_dot_screen_goes_on(inpainter, square, grainy, period, scanned):
    wave = np.cos(2 * np.pi * np.arange(96) / period)
    dots, hole = np.add.outer(wave, wave) > 0.3, square(96, 24)
    screen = grainy(40 + 180 * dots) if scanned else np.uint8(255) * dots
    assert ((inpainter(screen, hole) > 128) != dots)[hole].mean() <= 0.03


@pytest.mark.parametrize(("size", "side"), [(480, 200), (200, 160)])
def test_bricks_cross_a_wide_hole_in_changing_light(blurrer, square, grainy, size, side):
    rows, columns = np.mgrid[:size, :size]
    mortar = (rows % 7 < 2) | ((columns + rows // 7 % 2 * 6) % 13 < 2)
    wall, hole = 60 + 110 * mortar + 40 * rows / size, square(size, side)
    assert np.abs(blurrer(grainy(wall), hole) - wall)[hole].mean() < 5


def test_noise_is_not_taken_for_a_pattern(square):
    image, hole = np.random.default_rng(0).random((128, 128, 3), np.float32), square(128, 48)
    image[hole] = 0.5
    copy_repeats(image, hole, hole)
    assert image[hole].std() < 0.02


def test_a_blemish_on_the_pattern_is_not_copied(square, grainy):
    stripes = np.where(np.arange(160) % 8 < 4, 60, 160) * np.ones((160, 1))
    image, hole = grainy(stripes)[..., None].repeat(3, 2) / np.float32(255), square(160, 32)
    for top, left in np.random.default_rng(0).integers(0, 158, (150, 2)):
        if max(abs(top - 80), abs(left - 80)) > 26:
            image[top : top + 2, left : left + 2] = 1
    copy_repeats(image, hole, hole)
    assert np.abs(255 * image[..., 0] - stripes)[hole].max() < 25
