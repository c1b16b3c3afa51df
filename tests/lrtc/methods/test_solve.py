"""Units, extreme values, labels and physical limits."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import lrtc
from picec import InputError


@pytest.fixture(scope="module")
def missing(clip):
    return np.random.default_rng(0).random(clip.shape) < 0.5


@pytest.mark.parametrize("method", ["auto", "tnn"])
@pytest.mark.parametrize(("scale", "offset"), [(1e4, 0), (1, 1e3), (1e-6, 5)])
def test_one_columns_units_leave_a_table_as_it_was(method, scale, offset):
    rng = np.random.default_rng(0)
    table, missing = rng.normal(size=(60, 2)) @ rng.normal(size=(2, 6)), rng.random((60, 6)) < 0.1
    scales, offsets = np.array([[1, 1, scale, 1, 1, 1], [0, 0, offset, 0, 0, 0]])
    free = (-np.inf, np.inf)
    plain = lrtc.complete(table, missing, method, bounds=free).data
    changed = lrtc.complete(table * scales + offsets, missing, method, bounds=free).data
    np.testing.assert_allclose((changed - offsets) / scales, plain, atol=2e-3)
    assert method != "auto" or np.abs(plain - table).max() < 0.01


@pytest.mark.parametrize("method", ["dap", "tctv"])
def test_bands_in_other_units_leave_the_rest_about_as_good(clip, missing, method, rms):
    scales, offsets = np.ones(10), np.zeros(10)
    scales[[0, 4]], offsets[8] = (1e-3, 1e4), 300
    plain = lrtc.complete(clip, missing, method).data
    changed = (lrtc.complete(clip * scales + offsets, missing, method).data - offsets) / scales
    assert rms(changed, clip, missing) < 1.15 * rms(plain, clip, missing)


@pytest.mark.parametrize("where", [np.s_[2, 45, 3], np.s_[:6, 40:]])
@pytest.mark.parametrize("value", [1e9, -9999])
def test_extreme_values_far_from_a_hole_do_not_spoil_it(clip, where, value, rms):
    missing, spoilt = np.zeros(clip.shape, bool), clip.copy()
    missing[28:36, 8:16, 2:5], spoilt[where] = True, value
    plain, result = (lrtc.complete(data, missing, "inpaint").data for data in (clip, spoilt))
    assert rms(result, clip, missing) < 1.2 * rms(plain, clip, missing)
    np.testing.assert_array_equal(result[~missing], spoilt[~missing])


def test_a_gap_among_extreme_values_is_one_of_them(clip):
    data = clip.copy()
    data[:8, :8], data[3, 3, 4] = 1e6, np.nan
    assert lrtc.complete(data, method="tnn").data[3, 3, 4] == pytest.approx(1e6, rel=1e-3)


@pytest.mark.parametrize("shape", [(60, 70), (40, 40, 12)])
@pytest.mark.parametrize("dtype", [np.uint8, float])
def test_class_labels_are_filled_with_class_labels(shape, dtype):
    rng = np.random.default_rng(0)
    fields = [gaussian_filter(rng.normal(size=shape), 5) for _ in range(4)]
    labels = np.array([1, 7, 40, 200], dtype)[np.argmax(fields, axis=0)]
    missing = rng.random(shape) < 0.5
    missing[10:18, 10:18] = True
    result = lrtc.complete(labels, missing)
    assert set(np.unique(result.data)) <= {1, 7, 40, 200}
    assert (result.data == labels)[missing].mean() > 0.9
    assert result.uncertainty is None


def test_a_gentle_slope_of_whole_numbers_is_no_map_of_labels():
    slope = (np.add.outer(np.arange(64), np.arange(64)) // 6).astype(np.int16)
    missing = np.zeros(slope.shape, bool)
    missing[20:40, 20:40] = True
    assert "nearest label" not in lrtc.complete(slope, missing).blend


def test_rain_is_never_negative_unless_the_bounds_allow_it():
    rng = np.random.default_rng(0)
    rain = (gaussian_filter(rng.normal(size=(32, 32, 8)), 2) - 0.03).clip(0)
    missing = rng.random(rain.shape) < 0.5
    default, free, narrow = (
        lrtc.complete(rain, missing, "tnn", bounds=bounds).data[missing]
        for bounds in (None, (-1, 1), (0.01, 0.02))
    )
    assert free.min() < 0
    np.testing.assert_array_equal(default, free.clip(0))
    np.testing.assert_array_equal(narrow, free.clip(0.01, 0.02))
    with pytest.raises(InputError, match="a low and a high"):
        lrtc.complete(rain, missing, bounds=(1, 0))


def test_kept_entries_stay_empty_and_out_of_the_fit(clip):
    sea, data = np.zeros(clip.shape[:2], bool), clip[..., :6].copy()
    sea[:, :12], data[20:24, 12:20] = True, np.nan
    empty, flooded = (
        lrtc.complete(np.where(sea[..., None], value, data), keep_missing=sea)
        for value in (np.nan, 5.0)
    )
    assert np.isnan(empty.data[sea]).all()
    np.testing.assert_array_equal(empty.data[~sea], flooded.data[~sea])
    assert not empty.uncertainty[sea].any()
    assert (empty.filled, empty.empty_tubes) == (4 * 8 * 6, 4 * 8)
    assert "32 pixels were missing in every" in empty.summary()
