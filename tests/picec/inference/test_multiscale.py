import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from picec.data.samples import sample_square
from picec.inference.regions import regions


def roughness(picture, where):
    return np.abs(cv2.Laplacian(picture.mean(axis=2), cv2.CV_64F))[where].mean()


def test_a_large_hole_gets_texture_at_the_photos_resolution(inpainter):
    photo = np.tile(sample_square("gravel", 512), (2, 2, 1))
    hole = np.zeros((1024, 1024), bool)
    hole[350:650, 350:650] = True
    result = inpainter(photo, hole)
    middle = np.s_[450:550, 450:550]
    assert 0.4 < roughness(result, middle) / roughness(photo, middle) < 1.3
    np.testing.assert_array_equal(inpainter(photo * ~hole[..., None], hole), result)


@given(st.lists(st.tuples(*[st.integers(0, 899)] * 2, *[st.integers(1, 200)] * 2), max_size=6))
def test_each_hidden_pixel_is_in_one_region(boxes):
    hole = np.zeros((901, 933), bool)
    for top, left, height, width in boxes:
        hole[top : top + height, left : left + width] = True
    owners = np.zeros(hole.shape, int)
    for window, own in regions(hole):
        owners[window] += own
    np.testing.assert_array_equal(owners, hole)


def test_cost_follows_the_holes():
    hole = np.zeros((4000, 6000), bool)
    hole[:100, :100] = hole[3000:3100, 5000:5100] = True
    assert [region.own.shape for region in regions(hole)] == [(200, 200), (300, 300)]
