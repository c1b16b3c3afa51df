from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image

TAGS = ("colorspace", "color_range", "color_primaries", "color_trc")
QUIET = {"libx265": {"x265-params": "log-level=none"}, "libvpx": {"b": "500k"}}


@pytest.fixture
def movie(lrtc_complete, sample):
    """Writes the sample as a video."""

    def write(name, codec="libx264", pixels="yuv420p", sound=None, times=None, more=None, **tags):
        # x265 needs frames of a whole block. The sample is then their upper left quarter.
        tiles = 1 + (codec == "libx265")
        Image.fromarray(np.pad(sample.hole, [(0, 32 * tiles - 32), (0, 48 * tiles - 48)])).save(
            "hole.png"
        )
        size = {"width": 48 * tiles, "height": 32 * tiles}
        with av.open(name, "w") as container:
            options = tags.pop("options", QUIET.get(codec, {}))
            stream = container.add_stream(codec, tags.pop("rate", 25), options, **size)
            stream.codec_context.pix_fmt = pixels
            for key, value in tags.items():
                setattr(stream.codec_context, key, value)
            if times:
                stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
            track = sound and container.add_stream(sound, 48000, layout="mono", bit_rate=64000)
            later = more(container, stream) if more else None
            for index, picture in enumerate(np.moveaxis(sample.color, 3, 0)):
                picture = np.tile(picture, (tiles, tiles, 1)).copy()
                frame = av.VideoFrame.from_ndarray(picture, "rgb24").reformat(format=pixels)
                for key in tags.keys() & set(TAGS):
                    setattr(frame, key, tags[key])
                frame.pts = times[index] if times else index
                container.mux(stream.encode(frame))
                if track:
                    tone = av.AudioFrame.from_ndarray(np.ones((1, 1920), "i2"), "s16", "mono")
                    tone.sample_rate, tone.pts = 48000, 1920 * index
                    container.mux(track.encode(tone))
            container.mux(stream.encode() + (track.encode() if track else []))
            container.mux(later or [])

    return write


@pytest.fixture
def stored():
    """A video's planes and tags as they are stored, with no conversion."""

    def read(name):
        with av.open(name) as container:
            stream = container.streams.video[0]
            frames, profile = list(container.decode(stream)), stream.profile
        start = frames[0].time if name.endswith(".avi") else 0  # it has no timestamps
        dtype = "u1" if frames[0].format.components[0].bits == 8 else "<u2"
        planes = [
            np.dstack([np.frombuffer(p, dtype).reshape(p.height, -1)[:, : p.width] for p in same])
            for same in zip(*(frame.planes for frame in frames), strict=True)
        ]
        tiles = 1 + (frames[0].height == 64)
        return SimpleNamespace(
            planes=[plane[: len(plane) // tiles, : plane.shape[1] // tiles] for plane in planes],
            tags={tag: getattr(frames[0], tag) for tag in TAGS},
            pixels=frames[0].format.name.replace("yuvj", "yuv"),
            times=[round(frame.time - start, 3) for frame in frames],
            profile=profile,
            first=frames[0],
        )

    return read
