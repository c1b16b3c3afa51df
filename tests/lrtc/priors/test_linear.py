import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from lrtc.priors.linear import between_frames


@given(st.integers(1, 7), st.integers(1, 3), st.integers(0, 99))
def test_between_frames_is_linear_interpolation_of_each_tube(frames, channels, seed):
    torch.manual_seed(seed)
    values, draws = torch.rand(2, frames * channels, 1, 4)
    missing = draws < 0.5
    missing[0, 0, 0] = True
    tubes = (
        x.view(frames, -1).T.numpy()
        for x in (values, missing, between_frames(values, missing, channels))
    )
    for tube, gaps, result in zip(*tubes, strict=True):
        expected = (
            tube if gaps.all() else np.interp(range(frames), np.flatnonzero(~gaps), tube[~gaps])
        )
        np.testing.assert_allclose(result, expected, atol=1e-6)
