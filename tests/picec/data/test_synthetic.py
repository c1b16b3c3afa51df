import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from picec.data.synthetic import plain_wall, repeating_pattern, synthetic_picture

CROP = np.random.default_rng(0).random((64, 64, 3), np.float32)


@given(st.integers(0, 10**6))
def test_a_made_up_picture_can_stand_in_for_a_crop(seed):
    picture = synthetic_picture(CROP, np.random.default_rng(seed))
    assert (picture.shape, picture.dtype) == (CROP.shape, CROP.dtype)
    assert 0 <= picture.min() <= picture.max() <= 1
    assert np.abs(np.diff(plain_wall(64, np.random.default_rng(seed)), axis=0)).mean() < 0.03


def test_some_patterns_repeat_to_the_pixel():
    patterns = [repeating_pattern(CROP, np.random.default_rng(seed)) for seed in range(40)]
    exact = [p for p in patterns if any((p[:, n:] == p[:, :-n]).all() for n in range(4, 17))]
    assert 2 <= len(exact) < 20
    assert all(pattern.std() > 0.01 for pattern in exact)
