import numpy as np
import pytest

from picec.inference.canvas import Canvas


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("colored", [False, True])
def test_a_dab_among_white_is_red_unless_all_is_grey(inpainter, square, dtype, colored):
    white = np.iinfo(dtype).max
    photo = np.full((500, 500, 3), white, dtype)
    photo[:60, :60] = (0, 0, white if colored else 0)
    dab = np.uint8([255, 0, 0, 255]) * square(500, 16)[..., None]
    red, green, blue = inpainter(photo, square(500, 30), colors=dab)[250, 250] / white
    assert (red, green, blue) == pytest.approx((1, 0, 0) if colored else (1 / 3,) * 3, abs=0.05)


def test_each_further_band_is_filled_as_a_grey_picture(blurrer, photo, hole):
    [result] = blurrer.fill([Canvas(np.dstack([photo, photo[..., :2]]), hole)])
    np.testing.assert_array_equal(result[..., :3], blurrer(photo, hole))
    np.testing.assert_array_equal(result[..., 4], blurrer(photo[..., 1], hole))


def test_a_pixel_keeps_the_channels_that_it_has(blurrer, photo, hole):
    image = photo / 255
    image[hole, 1] = np.nan
    result = blurrer(image)
    np.testing.assert_array_equal(result[..., ::2], image[..., ::2])
    np.testing.assert_array_equal(result[..., 1], blurrer(photo / 255, hole)[..., 1])
