from pathlib import Path

import pytest

from lrtc.io import read_tensor


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "sound"),
    [
        ("a.mkv", "ffv1", "yuv420p", "aac"),
        ("a.webm", "libvpx", "yuv420p", "libopus"),
        ("a.avi", "ffv1", "yuv420p", "mp2"),
        ("a.mpg", "mpeg2video", "yuv420p", "mp2"),
        ("a.y4m", "rawvideo", "yuv420p", None),
        ("a.gif", "gif", "rgb8", None),
        ("a.apng", "apng", "rgb24", None),
    ],
)
@pytest.mark.parametrize("share", [0.51, 0.9])
def test_a_cut_video_is_refused(lrtc_complete, movie, name, codec, pixels, sound, share):
    movie(name, codec, pixels, sound)
    path = Path(name).rename(name.replace("apng", "png"))
    assert read_tensor(path).values.shape[3] == 12
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    assert f"{path}: it is truncated" in lrtc_complete.refused(
        f"{path} -o b.npy --missing hole.png"
    )
