"""All that a video file says beside its pixels."""

from contextlib import closing
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from lrtc.io.planes import Layout
from lrtc.io.video.decoding import Frames, decoded, layout_of, main_stream, opened, origin
from lrtc.io.video.truncation import check_whole
from lrtc.pieces.lazy import Lazy, Values, flipped, transposed
from lrtc.problem.limits import check_size
from picec.errors import InputError

COLOR = {"colorspace": 2, "color_range": 0, "color_primaries": 2, "color_trc": 2}
"""The tags, each with the number that stands for "unspecified"."""
LOSSY_CODECS = ("h264", "hevc", "mpeg4", "av1", "vp9")
HDR = ("MASTERING_DISPLAY_METADATA", "CONTENT_LIGHT_LEVEL", "DOVI_METADATA", "DYNAMIC_HDR_PLUS")


@dataclass(frozen=True)
class Display:
    """How a player turns and mirrors the stored frames."""

    matrix: tuple[int, ...] = ()
    """FFmpeg's: the stored (x, y) is shown at (m0 x + m3 y, m1 x + m4 y)."""

    @property
    def swaps(self) -> bool:
        return bool(self.matrix) and abs(self.matrix[1]) > abs(self.matrix[0])

    @property
    def turns(self) -> bool:
        return self.swaps or bool(self._flips)

    @property
    def _axes(self) -> tuple[int, ...]:
        return (1, 0, 2, 3) if self.swaps else (0, 1, 2, 3)

    @property
    def _flips(self) -> list[int]:
        signs = self.matrix[1:4:2] if self.swaps else self.matrix[4::-4]
        return [axis for axis, sign in enumerate(signs) if sign < 0]

    def shown(self, values: Values) -> Lazy:
        return flipped(transposed(values, self._axes), self._flips)

    def stored(self, values: Values) -> Lazy:
        return transposed(flipped(values, self._flips), self._axes)


@dataclass
class Timing:
    rate: Fraction = Fraction(25)
    time_base: Fraction = Fraction(1, 25)
    times: list[int] = field(default_factory=list)
    """When each frame is shown and the last one ends, in `time_base`. Phones vary the rate."""

    def of(self, index: int) -> tuple[int, int]:
        """The frame's time and duration."""
        if not self.times:
            return index, 1
        return self.times[index], self.times[index + 1] - self.times[index]


@dataclass
class Clip:
    path: Path
    frames: Frames
    timing: Timing
    display: Display
    properties: dict[str, Any]
    """Of the codec: colour tags, the shape of a pixel and the like."""
    hdr: dict[str, list[int]]
    """The first frame's side data, by FFmpeg's name."""
    lossy_mp4: bool

    @property
    def layout(self) -> Layout:
        return self.frames.layout


def probe(path: Path) -> Clip:
    """Decodes the file once, since nothing else tells how many frames it has."""
    with opened(path) as container, closing(decoded(path)) as source:
        stream = main_stream(container)
        codec = stream.codec_context
        if codec is None:
            raise InputError("its codec is unknown")
        if (first := next(source, None)) is None:
            raise InputError("it holds no frame that can be decoded")
        size = first.height, first.width
        check_size((*size, 3))
        # FFmpeg gives these an alpha channel whether they use it or not.
        opaque = first.format.has_palette or codec.name == "gif"
        times, damaged = [], []
        for index, frame in enumerate(chain([first], source)):
            if (frame.height, frame.width) != size:
                raise InputError(f"its size changes at frame {index + 1}")
            opaque = opaque and frame.to_ndarray(format="rgba")[..., 3].min() == 255
            times.append(frame.best_effort_timestamp if frame.pts is None else frame.pts)
            damaged += [index] * bool(frame.decode_error_flags)
        timing = _timing(stream, times, frame.duration)
        end = timing.times[-1] * timing.time_base
        check_whole(path, len(times), end, damaged)
        early = round(origin(container) / timing.time_base)
        timing.times = [time - early for time in timing.times]

        # A frame's own tags go before the container's.
        properties = {
            name: getattr(codec if getattr(first, name) == unstated else first, name)
            for name, unstated in COLOR.items()
        }
        properties["chroma_sample_location"] = first.chroma_location
        properties["field_order"] = codec.field_order
        if aspect := stream.sample_aspect_ratio:
            properties["sample_aspect_ratio"] = _fraction(aspect)
        indexed = (
            container.format.name.startswith(("mov", "matroska")) and times == timing.times[:-1]
        )
        return Clip(
            path,
            Frames(path, layout_of(first, opaque), size, len(times), times if indexed else ()),
            timing,
            Display(tuple(_numbers(first, "DISPLAYMATRIX"))),
            properties,
            {name: numbers for name in HDR if (numbers := _numbers(first, name))},
            path.suffix.lower() in (".mp4", ".m4v") and _is_lossy(stream, first),
        )


def _fraction(number: Any) -> Fraction:
    return Fraction(number.numerator, number.denominator)


def _numbers(frame: Any, name: str) -> list[int]:
    data = bytes(frame.side_data.get(name) or b"")
    return np.frombuffer(data, "i4", len(data) // 4).tolist()


def _timing(stream: Any, times: list[int], last: int | None) -> Timing:
    rate = _fraction(stream.guessed_rate or stream.average_rate or Timing.rate)
    base = _fraction(stream.time_base)
    if None in times or any(later <= earlier for earlier, later in pairwise(times)):
        start = round((times[0] or 0) * base * rate)
        return Timing(rate, 1 / rate, list(range(start, start + len(times) + 1)))
    return Timing(rate, base, [*times, times[-1] + (last or max(1, round(1 / rate / base)))])


def _is_lossy(stream: Any, frame: Any) -> bool:
    codec = stream.codec_context
    # H.264 is lossless in one profile only, and x265 lists its settings in the header.
    lossless = "Predictive" in (stream.profile or "") or b" lossless" in (codec.extradata or b"")
    return codec.codec.canonical_name in LOSSY_CODECS and layout_of(frame).is_yuv and not lossless
