import cv2
import numpy as np
import pytest

from lrtc.motion import tracking
from lrtc.motion.tracking import track_mask
from picec.errors import InputError


@pytest.fixture(scope="module")
def scene(pan):
    """A pan with a translucent logo, and a walker whose arm stretches out. Their true masks."""
    frames = pan((1.5, 0)).transpose(0, 2, 3, 1).copy()
    logo, walker = np.zeros((2, 12, 72, 96), bool)
    logo[:] = cv2.putText(np.zeros((72, 96), np.uint8), "TV", (66, 16), 0, 0.5, 255, 2) > 127
    frames[logo] = (frames[logo] + np.float32([0, 0, 0.2])) / 2
    coat = np.random.default_rng(0).random((6, 3, 1)) * [0.2, 0.3, 0.5] + [0, 0.1, 0.5]
    for index, (frame, mask) in enumerate(zip(frames, walker, strict=True)):
        left = 12 + 3 * index
        frame[32:62, left : left + 14] = cv2.resize(coat, (14, 30))
        frame[40:44, left + 14 : left + 14 + 3 * index // 4] = coat[0, 0]
        mask[32:62, left : left + 14] = mask[40:44, left : left + 14 + 3 * index // 4] = True
    return frames, logo, walker


def drawn_on(keys, mask):
    marked = np.zeros_like(mask)
    for key in keys:
        marked[key] = cv2.dilate(mask[key].astype(np.uint8), np.ones((5, 5))) > 0
    return marked


@pytest.mark.parametrize("keys", [[0], [6], [1, 10]])
def test_a_walker_is_followed_and_a_logo_stays(scene, keys):
    frames, logo, walker = scene
    marked = drawn_on(keys, logo | walker)
    result = track_mask(frames, marked)
    assert result[logo | walker].all()
    assert (result[keys] == marked[keys]).all()
    assert (result[:, :22] == marked[keys[0], :22]).all()
    assert result.sum(axis=(1, 2)).max() < 2 * marked[keys[0]].sum()


def test_large_grey_frames_of_any_range_are_tracked_small(scene, monkeypatch):
    frames, _, walker = scene
    monkeypatch.setattr(tracking, "PIXELS", 72 * 96)
    frames, walker = (x.repeat(2, axis=1).repeat(2, axis=2) for x in (frames[..., 0], walker))
    result = track_mask((frames.clip(0) * 4000).astype(np.uint16), drawn_on([0], walker))
    assert result[walker].mean() > 0.98
    assert result.mean() < 3 * walker.mean()


def test_a_cut_ends_a_walker_but_not_a_logo(scene, pan):
    frames, logo, walker = scene
    frames = frames.copy()
    frames[8:] = np.where(
        logo[8:, ..., None], frames[8:], pan((0, 0), 1, "coffee")[0].transpose(1, 2, 0)
    )
    result = track_mask(frames, drawn_on([0], logo | walker))
    assert result[logo].all()
    assert result[:8][walker[:8]].all()
    assert not result[8:, 22:].any()


def test_a_lost_frame_is_passed_over(scene):
    frames, _, walker = scene
    frames, marked = frames.copy(), drawn_on([0], walker)
    frames[4], marked[4] = np.nan, True
    result = track_mask(frames, marked)
    assert result[4].all()
    assert result[walker].all()
    assert result[5].mean() < 0.25


def test_an_empty_mask_is_refused(scene):
    with pytest.raises(InputError, match="nothing to track"):
        track_mask(scene[0], np.zeros_like(scene[1]))


def test_a_thing_in_the_scene_moves_with_the_camera(pan):
    frames = pan((2, 0)).transpose(0, 2, 3, 1).copy()
    thing = np.zeros((12, 72, 96), bool)
    for index, mask in enumerate(thing):
        mask[50:56, 40 - 2 * index : 80 - 2 * index] = True  # mostly edges along the motion
    frames[thing] = 1
    assert track_mask(frames, drawn_on([0], thing))[thing].all()
