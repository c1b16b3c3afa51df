"""A video's frames as FFmpeg decodes them, in their own pixel format."""

from collections.abc import Generator, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.stream import Disposition
from av.video.reformatter import ColorRange
from PIL import Image, ImageSequence

from lrtc.io.planes import PACKED, PLANAR, SUBSAMPLING, Layout
from lrtc.pieces.lazy import Box, Lazy, sides
from picec.errors import InputError

HELD_BYTES = 400_000_000
HELD_FRAMES = 64
"""A piece may span this many frames, or as many as fit into `HELD_BYTES`."""
FAR_AHEAD = 250
"""Frames. Key frames are seldom further apart, so seeking this far saves decoding."""


def opened(path: Path) -> Any:
    # A name is not a URL, and a playlist in disguise must not make FFmpeg fetch anything.
    return av.open(f"file:{path}", options={"protocol_whitelist": "file"})


def is_cover(stream: Any) -> bool:
    if stream.type == "attachment":
        return (stream.mimetype or "").startswith("image/")
    return bool(stream.disposition & (Disposition.attached_pic | Disposition.timed_thumbnails))


def main_stream(container: Any) -> Any:
    """The first that moves. An AVIF puts a still picture before its animation."""
    streams = [stream for stream in container.streams.video if not is_cover(stream)]
    if not streams:
        raise InputError("it holds no video")
    return min(streams, key=lambda stream: stream.frames == 1)


def origin(container: Any) -> float:
    """The second that counts as the start. An MPEG stream's clock may have run for hours."""
    broadcast = container.format.name in ("mpeg", "mpegts")
    return (container.start_time or 0) / av.time_base if broadcast else 0


def decoded(path: Path, start: int | None = None) -> Generator[Any]:
    """From the beginning, or from the last key frame before the timestamp `start`."""
    with opened(path) as container:
        if container.format.name == "gif":
            yield from _gif_frames(path)
            return
        stream = main_stream(container)
        stream.codec_context.thread_type = "AUTO"
        if start is not None:
            container.seek(start, stream=stream)
        try:
            yield from container.decode(stream)
        except av.InvalidDataError as error:
            raise InputError("it is truncated or damaged") from error


def _gif_frames(path: Path) -> Iterator[Any]:
    """Through Pillow, since FFmpeg skips frames that state no delay. Times are in hundredths."""
    with Image.open(path) as image:
        time = 0
        for picture in ImageSequence.Iterator(image):
            try:
                frame = av.VideoFrame.from_ndarray(np.array(picture.convert("RGBA")), "rgba")
            except OSError as error:
                raise InputError("it is truncated or damaged") from error
            delay = int(picture.info.get("duration", 0)) // 10
            frame.pts, frame.duration = time, delay if delay > 1 else 10  # as browsers have it
            time += frame.duration
            yield frame


def layout_of(frame: Any, opaque: bool = False) -> Layout:
    """The frame's own, or one that holds the same samples in a way that `planes_of` knows."""
    form = frame.format
    name, parts = form.name, form.components
    bits = 8 if form.has_palette else max(part.bits for part in parts)
    depth = f"{min(bits, 16)}le" * (bits > 8)
    alpha = (form.has_palette or len(parts) in (2, 4)) and not opaque
    if PLANAR.fullmatch(name):
        pass
    elif form.is_rgb or form.has_palette or len(parts) == 2:
        name = {shape: name for name, shape in PACKED.items()}[3 + alpha, 16 if depth else 8]
    elif len(parts) == 1:
        name = f"gray{depth}"
    else:
        step = 4 // form.chroma_height(4), 4 // form.chroma_width(4)
        [sampling] = (sampling for sampling, own in SUBSAMPLING.items() if own == step)
        name = f"yuv{'a' * alpha}{sampling}p{depth}"
    return Layout(name, frame.colorspace, frame.color_range == ColorRange.JPEG or "yuvj" in name)


def planes_of(frame: Any, layout: Layout) -> list[np.ndarray]:
    """Views of the frame's memory, in the order of the pixels' channels."""
    packed = layout.pixel_format in PACKED
    views = []
    for plane in frame.planes:
        rows = np.frombuffer(plane, layout.dtype).reshape(plane.height, -1)
        views.append(rows[:, : plane.width * (len(layout.steps) if packed else 1)])
    if packed:
        return [views[0][:, at :: len(layout.steps)] for at in range(len(layout.steps))]
    return [views[2], *views[:2], *views[3:]] if layout.pixel_format.startswith("gbr") else views


class Frames:
    """Decodes forwards, and holds the frames from the last box that was asked for."""

    def __init__(
        self,
        path: Path,
        layout: Layout,
        size: tuple[int, int],
        count: int,
        stamps: Sequence[int] = (),
    ) -> None:
        """`stamps` are the frames' timestamps, if the file has an index to find them by."""
        self.path, self.layout, self.size, self.count = path, layout, size, count
        self._stamps = stamps
        samples = np.prod(size) * sum(1 / np.prod(step) for step in layout.steps)
        self.span = max(HELD_FRAMES, int(HELD_BYTES / (samples * layout.dtype.itemsize)))
        self._held: dict[int, Any] = {}
        self._source: Iterator[Any] = decoded(path)
        self._next = 0

    def lazy(self) -> Lazy:
        shape = (*self.size, len(self.layout.steps), self.count)
        return Lazy(shape, self.layout.dtype, self._read, (3, 0, 1, 2), self.span)

    def take(self, index: int) -> Any:
        """The frame, for the caller to change."""
        self._get(index, index)
        return self._held.pop(index)

    def _read(self, box: Box) -> np.ndarray:
        *size, count = sides(box)
        pixels = np.empty((count, *size), self.layout.dtype)
        for index, target in enumerate(pixels, box[3].start):
            frame = self._get(index, max(box[3].start, index + 1 - self.span))
            planes = planes_of(frame, self.layout)
            target[:] = self.layout.pixels(planes, *box[:2])[:, :, box[2]]
        return np.moveaxis(pixels, 0, -1)

    def _get(self, index: int, oldest: int) -> Any:
        behind = index < self._next and index not in self._held
        if behind or (self._stamps and index > self._next + FAR_AHEAD):
            self._jump(index)
        self._held = {at: frame for at, frame in self._held.items() if at >= oldest}
        while self._next <= index:
            frame = next(self._source)
            if self._next >= oldest:
                self._held[self._next] = frame.reformat(format=self.layout.pixel_format)
            self._next += 1
        return self._held[index]

    def _jump(self, index: int) -> None:
        if self._stamps and index:
            first = next(source := decoded(self.path, self._stamps[index]), None)
            if first and first.key_frame and first.pts in self._stamps[: index + 1]:
                self._held, self._source = {}, chain([first], source)
                self._next = self._stamps.index(first.pts)
                return
        if index < self._next:
            self._held, self._source, self._next = {}, decoded(self.path), 0
