import numpy as np
import pytest

from lrtc.priors.table import find_period


@pytest.mark.parametrize("period", [2, 7, 24, 108])
@pytest.mark.parametrize("columns", [1, 5])
def test_a_period_is_found_under_a_trend_noise_and_gaps(period, columns):
    rng = np.random.default_rng(period)
    rows = 20 * period + 211
    cycle = np.exp(np.cos(2 * np.pi * np.arange(rows) / period))[:, None]
    values = cycle + rng.normal(0, 0.1, (rows, columns)).cumsum(axis=0)
    values += rng.normal(0, 0.3, values.shape)
    assert find_period(values, rng.random(values.shape) < 0.2) == period


@pytest.mark.parametrize("seed", range(5))
def test_noise_and_random_walks_have_none(seed):
    noise = np.random.default_rng(seed).normal(size=(1000, 1 + seed))
    for values in (noise, noise.cumsum(axis=0), np.ones_like(noise)):
        assert find_period(values, np.zeros(noise.shape, bool)) is None
