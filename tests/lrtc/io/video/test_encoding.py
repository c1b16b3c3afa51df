from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

from lrtc.io import Stored, read_tensor, write_tensor

BT709 = {"colorspace": 1, "color_range": 1, "color_primaries": 1, "color_trc": 1}
HLG = {"colorspace": 9, "color_range": 1, "color_primaries": 9, "color_trc": 18}
FULL = {"colorspace": 5, "color_range": 2}


@pytest.mark.parametrize(
    ("source", "codec", "pixels", "tags", "target"),
    [
        ("a.mp4", "libx264", "yuv420p", BT709, "b.mkv"),
        ("a.mp4", "libx264", "yuv420p", BT709, "b.mp4 --lossless"),
        ("a.mp4", "libx264", "yuv420p", BT709, "b.avi"),
        ("a.mp4", "libx264", "yuv420p", BT709, "b.webm"),
        ("a.mp4", "libx264", "yuv420p", BT709 | {"options": {"qp": "0"}}, "b.mp4"),
        ("a.mp4", "libx265", "yuv420p10le", HLG, "b.mkv"),
        ("a.mkv", "ffv1", "yuv420p10le", HLG, "b.mp4"),
        ("a.mkv", "ffv1", "yuva444p", BT709, "b.mkv"),
        ("a.mkv", "ffv1", "yuv411p", BT709, "b.mkv"),
        ("a.mov", "prores_ks", "yuv422p10le", BT709, "b.mov"),
        ("a.avi", "mjpeg", "yuvj420p", FULL, "b.avi"),
        ("a.avi", "mjpeg", "yuvj422p", FULL, "b.mkv"),
    ],
)
def test_untouched_samples_and_tags_stay_as_stored(
    lrtc_complete, movie, stored, sample, source, codec, pixels, tags, target
):
    movie(source, codec, pixels, **tags)
    lrtc_complete(f"{source} --missing hole.png -o {target}")
    before, after = stored(source), stored(target.split()[0])
    assert (after.pixels, after.tags, after.times) == (before.pixels, before.tags, before.times)
    sample.assert_filled(after.planes[0], before.planes[0])
    for old, new in zip(before.planes[1:3], after.planes[1:3], strict=True):
        touched = sample.hole.reshape(len(old), -1, old.shape[1], 48 // old.shape[1]).any(
            axis=(1, 3)
        )
        np.testing.assert_array_equal((old != new).any(axis=2), touched)


@pytest.mark.parametrize("pixels", ["bgr0", "gbrp10le", "gray", "gray12le", "yuyv422"])
def test_other_pixel_formats_keep_their_known_pixels(lrtc_complete, movie, sample, pixels):
    source = "a.avi" if pixels == "yuyv422" else "a.mkv"
    movie(source, "rawvideo" if pixels == "yuyv422" else "ffv1", pixels)
    lrtc_complete(f"{source} -o b.mkv --missing hole.png")
    before, after = (read_tensor(Path(name)).values for name in (source, "b.mkv"))
    changed = np.argwhere((before != after).reshape(32, 48, -1).any(axis=2))
    shared = pixels == "yuyv422"
    assert [*changed.min(axis=0), *changed.max(axis=0)] == [9, 21 - shared, 13, 24 + shared]


@pytest.mark.parametrize("large", [False, True])
def test_no_trace_of_a_coloured_object_stays_in_the_chroma(
    lrtc_complete, sample, stored, request, large
):
    if large:
        request.getfixturevalue("in_pieces")
    picture = np.where(sample.hole[..., None], np.uint8([255, 0, 0]), np.uint8([29, 199, 28]))
    with av.open("a.mkv", "w") as container:
        stream = container.add_stream("ffv1", 25, width=48, height=32)
        frame = av.VideoFrame.from_ndarray(picture, "rgb24")
        frame = frame.reformat(format="yuv420p", interpolation="AREA")
        container.mux(stream.encode(frame) + stream.encode(frame) + stream.encode())
    lrtc_complete("a.mkv -o b.mkv --missing hole.png")
    assert all(np.ptp(plane) <= 1 for plane in stored("b.mkv").planes)
    lrtc_complete("a.mkv -o b.npy --missing hole.png")
    np.testing.assert_array_equal(
        np.load("b.npy")[~sample.hole], read_tensor(Path("a.mkv")).values[~sample.hole]
    )


@pytest.mark.parametrize(
    ("codec", "pixels", "tags", "profile"),
    [("libx264", "yuv420p", BT709, "High"), ("libx265", "yuv420p10le", HLG, "Main 10")],
)
@pytest.mark.parametrize("option", ["", "--crf 12"])
def test_a_lossy_mp4_stays_an_ordinary_one(
    lrtc_complete, movie, stored, sample, codec, pixels, tags, profile, option
):
    movie("a.mp4", codec, pixels, **tags)
    lrtc_complete(f"a.mp4 -o b.mp4 --missing hole.png {option}")
    before, after = stored("a.mp4"), stored("b.mp4")
    assert (after.profile, after.pixels, after.tags) == (profile, pixels, tags)
    for old, new in zip(before.planes, after.planes, strict=True):
        assert abs(new - old.astype(float))[:, :10].mean() < 0.01 * old.max()


def test_rgb_goes_into_lossy_video_with_its_matrix_stated(lrtc_complete, stored):
    np.save("a.npy", np.broadcast_to(np.uint8([0, 255, 0])[:, None], (32, 48, 3, 4)))
    lrtc_complete("a.npy -o b.mp4 --missing hole.png --crf 10")
    after = stored("b.mp4")
    assert (after.pixels, after.tags) == ("yuv420p", BT709)
    np.testing.assert_allclose([plane.mean() for plane in after.planes], [173, 42, 26], atol=0.6)


@pytest.mark.parametrize("source", ["a.npy", "a.avi"])
@pytest.mark.parametrize("target", ["b.mp4", "b.webm"])
def test_grey_comes_back_as_three_equal_channels(lrtc_complete, sample, source, target):
    write_tensor(Stored(sample.grey), Path(source))
    lrtc_complete(f"{source} -o {target}")
    assert (read_tensor(Path(target)).values == sample.grey[:, :, None]).all()


@pytest.mark.parametrize("target", ["b.mp4", "b.mkv"])
def test_a_varying_rate_and_the_shape_of_a_pixel_stay(lrtc_complete, movie, stored, target):
    times = np.cumsum([0, 33, 40, 100, 33, 20, 33, 33, 500, 33, 33, 33]).tolist()
    movie("a.mp4", times=times, sample_aspect_ratio=Fraction(4, 3))
    lrtc_complete(f"a.mp4 -o {target} --missing hole.png")
    assert stored(target).times == [time / 1000 for time in times]
    with av.open(target) as container:
        assert container.streams.video[0].sample_aspect_ratio == Fraction(4, 3)


def test_hevc_keeps_its_mastering_display(lrtc_complete, movie, stored, caplog):
    display = "G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)"
    options = {"x265-params": f"log-level=none:master-display={display}:max-cll=1000,400"}
    movie("a.mp4", "libx265", "yuv420p10le", options=options)
    lrtc_complete("a.mp4 -o b.mp4 --missing hole.png")
    for name in ("MASTERING_DISPLAY_METADATA", "CONTENT_LIGHT_LEVEL"):
        old, new = (bytes(stored(file).first.side_data[name]) for file in ("a.mp4", "b.mp4"))
        assert new == old
    lrtc_complete("a.mp4 -o b.mkv --missing hole.png")
    assert caplog.messages == ["b.mkv cannot keep the HDR metadata"]
