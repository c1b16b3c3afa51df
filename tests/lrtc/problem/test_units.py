import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lrtc.problem.units import common_units, ordinary_range

seeds = st.integers(0, 999)


@given(seeds, st.sampled_from(["normal", "exponential", "lognormal", "uniform"]))
def test_a_continuous_tail_is_ordinary_and_what_lies_far_beyond_is_not(seed, name):
    sample = getattr(np.random.default_rng(seed), name)(size=2000)
    assert ordinary_range(sample) == (sample.min(), sample.max())
    assert ordinary_range(np.r_[sample, 1e3, 1e9, [-9999] * 150]) == (sample.min(), sample.max())


@given(seeds)
def test_rain_is_not_extreme_for_being_rare(seed):
    rain = np.r_[np.zeros(1900), np.random.default_rng(seed).exponential(size=100)]
    assert ordinary_range(rain) == (0, rain.max())


@given(seeds)
def test_bands_that_change_gradually_share_their_units(seed):
    rng = np.random.default_rng(seed)
    samples = np.geomspace(1, 30, 20)[:, None] * rng.random(600)
    samples[7] = 0.3 * rng.random(600) + samples[6].mean()  # a band of noise
    samples[rng.random(samples.shape) < 0.3] = np.nan
    samples[12, samples[11] < np.nanquantile(samples[11], 0.8)] = np.nan  # a hole over the dark
    assert all(np.ptp(part) == 0 for part in common_units(samples)[1:])


@given(seeds)
def test_bands_in_any_units_are_made_alike(seed):
    rng = np.random.default_rng(seed)
    scene = rng.random(500)
    samples = 10.0 ** rng.integers(-6, 7, (8, 1)) * (scene + 100 * rng.integers(-2, 3, (8, 1)))
    offsets, scales = common_units(samples)
    standard = (samples - offsets[:, None]) / scales[:, None]
    assert standard == pytest.approx(
        np.tile((scene - scene.mean()) / scene.std(), (8, 1)), abs=1e-4
    )
