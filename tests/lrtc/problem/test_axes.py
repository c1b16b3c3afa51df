import numpy as np
import pytest
import torch

import lrtc
from lrtc.problem.axes import public_order
from picec import InputError


@pytest.mark.parametrize(
    ("shape", "band_axis", "public"),
    [
        ((5, 90), 0, (90, 5)),
        ((7, 20, 30), 0, (20, 30, 7)),
        ((20, 7, 30), -2, (20, 30, 7)),
        ((9, 6, 20, 30), 1, (20, 30, 9, 6)),
        ((9, 20, 30, 3), -1, (20, 30, 9, 3)),
        ((20, 30, 9, 50), 3, (20, 30, 9, 50)),
        ((90, 20, 30, 3), (3, 0), (20, 30, 90, 3)),
    ],
)
def test_the_picture_comes_first(shape, band_axis, public):
    assert tuple(shape[axis] for axis in public_order(shape, band_axis)) == public


@pytest.mark.parametrize("band_axis", [3, "time", (0, 1), 0.5])
def test_an_axis_that_is_not_there_is_refused(band_axis):
    with pytest.raises(InputError, match="band axis"):
        public_order((4, 5, 6), band_axis)


def test_a_long_fourth_axis_in_any_place():
    rng = np.random.default_rng(0)
    truth = torch.tensor(np.einsum("t,b,h,w->tbhw", *(1 + rng.random(n) for n in (7, 6, 10, 12))))
    clouds = rng.random((7, 10, 12)) < 0.1
    result = lrtc.complete(
        truth.where(~torch.tensor(clouds[:, None]), 0), clouds, "tnn", band_axis=1
    )
    assert result.filled == 6 * clouds.sum()
    assert (result.data - truth).norm() < 0.03 * truth.norm()
