import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import lrtc
from lrtc.job import Job
from lrtc.settings import METHODS
from picec import InputError


def test_a_mask_on_the_first_frame_follows_its_object():
    rng = np.random.default_rng(0)
    scene, thing = (gaussian_filter(rng.random(shape), 1) for shape in ((64, 96), (20, 20)))
    video, covered = np.repeat(scene[..., None], 6, axis=2), np.zeros((64, 96, 6), bool)
    for frame in range(6):
        place = np.s_[20:40, 10 + 4 * frame : 30 + 4 * frame, frame]
        video[place], covered[place] = 0.5 + thing, True
    drawn = np.broadcast_to(covered[..., :1], video.shape)
    gaps = Job(METHODS["auto"], track=True).gaps(video, drawn, None)
    assert gaps[covered].mean() > 0.98
    assert not gaps[:, :20, -1].any()


def test_values_that_are_said_to_be_classes_get_no_new_one():
    classes = np.random.default_rng(0).choice([2.0, 50, 90], (20, 20, 2))
    classes[5:10, 5:10] = np.nan
    assert {*lrtc.complete(classes, labels=True).data.flat} == {2, 50, 90}


def test_what_is_kept_missing_does_not_widen():
    values = np.ones((5, 9))
    values[2, [1, 7]] = np.nan
    kept = np.isnan(values) & (np.arange(9) < 4)
    gaps = Job(METHODS["auto"], dilate=1).gaps(values, None, kept)
    assert gaps.sum(axis=0).tolist() == [0, 1, 0, 0, 0, 0, 3, 3, 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"period": 1}, "period is a whole number of at least 2"),
        ({"period": 7, "method": "tnn"}, "only the method auto"),
        ({"dilate": 1.5}, "dilate is a whole number"),
        ({"track": True}, "a mask of what to follow"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        lrtc.complete(np.ones((4, 4, 3)), **options)
