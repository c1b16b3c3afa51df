"""Video, through FFmpeg: upright frames in grey or RGB, written back without loss."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from fractions import Fraction
from io import BytesIO
from itertools import chain, count
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from av.video.reformatter import ColorRange

from lrtc.io.stored import Options, Stored, cannot_hold
from lrtc.io.yuv import SUBSAMPLING, Planar
from lrtc.problem.limits import check_size
from picec.errors import InputError, describe
from picec.io.atomic import atomic_write

CONTAINERS = {
    ".avi": "avi",
    ".m4v": "mp4",
    ".mkv": "matroska",
    ".mov": "mov",
    ".mp4": "mp4",
    ".webm": "webm",
}
PIXELS = {
    (1, "uint8"): "gray",
    (3, "uint8"): "rgb24",
    (4, "uint8"): "rgba",
    (1, "uint16"): "gray16le",
    (3, "uint16"): "rgb48le",
    (4, "uint16"): "rgba64le",
}
"""FFmpeg's name for an array's channels and type."""
FFV1_PIXELS = {"rgb24": "bgr0", "rgba": "bgra", "rgb48le": "gbrp16le", "rgba64le": "gbrap16le"}


@dataclass
class Clip:
    rate: Fraction = Fraction(25)
    times: list[int] = field(default_factory=list)
    """When each frame is shown, in units of `time_base`, since phones vary the rate."""
    time_base: Fraction | None = None
    properties: dict[str, Any] = field(default_factory=dict)
    sound_from: Path | None = None


def _opened(path: Path) -> Any:
    # A name is not a URL, and a playlist in disguise must not make FFmpeg fetch anything.
    return av.open(f"file:{path}", options={"protocol_whitelist": "file"})


def read(path: Path, options: Options) -> Stored:
    with _opened(path) as container:
        if not container.streams.video:
            raise InputError("it holds no video")
        stream = container.streams.video[0]
        codec = stream.codec_context
        codec.thread_type, parts = "AUTO", codec.format.components
        indexed = codec.format.has_palette or codec.name == "gif"
        channels = 3 if indexed else len(parts) + 2 * (len(parts) == 2)
        pixels = PIXELS[channels, "uint16" if parts[0].bits > 8 else "uint8"]
        check_size((codec.height, codec.width, channels, max(stream.frames, 1)))
        frames, times, turns = [], [], 0
        for frame in container.decode(stream):
            turns = round(frame.rotation / 90)
            frames.append(np.rot90(frame.to_ndarray(format=pixels), turns))
            times.append(frame.pts)
            check_size((*frames[0].shape, len(frames)))
        if not frames:
            raise InputError("it holds no frame that can be decoded")
        properties = {name: getattr(codec, name) for name in ("color_primaries", "color_trc")}
        if aspect := stream.sample_aspect_ratio:
            properties["sample_aspect_ratio"] = 1 / aspect if turns % 2 else aspect
        sound = path if container.streams.audio else None
        rate = stream.guessed_rate or stream.average_rate or Clip.rate
        _check_length(container, frame, rate)
        steady = None not in times and times == sorted(set(times))
        clip = Clip(rate, times if steady else [], stream.time_base, properties, sound)
    values = np.moveaxis(np.stack(frames), 0, -1)
    return Stored(values, clip, ["frame rate"] + ["sound"] * bool(sound))


def _check_length(container: Any, last: Any, rate: Fraction) -> None:
    """FFmpeg ends a truncated file as quietly as a whole one."""
    stream = container.streams.video[0]
    stated = stream.frames / rate if container.format.name == "avi" else 0
    if stream.duration:
        stated = max(stated, stream.duration * stream.time_base)
    elif container.duration and len(container.streams) == 1:
        stated = (container.duration - (container.start_time or 0)) / av.time_base
    if last.pts is not None and last.duration:
        found = (last.pts + last.duration - (stream.start_time or 0)) * stream.time_base
        if found + 3 / rate < 0.95 * stated:
            raise InputError(f"it is truncated: {float(found):.1f} s of {float(stated):.1f}")


def _frames(stored: Stored) -> Iterator[Any]:
    values = np.atleast_3d(stored.values)
    if isinstance(layout := stored.details, Planar) and values.ndim == 4:
        for planes in zip(*layout.planes(values), strict=True):
            frame = av.VideoFrame(values.shape[1], values.shape[0], layout.pixel_format)
            for target, plane in zip(frame.planes, planes, strict=True):
                rows = np.frombuffer(memoryview(target), layout.dtype).reshape(target.height, -1)
                rows[:, : target.width] = plane
            yield frame
        return
    channels = values.shape[2] if values.ndim == 4 else 1
    if (channels, values.dtype.name) not in PIXELS:
        raise cannot_hold(stored)
    for picture in np.moveaxis(values, -1, 0):
        picture = picture if channels > 1 else picture.reshape(picture.shape[:2])
        pixels = PIXELS[channels, values.dtype.name]
        yield av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format=pixels)


def _encoder(kind: str, pixels: str, crf: int | None) -> tuple[str, str, dict[str, str]]:
    """The codec, its pixel format and its options."""
    if crf is not None:
        return "libvpx-vp9" if kind == "webm" else "libx264", "yuv420p", {"crf": str(crf)}
    if kind in ("avi", "matroska"):
        return "ffv1", FFV1_PIXELS.get(pixels, pixels), {}
    if pixels not in ("gray", "rgb24", *SUBSAMPLING):
        raise InputError(f"cannot hold {pixels} video without loss; write a .mkv file")
    if kind == "webm":
        options = {"lossless": "1", "cpu-used": "8"}
        return "libvpx-vp9", pixels if pixels in SUBSAMPLING else "gbrp", options
    return "libx264rgb" if pixels == "rgb24" else "libx264", pixels, {"qp": "0", "preset": "fast"}


def _encode(stored: Stored, file: BinaryIO, kind: str, crf: int | None) -> None:
    clip = stored.details if isinstance(stored.details, Clip) else Clip()
    frames = _frames(stored)
    first = next(frames)
    codec, pixels, options = _encoder(kind, first.format.name, crf)
    with av.open(file, "w", kind) as container, ExitStack() as sources:
        stream: Any = container.add_stream(codec, clip.rate, options)
        context = stream.codec_context
        context.width, context.height, context.pix_fmt = first.width, first.height, pixels
        for name, value in clip.properties.items():
            setattr(context, name, value)
        if pixels == "gray":
            context.color_range = ColorRange.JPEG  # all of 0 to 255
        times: Iterable[int] = count()
        context.time_base = 1 / clip.rate
        if clip.times and kind != "avi":
            times, context.time_base = clip.times, clip.time_base
        if clip.sound_from:
            _copy_sound(sources.enter_context(_opened(clip.sound_from)), container)
        for frame, time in zip(chain([first], frames), times, strict=False):
            frame.pts, frame.time_base = time, context.time_base
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _copy_sound(source: Any, container: Any) -> None:
    copies = {old.index: container.add_stream_from_template(old) for old in source.streams.audio}
    for packet in source.demux(source.streams.audio):
        if packet.dts is not None:
            packet.stream = copies[packet.stream.index]
            container.mux(packet)


def _container(path: Path) -> str:
    if path.suffix.lower() not in CONTAINERS:
        raise InputError(f"video is written as one of {', '.join(CONTAINERS)}")
    return CONTAINERS[path.suffix.lower()]


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    """Encodes one frame, since only FFmpeg knows what each container and codec takes."""
    opening = replace(stored, values=np.atleast_3d(stored.values)[..., :1])
    try:
        _encode(opening, BytesIO(), _container(path), options.crf)
    except InputError:
        raise
    except (av.FFmpegError, ValueError) as error:
        raise InputError(
            f"cannot hold this video or its sound ({describe(error)}); "
            "write a .mkv file, without --crf if a side is odd"
        ) from error
    return [path]


def write(stored: Stored, path: Path, options: Options) -> None:
    with atomic_write(path) as file:
        _encode(stored, file, _container(path), options.crf)
