import numpy as np

from lrtc.problem.patterns import PATTERNS

SHAPE = (120, 160, 20)


def drawn(name):
    return PATTERNS[name](SHAPE, np.random.default_rng(0))


def test_the_walker_moves_and_the_logo_stays():
    both, logo = drawn("logo_and_walker"), drawn("logo")
    np.testing.assert_array_equal(both.all(axis=2), logo)
    places = [np.nonzero(frame & ~logo)[1].mean() for frame in np.moveaxis(both, 2, 0)]
    np.testing.assert_allclose(places, np.linspace(120, 40, 20), atol=1)


def test_lost_bands_are_whole_and_inside():
    lost = drawn("lost_bands").mean(axis=(0, 1))
    assert sorted(lost) == [0] * 16 + [1] * 4
    assert not lost[[0, -1]].any()


def test_stripes_are_whole_columns():
    dead, stripes = drawn("dead_stripe"), drawn("stripes")
    assert dead.sum() == dead[..., 10].all(axis=0).sum() * 120 == 16 * 120
    assert (stripes == stripes[0]).all()
    assert 0.17 < stripes.mean() < 0.23
    assert not stripes.all(axis=2).any()
