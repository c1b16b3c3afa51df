import numpy as np
import pytest

from lrtc.problem.missing import mask_layout, widened


@pytest.mark.parametrize(
    ("mask", "shape", "band_axis", "layout"),
    [
        ((8, 9), (8, 9, 5), None, (8, 9, 1)),
        ((8, 9), (5, 8, 9), 0, (1, 8, 9)),
        ((8, 9, 3), (8, 9, 3, 3), None, (8, 9, 1, 3)),
        ((5, 8, 9), (5, 5, 8, 9), 1, (5, 1, 8, 9)),
        ((6, 8, 9), (5, 6, 8, 9), 1, (1, 6, 8, 9)),
    ],
)
def test_a_mask_is_in_the_order_of_the_data(mask, shape, band_axis, layout):
    assert mask_layout(mask, shape, band_axis) == layout


def test_holes_widen_within_their_frame():
    missing, expected = np.zeros((2, 3, 7, 7), bool)
    missing[1, 3, 3] = expected[1, 2:5, 2:5] = True
    np.testing.assert_array_equal(widened(missing, 1, band_axis=0), expected)
    assert missing.sum() == 1
