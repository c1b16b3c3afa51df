import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from picec.inference.encodings import label_values


@pytest.mark.parametrize(
    ("dtype", "unit", "extreme"),
    [
        ("u2", 4, 65535),
        ("f4", 1 / 255, 1e30),
        ("f4", 1e-6, 1.0),
        ("f8", 1, -np.inf),
        ("i2", 1, -9999),
    ],
)
def test_an_extreme_value_far_from_a_hole_does_not_spoil_it(inpainter, photo, dtype, unit, extreme):
    clean, hole = (photo * float(unit)).astype(dtype), np.zeros((128, 128), bool)
    hole[20:26, 10:70] = hole[118:122, 100:110] = True
    spoiled = clean.copy()
    spoiled[100:118, 90:] = extreme  # it touches the second hole
    errors = [
        np.abs(inpainter(x, hole)[20:26] / unit - photo[20:26]).mean() for x in (clean, spoiled)
    ]
    assert errors[1] < 1.1 * errors[0]


def test_a_bright_line_that_enters_a_hole_is_not_an_outlier(inpainter, square, grainy):
    image = grainy(np.full((96, 96), 100)).astype(np.uint16)
    image[47:50] = 5000
    assert inpainter(image, square(96, 16))[48].min() > 4000


def regions_of(labels):
    rows, columns = np.mgrid[:64, :64]
    return np.array(labels)[(rows > 30) + 2 * (columns > 20 + rows // 3) + (rows > 50)]


@given(st.lists(st.integers(0, 60_000), min_size=5, max_size=5, unique=True))
def test_class_labels_are_filled_whatever_their_numbers(inpainter, square, labels):
    hole, plain = square(64, 20), regions_of(range(5))
    result = inpainter(regions_of(labels).astype(np.uint16), hole)
    np.testing.assert_array_equal(result, np.array(labels)[inpainter(plain, hole)])
    assert np.mean((result == regions_of(labels))[hole]) > 0.9


def test_slopes_and_dark_noise_are_not_labels():
    slope = np.arange(64)[:, None, None].repeat(64, axis=1) // 4
    noise = np.random.default_rng(0).integers(0, 5, slope.shape)
    assert [label_values(x, np.zeros((64, 64), bool)) for x in (slope, noise)] == [None, None]
