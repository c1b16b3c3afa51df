import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lrtc.io.planes import Layout


@pytest.mark.parametrize(
    ("layout", "samples"),
    [
        (Layout("yuv444p", 1), [173, 42, 26]),
        (Layout("yuv444p", 6), [145, 54, 34]),
        (Layout("yuvj444p", 6, True), [150, 44, 21]),
        (Layout("yuv444p10le", 9), [658, 189, 100]),
    ],
)
def test_green_has_the_standards_code_values(layout, samples):
    green = np.array([[[0, np.iinfo(layout.dtype).max, 0]]], layout.dtype)
    assert [plane.item() for plane in layout.planes(green)] == samples


@given(
    st.sampled_from(["yuv444p", "yuv420p", "yuv422p10le", "yuva420p", "gbrp12le", "gray10le"]),
    st.sampled_from([1, 2, 9]),
    st.booleans(),
    st.lists(st.floats(0, 1), min_size=4, max_size=4),
)
def test_a_colour_comes_back_from_its_samples(name, matrix, full_range, color):
    layout = Layout(name, matrix, full_range)
    top = np.iinfo(layout.dtype).max
    pixels = np.full(
        (5, 7, len(layout.steps)), np.multiply(color, top)[: len(layout.steps)], layout.dtype
    )
    back = layout.pixels(layout.planes(pixels), slice(1, 5), slice(3, 7))
    np.testing.assert_allclose(back, pixels[1:, 3:], atol=2 * top / (2**layout.bits - 1))
