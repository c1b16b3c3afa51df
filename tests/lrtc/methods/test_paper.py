"""As the paper has it, the two priors never meet."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import median_filter

import lrtc
from lrtc.settings import METHODS, LowRank

PAPER = METHODS["paper"]


@pytest.fixture(scope="module")
def damaged(clip):
    return np.where(np.random.default_rng(0).random(clip.shape) < 0.5, np.nan, clip)[:16, :16, :4]


def median(estimate, gaps):
    return median_filter(estimate, (3, 3, 1))


def test_y_is_tnn_completion_whatever_the_inpainter_says(damaged):
    exact = replace(PAPER, solver=replace(PAPER.solver, tolerance=1e-4))
    sound, absurd = (
        lrtc.complete(damaged, method=exact, prior=prior).data
        for prior in (median, lambda estimate, gaps: 1 - estimate)
    )
    np.testing.assert_array_equal(sound, absurd)
    tnn = lrtc.complete(damaged, method=LowRank(tolerance=1e-4)).data
    np.testing.assert_allclose(sound, tnn, atol=5e-3)


def test_x_is_one_shot_inpainting(damaged):
    result = lrtc.complete(damaged, method=replace(PAPER, output="X"), prior=median)
    assert result.converged
    inpainted = lrtc.complete(damaged, method="inpaint", prior=median).data
    np.testing.assert_allclose(result.data, inpainted, atol=2e-3)
