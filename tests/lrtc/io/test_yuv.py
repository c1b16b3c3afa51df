from pathlib import Path

import av
import numpy as np

from lrtc.io import Options, read_tensor


def test_raw_video_needs_its_size_and_keeps_its_bytes(lrtc_complete, sample):
    color = sample.color
    planes = (color[:, :, 0], color[::2, ::2, 1], color[::2, ::2, 2])
    Path("a.yuv").write_bytes(b"".join(p[..., k].tobytes() for k in range(12) for p in planes))
    assert "--size" in lrtc_complete.refused("a.yuv -o b.yuv")
    assert "no whole number" in lrtc_complete.refused("a.yuv -o=b.yuv --size=50x30")
    for name in ("b.yuv", "b.mkv"):
        lrtc_complete(f"a.yuv -o {name} --size=48x32 --missing=hole.png")
    before, after = (
        read_tensor(Path(n), Options(size=(48, 32))).values for n in ("a.yuv", "b.yuv")
    )
    sample.assert_filled(after[:, :, 0], sample.grey)
    changed = np.argwhere((after != before)[:, :, 1:].any(axis=(2, 3)))
    assert (changed.min(axis=0).tolist(), changed.max(axis=0).tolist()) == ([8, 20], [13, 25])
    with av.open("b.mkv") as file:
        frames = b"".join(frame.to_ndarray().tobytes() for frame in file.decode())
    assert frames == Path("b.yuv").read_bytes()


def test_deep_raw_video_keeps_its_colour_in_a_lossy_file(lrtc_complete):
    planes = np.array([145, 54, 34], "<u2").repeat(32 * 48) << 8  # green in BT.601
    Path("a.yuv").write_bytes(planes.tobytes())
    lrtc_complete("a.yuv -o b.webm --size 48x32 --pixel-format yuv444p16le --crf 5")
    assert abs(read_tensor(Path("b.webm")).values[..., 0] - [0, 255, 0]).max() <= 3
