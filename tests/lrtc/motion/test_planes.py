import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from lrtc.motion.planes import grid, resample, spread, whole


@given(st.floats(-3, 3), st.floats(-3, 3))
def test_resampling_is_the_cubic_spline(x, y):
    picture = np.random.default_rng(0).random((2, 50, 60), np.float32)
    places = grid((slice(20, 30), slice(5, 40))) + np.float32([x, y])
    expected = [
        ndimage.map_coordinates(plane, places.T[::-1], mode="mirror").T for plane in picture
    ]
    # Before version 5, OpenCV rounds bilinear places to a 32nd of a pixel.
    np.testing.assert_allclose(resample(picture, places), expected, atol=0.04)


def test_resampling_keeps_whole_pixels():
    picture = np.random.default_rng(0).random((1, 30, 40), np.float32)
    np.testing.assert_allclose(resample(picture, grid(whole(picture))), picture, atol=1e-4)


@given(st.integers(1, 40), st.integers(1, 40), st.floats(0, 0.99))
def test_spreading_keeps_known_values_and_their_range(height, width, share):
    rng = np.random.default_rng(0)
    plane, known = 1 + rng.random((height, width), np.float32), rng.random((height, width)) > share
    known[0, 0] = True
    result = spread(plane, known.astype(np.float32))
    np.testing.assert_array_equal(result[known], plane[known])
    assert plane[known].min() - 1e-4 <= result.min() <= result.max() <= plane[known].max() + 1e-4
