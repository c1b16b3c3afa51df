"""`auto` beside the simple thing that a user would script."""

import numpy as np
import pytest
from scipy.interpolate import CubicSpline, griddata
from scipy.ndimage import gaussian_filter

import lrtc
from lrtc.demo import sample_video
from lrtc.operators.tiling import Tiling
from lrtc.priors import stacknet


@pytest.fixture(scope="module")
def scattered(clip):
    missing = np.random.default_rng(0).random(clip.shape) > 0.1
    return missing, lrtc.complete(clip, missing)


def test_on_scattered_entries_it_is_far_ahead_of_tctv(clip, scattered, rms):
    missing, result = scattered
    tctv = lrtc.complete(clip, missing, "tctv").data
    assert rms(result.data, clip, missing) < 0.75 * rms(tctv, clip, missing)
    assert sum(result.blend.values()) == pytest.approx(1, abs=0.02)


def test_it_reports_how_its_iterate_still_moves(scattered):
    _, result = scattered
    assert result.converged is None
    assert result.history[0].change > result.history[-1].change > 1e-3


def test_tiles_leave_no_seam(clip, scattered, rms, monkeypatch):
    missing, whole = scattered
    monkeypatch.setattr(stacknet, "TILING", Tiling(10 * 36 * 36, 64))
    tiled = lrtc.complete(clip, missing).data
    assert rms(tiled, clip, missing) < 1.08 * rms(whole.data, clip, missing)


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_lost_slices_of_a_smooth_scan_match_a_cubic_spline(axis, rms):
    scan = gaussian_filter(np.random.default_rng(0).normal(size=(32, 32, 32)), 3)
    lost = np.isin(range(32), [5, 13, 14, 24])
    spline = CubicSpline(np.flatnonzero(~lost), scan.compress(~lost, axis), axis)(range(32))
    missing = np.moveaxis(np.broadcast_to(lost, scan.shape), 2, axis)
    result = lrtc.complete(scan, missing).data
    assert rms(result, scan, missing) < 1.05 * rms(spline, scan, missing)


def test_lost_frames_follow_the_motion(rms):
    video = sample_video(60)[40:104, 40:120, ::4] / 255
    lost = np.isin(range(15), [4, 10])
    spline = CubicSpline(np.flatnonzero(~lost), video[..., ~lost], 2)(range(15))
    missing = np.broadcast_to(lost, video.shape)
    assert rms(lrtc.complete(video, missing).data, video, missing) < 0.7 * rms(
        spline, video, missing
    )


def test_a_dead_stripe_is_no_worse_than_regression_on_the_other_bands(photo, rms):
    colors = photo[:64, :96] / 255
    scene = np.dstack([colors, colors @ [0.9, -0.6, 0.4] + colors[..., 1] ** 2 / 4])[
        ..., [0, 3, 1, 2]
    ]
    missing = np.zeros(scene.shape, bool)
    missing[20:32, :, 1] = True
    others, known = np.dstack([colors, np.ones((64, 96))]), ~missing[..., 1]
    fitted = others @ np.linalg.lstsq(others[known], scene[..., 1][known])[0]
    ours = lrtc.complete(scene, missing).data
    assert rms(ours, scene, missing) < 0.7 * rms(fitted, scene[..., 1], ~known)


def test_a_period_brings_a_lost_month_from_other_years(rms):
    rng = np.random.default_rng(0)
    cube = np.tile(rng.normal(size=(10, 12, 6)), 6) + np.linspace(0, 2, 36)
    missing = np.broadcast_to(np.isin(range(36), [8, 21]), cube.shape)
    assert rms(lrtc.complete(cube, missing, period=6).data, cube, missing) < 0.3


def test_a_wide_matrix_of_low_rank_is_recovered(rms):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(80, 2)) @ rng.normal(size=(2, 70))
    missing = rng.random(matrix.shape) < 0.5
    assert rms(lrtc.complete(matrix, missing).data, matrix, missing) < 0.01


def test_a_smooth_field_is_no_worse_than_cubic_interpolation(rms):
    rng = np.random.default_rng(0)
    field = gaussian_filter(rng.normal(size=(48, 48)), 5)
    missing = rng.random(field.shape) < 0.6
    missing[[0, -1]] = missing[:, [0, -1]] = False
    cubic = griddata(
        np.argwhere(~missing), field[~missing], tuple(np.indices(field.shape)), "cubic"
    )
    assert rms(lrtc.complete(field, missing).data, field, missing) < rms(cubic, field, missing)


def test_a_scan_over_time_is_bridged_along_time(rms):
    rng = np.random.default_rng(0)
    scan = rng.normal(size=(20, 20, 5, 1)) + rng.normal(0, 0.02, (20, 20, 5, 9))
    missing = np.zeros(scan.shape, bool)
    missing[:, :, 2, 4] = missing[4:12, 4:12, 1, 6:8] = True
    assert rms(lrtc.complete(scan, missing).data, scan, missing) < 0.028
