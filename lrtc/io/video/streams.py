"""What goes from a video file into the next beside its frames: sound, subtitles and metadata."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from lrtc.io.video.decoding import is_cover, main_stream, opened, origin
from picec.errors import InputError

CONTAINERS = {
    ".mkv": "matroska",
    ".mp4": "mp4",
    ".m4v": "mp4",
    ".mov": "mov",
    ".webm": "webm",
    ".avi": "avi",
}
STALE = re.compile(r"encoder|duration|bps|number_of_|_statistics_|.*_brands?$|minor_version", re.I)
"""Tags that describe the old encoding."""


def others(path: Path) -> list[str]:
    """In words, what only another video file can keep."""
    with opened(path) as source:
        names = [_name(stream) for stream in _candidates(source)]
        return list(dict.fromkeys(names + ["title"] * ("title" in source.metadata)))


def sorted_out(path: Path, kind: str) -> tuple[list[int], list[str]]:
    """The streams to copy into a container of this kind, and in words those to leave out."""
    kept, lost = [], []
    with opened(path) as source:
        main = main_stream(source).index
        for stream in _candidates(source):
            if is_cover(stream) or (stream.type == "video" and _alike(path, main, stream.index)):
                lost.append(f"{_name(stream)}, which would show what was removed")
            elif _fits(stream, kind):
                kept.append(stream.index)
            elif stream.type == "audio":
                fitting = (end for end, other in CONTAINERS.items() if _fits(stream, other))
                raise InputError(
                    f"cannot hold this video's sound; write a {next(fitting, '.npy')} file"
                )
            else:
                lost.append(_name(stream))
    return kept, lost


def _is_image_sequence(source: Any) -> bool:
    """An AVIF or HEIF, whose further streams are stills and transparency."""
    return "msf1" in source.metadata.get("compatible_brands", "")


def has_alpha_stream(path: Path) -> bool:
    with opened(path) as source:
        moving = [stream for stream in source.streams.video if stream.frames > 1]
        return _is_image_sequence(source) and len(moving) > 1


def _candidates(source: Any) -> list[Any]:
    if _is_image_sequence(source):
        return []
    main = main_stream(source).index
    # The muxer makes a timecode track anew from the video's tags.
    return [
        stream
        for stream in source.streams
        if stream.index != main and not (stream.type == "data" and "timecode" in stream.metadata)
    ]


def _name(stream: Any) -> str:
    names = {"audio": "sound", "subtitle": "subtitles", "video": "second video stream"}
    return "cover picture" if is_cover(stream) else names.get(stream.type, f"{stream.type} stream")


def _alike(path: Path, *indices: int) -> bool:
    """Whether two streams open on the same scene, as a proxy or a stereo pair does."""
    thumbnails = []
    for index in indices:
        with opened(path) as source:
            if (frame := next(source.decode(source.streams[index]), None)) is None:
                return False
            grey = frame.to_ndarray(format="gray").astype(np.float32)
        thumbnails.append(cv2.resize(grey, (16, 16), interpolation=cv2.INTER_AREA).ravel())
    first, second = (thumbnail - thumbnail.mean() for thumbnail in thumbnails)
    return bool(first @ second > 0.9 * np.linalg.norm(first) * np.linalg.norm(second))


def _fits(stream: Any, kind: str) -> bool:
    """Tried out, since only FFmpeg knows what each container takes."""
    if stream.type == "attachment":
        return kind == "matroska"
    try:
        with av.open(BytesIO(), "w", kind) as container:
            _add_copy(container, stream)
            container.start_encoding()
    except (av.FFmpegError, ValueError):
        return False
    return True


def _add_copy(container: Any, stream: Any) -> Any:
    # Without `opaque`, PyAV looks for an encoder, and a copy needs none.
    copy = container.add_stream_from_template(stream, opaque=True)
    copy.metadata.update(stream.metadata)
    copy.disposition = stream.disposition
    return copy


class Passengers:
    """Copies the other streams of `source`, in step with the frames."""

    def __init__(self, source: Any, container: Any, video: Any, kept: list[int]) -> None:
        main = main_stream(source)
        for old, new in ((source, container), (main, video)):
            new.metadata.update({k: v for k, v in old.metadata.items() if not STALE.match(k)})
        video.disposition = main.disposition
        container.set_chapters(source.chapters())
        self._container = container
        self._copies = {index: _add_copy(container, source.streams[index]) for index in kept}
        self._packets = self._demuxed(source)
        self._waiting = next(self._packets, None)

    def _demuxed(self, source: Any) -> Iterator[Any]:
        if self._copies:
            for packet in source.demux([source.streams[index] for index in self._copies]):
                if packet.size:
                    early = round(origin(source) / packet.time_base)
                    packet.pts, packet.dts = (
                        t if t is None else t - early for t in (packet.pts, packet.dts)
                    )
                    yield packet

    def copy_until(self, seconds: float) -> None:
        while (packet := self._waiting) is not None:
            if (packet.dts or packet.pts or 0) * packet.time_base > seconds:
                return
            packet.stream = self._copies[packet.stream.index]
            self._container.mux(packet)
            self._waiting = next(self._packets, None)


def muxer_options(path: Path) -> dict[str, str]:
    """MP4 and MOV keep makers' own tags, such as a phone's model, only on request."""
    with opened(path) as source:
        own = any(key.startswith("com.") for key in source.metadata)
    return {"movflags": "use_metadata_tags"} if own else {}
