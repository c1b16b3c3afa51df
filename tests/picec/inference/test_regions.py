import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from picec.inference.regions import regions

SIDES = st.integers(1, 12) | st.integers(1, 200)


@given(st.lists(st.tuples(st.integers(0, 899), st.integers(0, 932), SIDES, SIDES), max_size=9))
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


def test_cost_follows_the_dust_even_beside_a_long_scratch(blurrer, grainy):
    hole = np.eye(1200, dtype=bool)
    for top, left in np.random.default_rng(0).integers(0, 1196, (100, 2)):
        hole[top : top + 4, left : left + 4] = True
    photo = grainy(np.indices(hole.shape).sum(axis=0) / 12)
    assert np.abs(blurrer(photo, hole).astype(int) - photo).max() < 20
    areas = np.prod(blurrer.network.shapes, axis=1)
    assert np.median(areas) == 32**2
    assert areas.sum() < 0.35 * hole.size
