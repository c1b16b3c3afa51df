import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.stats import spearmanr

import lrtc
from lrtc.demo import sample_video

RNG = np.random.default_rng(0)
VIDEO = 4.0 * sample_video(24)[30:86, 50:114] + RNG.normal(0, 3, (56, 64, 24))


def covered(result, where):
    return np.mean(np.abs(result.data - VIDEO)[where] <= 2 * result.uncertainty[where])


def test_scattered_entries_are_calibrated_and_ranked(rms):
    missing = np.random.default_rng(1).random(VIDEO.shape) > 0.2
    result = lrtc.complete(VIDEO, missing)
    assert result.uncertainty.shape == VIDEO.shape
    assert not result.uncertainty[~missing].any()
    assert 0.92 < covered(result, missing) < 0.985
    assert spearmanr(np.abs(result.data - VIDEO)[missing], result.uncertainty[missing])[0] > 0.25
    assert result.error == pytest.approx(rms(result.uncertainty, 0, missing))
    assert result.error == pytest.approx(rms(result.data, VIDEO, missing), rel=0.2)


def test_each_kind_of_gap_has_its_own_errors(rms):
    kinds = [np.zeros(VIDEO.shape, bool) for _ in range(3)]
    kinds[0][..., [6, 17]] = True
    kinds[1][10:22, 30:42] = kinds[1][36:46, 8:18] = True
    kinds[2][:] = np.random.default_rng(1).random(VIDEO.shape) < 0.05
    kinds[1] &= ~kinds[0]
    kinds[2] &= ~(kinds[0] | kinds[1])
    result = lrtc.complete(VIDEO, np.any(kinds, axis=0))
    for where in kinds:
        assert covered(result, where) > 0.85
        assert rms(result.uncertainty, 0, where) < 2.5 * rms(result.data, VIDEO, where)


def test_a_dead_band_among_few_is_judged_by_all_the_others(photo, rms):
    weights = np.random.default_rng(0).dirichlet([1, 1, 1], 7)
    scene = photo[:48, :48] @ weights.T
    missing = np.broadcast_to(np.arange(7) == 3, scene.shape)
    result = lrtc.complete(scene, missing)
    assert 0.5 < result.error / rms(result.data, scene, missing) < 4


def test_with_one_band_left_there_is_no_honest_estimate(photo):
    result = lrtc.complete(np.dstack([photo[:32, :32, 0], np.full((32, 32), np.nan)]))
    assert result.error is None
    assert np.isnan(result.uncertainty[..., 1]).all()
    assert "error" not in result.summary()


@pytest.mark.parametrize("smooth", [False, True])
def test_gaps_that_crowd_are_not_taken_for_easy_ones(smooth, rms):
    factors = np.random.default_rng(0).normal(size=(2, 60, 2))
    left, right = gaussian_filter1d(factors, 6, axis=1) if smooth else factors
    matrix, missing = left @ right.T / (left @ right.T).std(), np.zeros((60, 60), bool)
    missing[30:, ::2] = True
    result = lrtc.complete(matrix, missing)
    assert rms(result.data, matrix, missing) < min(3 * result.error + 1e-4, 0.05)
