from pathlib import Path

import numpy as np
import pytest

from lrtc.io import open_tensor, read_tensor


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.mpg", "mpeg2video")]
)
@pytest.mark.usefixtures("in_pieces")
def test_boxes_can_be_read_in_any_order(movie, monkeypatch, name, codec):
    monkeypatch.setattr("lrtc.io.video.decoding.FAR_AHEAD", 2)
    movie(name, codec, gop_size=4, max_b_frames=2)
    clip, lazy = read_tensor(Path(name)).values, open_tensor(Path(name)).values
    for start in (9, 5, 6, 0, 10, 3, 8):
        box = slice(3, 20), slice(7, 48), slice(1, 3), slice(start, start + 2)
        np.testing.assert_array_equal(lazy[box], clip[box])
