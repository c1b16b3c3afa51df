"""Writing video. Where the source was one, only its filled samples change."""

import math
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, BinaryIO

import av
import numpy as np
from av.video.frame import PictureType

from lrtc.io.planes import PACKED, UNSPECIFIED, Layout
from lrtc.io.stored import Options, Stored, cannot_hold
from lrtc.io.video import codecs, streams
from lrtc.io.video.clip import COLOR, Clip, Display, Timing
from lrtc.io.video.decoding import opened, planes_of
from lrtc.pieces.lazy import Lazy, Values, bounds, frames, reshaped, whole
from picec.utils.progress import track

PLAIN = {shape: name for name, shape in PACKED.items()} | {(1, 8): "gray", (1, 16): "gray16le"}
"""FFmpeg's name for an array's channels and bits."""


class Encoding:
    """One file to write: all the choices, made before the first frame."""

    def __init__(self, stored: Stored, kind: str, options: Options) -> None:
        clip = stored.details if isinstance(stored.details, Clip) else None
        self.kind = kind
        self.lost: list[str] = []
        """In words, what the file cannot keep."""
        self.timing = self._timing(clip)
        self.clip = clip = None if stored.layer else clip
        self.crf = None if stored.layer else _quality(clip, kind, options)
        self.source, self.display, properties = _layout_of(stored), Display(), {}
        if clip:
            properties = dict(clip.properties)
            if kind != "avi" or not clip.display.turns:
                self.source, self.display = clip.layout, clip.display
            elif clip.display.swaps and "sample_aspect_ratio" in properties:
                properties["sample_aspect_ratio"] **= -1  # AVI's frames are turned instead
        self.encoder = codecs.choose(
            kind, stored.values.shape[:2], self.source, properties, self.crf
        )
        target = self.encoder.layout
        self.converts = target.pixel_format.replace("j", "") != self.source.pixel_format.replace(
            "j", ""
        )
        self.values, self.filled = self.display.stored(_with_channels(stored.values)), None
        self.kept: list[int] = []
        if clip:
            if self.source is clip.layout and not self.converts and stored.filled is not None:
                self.filled = self.display.stored(_with_channels(stored.filled))
            self.kept, lost = streams.sorted_out(clip.path, kind)
            self.lost += lost + ["HDR metadata"] * (not codecs.add_hdr(self.encoder, clip.hdr))
        self.lost += ["transparency"] * (len(self.source.steps) > len(target.steps))
        self.lost += [f"depth of {self.source.bits} bits"] * (self.source.bits > target.bits)

    def _timing(self, clip: Clip | None) -> Timing:
        timing = clip.timing if clip else Timing()
        if self.kind != "avi":
            return timing
        steps = np.diff(timing.times) * float(timing.time_base * timing.rate)
        self.lost += ["varying frame rate"] * bool((abs(steps - 1) > 0.5).any())
        return replace(timing, time_base=1 / timing.rate, times=[])

    def encode(self, file: BinaryIO, count: int | None = None) -> None:
        """All frames, or the first `count`."""
        clip, timing, encoder = self.clip, self.timing, self.encoder
        muxing = streams.muxer_options(clip.path) if clip and self.kind in ("mp4", "mov") else {}
        with (
            av.open(file, "w", self.kind, container_options=muxing) as container,
            ExitStack() as stack,
        ):
            stream: Any = container.add_stream(encoder.codec, timing.rate, encoder.options)
            context = stream.codec_context
            context.height, context.width = self.values.shape[:2]
            context.pix_fmt, context.thread_type = encoder.pixel_format, "AUTO"
            stream.time_base = context.time_base = timing.time_base
            for name, value in encoder.properties.items():
                setattr(context, name, value)
            if aspect := encoder.properties.get("sample_aspect_ratio"):
                # Matroska reads the stream's. PyAV warns that it will stop setting both.
                with warnings.catch_warnings(action="ignore", category=FutureWarning):
                    stream.sample_aspect_ratio = aspect
            if encoder.codec == "libx265" and self.kind in ("mp4", "mov"):
                context.codec_tag = "hvc1"  # Apple's players take no other
            if self.display.matrix:
                stream.set_display_matrix(self.display.matrix)
            others = None
            if clip:
                source = stack.enter_context(opened(clip.path))
                others = streams.Passengers(source, container, stream, self.kept)
            indices = range(count or self.values.shape[3])
            for index, frame in zip(track(indices, "frames"), self._frames(), strict=False):
                frame.pts, frame.duration = timing.of(index)
                frame.time_base, frame.pict_type = timing.time_base, PictureType.NONE
                if others:
                    others.copy_until(frame.time)
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
            if others:
                others.copy_until(math.inf)

    def _frames(self) -> Iterator[Any]:
        layout = self.encoder.layout
        if self.clip and self.filled is not None:
            for index in range(self.values.shape[3]):
                yield self._painted(self.clip, self.filled, index)
            return
        for pixels in frames(self.values):
            if self.converts and self.source.matrix is None:  # raw video's channels are no RGB yet
                planes = self.source.planes(pixels)
                pixels = replace(self.source, matrix=UNSPECIFIED).pixels(
                    planes, *whole(planes[0].shape)
                )
            yield self._frame(layout.planes(_fitted(pixels, layout)))

    def _painted(self, clip: Clip, filled: Lazy, index: int) -> Any:
        layout, rest = clip.layout, (slice(0, filled.shape[2]), slice(index, index + 1))
        hole = filled[(*whole(filled.shape[:2]), *rest)][..., 0]
        if area := bounds(hole):
            area = layout.aligned(area[0], area[1], hole.shape)
            pixels = self.values[(*area, *rest)][..., 0]
        frame = clip.frames.take(index)
        if area:
            frame.make_writable()
            layout.paint(layout.cropped(planes_of(frame, layout), *area), pixels, hole[area])
        if frame.format.name != self.encoder.layout.pixel_format:
            return self._frame(planes_of(frame, layout))
        return frame

    def _frame(self, planes: list[np.ndarray]) -> Any:
        layout = self.encoder.layout
        frame = av.VideoFrame(planes[0].shape[1], len(planes[0]), layout.pixel_format)
        for target, plane in zip(planes_of(frame, layout), planes, strict=True):
            target[:] = plane
        for name in COLOR:
            setattr(frame, name, self.encoder.properties.get(name, getattr(frame, name)))
        return frame


def _quality(clip: Clip | None, kind: str, options: Options) -> int | None:
    """The constant rate factor, or None for no loss."""
    again = clip and clip.lossy_mp4 and kind in ("mp4", "mov") and not options.lossless
    return codecs.HIGH_QUALITY if options.crf is None and again else options.crf


def _with_channels(values: Values) -> Values:
    shape = (*values.shape, 1)
    return values if values.ndim == 4 else reshaped(values, (*shape[:2], 1, shape[2]))


def _layout_of(stored: Stored) -> Layout:
    values = stored.values
    if isinstance(stored.details, Layout) and not stored.layer:
        return stored.details
    shape = values.shape[2] if values.ndim == 4 else 1, 8 * values.dtype.itemsize
    if values.dtype.kind != "u" or shape not in PLAIN:
        raise cannot_hold(stored)
    return Layout(PLAIN[shape])


def _fitted(pixels: np.ndarray, layout: Layout) -> np.ndarray:
    """With the channels and the range of values that `layout` takes."""
    if (count := len(layout.steps)) != pixels.shape[2]:
        pixels = pixels[..., :count] if pixels.shape[2] > 1 else pixels.repeat(count, 2)
    return pixels if pixels.dtype == layout.dtype else pixels / np.float32(257)
