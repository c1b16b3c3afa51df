import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lrtc.motion import clip
from lrtc.motion.restoration import restore


class Noise:
    """An inpainter that never gives the same answer twice."""

    def __init__(self):
        self.rng, self.calls = np.random.default_rng(0), 0

    def __call__(self, picture, hole):
        self.calls += 1
        return self.rng.random(picture.shape, np.float32)


def logo(frames):
    holes = np.zeros((len(frames), *frames.shape[2:]), bool)
    holes[:, 26:42, 40:54] = True
    return holes


def restored(frames, holes, inpaint=None):
    return restore(np.where(holes[:, None], np.nan, frames), holes, inpaint or Noise())[0]


def psnr(result, frames, holes):
    return -10 * np.log10(np.square(result - frames).mean(axis=1)[holes].mean())


@pytest.mark.parametrize(("speed", "least"), [((3, 1), 80), ((2.7, 0.4), 45)])
def test_a_pan_shows_what_a_logo_hides(pan, speed, least):
    frames, inpaint = pan(speed), Noise()
    assert psnr(restored(frames, logo(frames), inpaint), frames, logo(frames)) > least
    assert inpaint.calls == 0


def test_large_frames_are_aligned_small_and_copied_in_full(pan, monkeypatch):
    monkeypatch.setattr(clip, "VIEW_PIXELS", 2000)
    frames = pan((2.7, 0.4))
    assert psnr(restored(frames, logo(frames)), frames, logo(frames)) > 38


def test_a_fade_is_corrected_from_the_rim(pan):
    frames = pan((3, 0)) + np.linspace(0, 0.3, 12, dtype=np.float32)[:, None, None, None]
    assert psnr(restored(frames, logo(frames)), frames, logo(frames)) > 50


def test_several_sources_average_out_noise(pan):
    frames = pan((0, 0))
    noisy = frames + np.random.default_rng(0).normal(0, 0.02, frames.shape).astype(np.float32)
    holes = logo(frames) & (np.arange(12) == 6)[:, None, None]
    assert psnr(restored(noisy, holes), frames, holes) > -20 * np.log10(0.02) + 3


def test_two_layers_each_keep_their_own_motion(pan):
    frames = pan((3, 0))
    frames[:, :, 36:] = pan((1, 0), photo="coffee")[:, :, 36:]
    holes = np.zeros((12, 72, 96), bool)
    holes[4:8, 14:58, 40:54] = True
    assert psnr(restored(frames, holes), frames, holes) > 30


def test_a_post_keeps_its_speed_behind_a_hole(pan):
    frames = pan((0, 0), photo="coffee")
    post = (
        np.random.default_rng(0).random((3, 6, 3), np.float32).repeat(4, axis=1).repeat(4, axis=2)
    )
    for index, frame in enumerate(frames):
        frame[:, 24:48, 20 + 3 * index : 32 + 3 * index] = post
    holes = np.zeros((12, 72, 96), bool)
    holes[5:7, 16:56, 28:58] = True
    assert psnr(restored(frames, holes), frames, holes) > 19


def test_nothing_is_taken_from_across_a_cut(pan):
    frames = np.concatenate([pan((0, 0), 4), pan((0, 0), 4, "coffee")])
    holes = logo(frames) & (np.arange(8) < 4)[:, None, None]
    result = restored(frames, holes, lambda picture, hole: frames[0])
    assert psnr(result, frames, holes) > 60


def test_what_no_frame_saw_is_inpainted_once_and_stands_still(pan):
    frames, inpaint = pan((0, 0)), Noise()
    result = restored(frames, logo(frames), inpaint)
    assert inpaint.calls == 1
    assert result[0][:, 26:42, 40:54].std() > 0.25
    assert np.ptp(result, axis=0).max() < 1e-3


def test_so_is_an_unseen_core_deep_inside_a_hole(pan):
    frames, inpaint = pan((0, 0), 6), Noise()
    holes = np.zeros((6, 72, 96), bool)
    holes[:, 30:42, 42:54] = holes[1:, 18:54, 30:66] = True
    assert np.ptp(restored(frames, holes, inpaint), axis=0).max() < 1e-3
    assert inpaint.calls == 1


def test_a_scratch_thinner_than_a_reduced_pixel_is_copied_too(pan, monkeypatch):
    monkeypatch.setattr(clip, "VIEW_PIXELS", 800)
    frames, holes = pan((0, 0), 3), np.zeros((3, 72, 96), bool)
    holes[1, 10:60, 48] = True
    assert psnr(restored(frames, holes), frames, holes) > 55


def test_a_background_is_found_however_long_it_was_hidden(pan):
    frames = pan((0, 0), 1)[:, :1, 10:58, 24:72].repeat(70, axis=0)
    holes = np.zeros((70, 48, 48), bool)
    holes[:-1, 18:30, 18:30] = True
    assert psnr(restored(frames, holes), frames, holes) > 80


@pytest.mark.parametrize(("lost", "least"), [([4], 45), ([3, 4, 5], 40), ([0, 8], 26)])
def test_lost_frames_are_interpolated_along_the_motion(pan, lost, least):
    frames = pan((2, 0.5), 9)
    holes = np.zeros((9, 72, 96), bool)
    holes[lost] = True
    inner = np.s_[..., 8:-8, 8:-8]
    assert psnr(restored(frames, holes)[inner], frames[inner], holes[inner]) > least


@given(
    st.tuples(st.integers(1, 5), st.integers(1, 4), st.integers(1, 45), st.integers(1, 45)),
    st.sampled_from([0.02, 0.5, 0.98]),
    st.sampled_from([0, 1e-3, 1, 50]),
    st.integers(0, 100),
)
def test_any_stack_gives_finite_values_and_keeps_the_known(shape, share, scale, seed):
    rng = np.random.default_rng(seed)
    frames = scale * rng.random(shape, np.float32)
    holes = (rng.random(frames[:, 0].shape) < share) | (rng.random((shape[0], 1, 1)) < 0.2)
    holes[-1, 0, 0] = False
    result, deviation = restore(np.where(holes[:, None], np.nan, frames), holes, Noise())
    assert np.isfinite(result).all()
    assert np.isfinite(deviation).all()
    np.testing.assert_array_equal(
        result.swapaxes(0, 1)[:, ~holes], frames.swapaxes(0, 1)[:, ~holes]
    )
