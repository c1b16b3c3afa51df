import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from lrtc.benchmark.scores import calibration, flicker, score


def test_scores_are_means_over_the_damaged_bands():
    truth = np.full((16, 16, 4), 0.5, "f4")
    missing = np.broadcast_to([True, True, False, False], truth.shape).copy()
    scores = score(truth + np.float32([0.1, -0.01, 0, 0]), truth, missing)
    assert scores["PSNR"] == pytest.approx(30, abs=1e-3)
    assert scores["missing PSNR"] == pytest.approx(-10 * np.log10(0.0101 / 2), abs=1e-3)
    cosine = 2.09 / 2 / np.linalg.norm([0.6, 0.49, 0.5, 0.5])
    assert scores["SAM"] == pytest.approx(np.degrees(np.arccos(cosine)), abs=1e-3)


def test_an_error_that_moves_with_the_scene_does_not_flicker():
    scene, wrong = gaussian_filter(np.random.default_rng(0).random((2, 64, 80)), (0, 1.5, 1.5))
    truth, error = (
        np.dstack([x[:, 2 * k : 2 * k + 64] for k in range(6)]).astype("f4")
        for x in (3 * scene - 1, wrong - 0.5)
    )
    missing = np.zeros(truth.shape, bool)
    missing[20:40, 20:40] = True
    assert flicker(truth + error, truth, missing) < 0.3
    blinking = np.float32([0, 10] * 3) / 255
    assert flicker(truth + blinking, truth, missing) == pytest.approx(10, abs=0.01)


def test_a_true_uncertainty_covers_95_per_cent_and_ranks_the_errors():
    rng = np.random.default_rng(0)
    sigma = rng.lognormal(size=20000)
    errors = sigma * rng.normal(size=sigma.shape)
    covered, rank = calibration(sigma, errors).values()
    assert covered == pytest.approx(95.45, abs=0.5)
    assert rank > 0.6
    assert abs(calibration(rng.permutation(sigma), errors)["rank correlation"]) < 0.03
