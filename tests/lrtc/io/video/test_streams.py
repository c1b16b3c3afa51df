from fractions import Fraction

import av
import pytest
from av.stream import Disposition

NOTES = {"title": "Süd", "creation_time": "2020-05-06T07:08:09.000000Z"}


def packets(name, index):
    with av.open(name) as container:
        return [bytes(packet) for packet in container.demux(container.streams[index])]


def second_stream(picture, codec, pixels, disposition=None):
    def add(container, _):
        stream = container.add_stream(codec, 25, width=48, height=32, pix_fmt=pixels)
        stream.disposition = disposition or Disposition(0)
        frame = av.VideoFrame.from_ndarray(picture.copy(), "rgb24")
        return stream.encode(frame) + stream.encode()

    return add


@pytest.mark.parametrize("target", ["b.mp4", "b.mkv"])
def test_sound_rate_title_date_and_chapters_stay(lrtc_complete, movie, target):
    def describe(container, _):
        container.metadata.update(NOTES)
        container.streams.audio[0].metadata["language"] = "deu"
        part = {"id": 1, "start": 0, "end": 300, "time_base": Fraction(1, 1000)}
        container.set_chapters([part | {"metadata": {"title": "One"}}])

    movie("a.mp4", sound="aac", rate=Fraction(30000, 1001), more=describe)
    lrtc_complete(f"a.mp4 -o {target} --missing hole.png")
    assert packets(target, 1) == packets("a.mp4", 1)
    with av.open(target) as container:
        assert float(container.streams.video[0].guessed_rate) == pytest.approx(29.97, abs=0.01)
        assert container.metadata.items() >= NOTES.items()
        assert container.streams.audio[0].language == "deu"
        assert container.chapters()[0]["metadata"]["title"] == "One"


def test_a_second_video_of_something_else_stays(lrtc_complete, movie, sample):
    movie("a.mkv", more=second_stream(255 - sample.color[..., 0], "ffv1", "yuv420p"))
    lrtc_complete("a.mkv -o b.mkv --missing hole.png")
    assert packets("b.mkv", 1) == packets("a.mkv", 1)


@pytest.mark.parametrize(
    ("kind", "form"),
    [
        ("cover picture", ("png", "rgb24", Disposition.attached_pic)),
        ("second video stream", ("libx264", "yuv420p")),
    ],
)
def test_what_shows_the_same_scene_is_left_out(lrtc_complete, movie, sample, caplog, kind, form):
    movie("a.mp4", more=second_stream(sample.color[..., 0], *form))
    lrtc_complete("a.mp4 -o b.mp4 --missing hole.png")
    with av.open("b.mp4") as container:
        assert len(container.streams) == 1
    assert caplog.messages == [f"b.mp4 cannot keep the {kind}, which would show what was removed"]


def test_subtitles_and_fonts_stay_or_are_named(lrtc_complete, movie, caplog):
    def add(container, _):
        container.add_attachment("a.ttf", "font/ttf", b"glyphs")
        line = av.Packet(b"Hello")
        line.stream = container.add_mux_stream("subrip", time_base=Fraction(1, 1000))
        line.pts, line.dts, line.duration, line.time_base = 100, 100, 200, Fraction(1, 1000)
        return [line]

    movie("a.mkv", more=add)
    lrtc_complete("a.mkv -o b.mkv --missing hole.png")
    with av.open("b.mkv") as container:
        assert container.streams.attachments[0].data == b"glyphs"
        assert bytes(next(container.demux(container.streams.subtitles[0]))) == b"Hello"
    lrtc_complete("a.mkv -o b.mp4 --missing hole.png --crf 20")
    assert caplog.messages == ["b.mp4 cannot keep the subtitles and the attachment stream"]


def test_sound_that_does_not_fit_is_found_before_the_work(lrtc_complete, movie):
    movie("a.mp4", sound="aac")
    assert "sound; write a .mkv" in lrtc_complete.refused("a.mp4 -o b.webm --missing hole.png")


def test_a_broadcast_starts_at_zero_with_its_sound_in_step(lrtc_complete, movie):
    def starts(name):
        with av.open(name) as container:
            return [float(stream.start_time * stream.time_base) for stream in container.streams]

    movie("a.mpg", "mpeg2video", sound="mp2")
    lrtc_complete("a.mpg -o b.mkv --missing hole.png")
    video, sound = starts("a.mpg")
    assert starts("b.mkv") == pytest.approx([video - sound, 0], abs=0.001)
