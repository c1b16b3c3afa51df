"""FFmpeg ends a truncated file as quietly as a whole one."""

import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import av.logging
from PIL import Image

from lrtc.io.video.decoding import main_stream, opened
from picec.errors import InputError

ENDS_EARLY = re.compile("ended prematurely|partial file|Packet corrupt")
WITHOUT_LENGTH = ("mpeg", "mpegts", "asf")
"""Only a damaged last frame tells that these were cut."""


def check_whole(path: Path, count: int, end: Fraction, damaged: Sequence[int]) -> None:
    """`count` frames were decoded, the last lasts until `end`, and those listed had errors."""
    with opened(path) as container:
        name, stream = container.format.name, main_stream(container)
        rate = stream.guessed_rate or 25
        stated = stream.frames / rate if name == "avi" else 0
        if stream.duration and name not in (*WITHOUT_LENGTH, "gif"):
            stated = max(stated, (stream.duration + (stream.start_time or 0)) * stream.time_base)
        if end + 3 / rate < 0.95 * stated:
            raise InputError(f"it is truncated: {float(end):.1f} s of {float(stated):.1f}")
    if (
        # The frames are stored out of order, so the one that was cut need not be the last shown.
        (name in WITHOUT_LENGTH and damaged and damaged[0] >= count - 4)
        # A broadcast has corrupt packets wherever reception was poor.
        or (name != "mpegts" and _packets_end_early(path))
        or (name == "apng" and count < _stated_frames(path))
        or (name == "gif" and not _ends_with_a_frame(path))
    ):
        raise InputError(f"it is truncated: it breaks off after {count} frames")


def _packets_end_early(path: Path) -> bool:
    level, skipping = av.logging.get_level(), av.logging.get_skip_repeated()
    av.logging.set_level(av.logging.WARNING)
    av.logging.set_skip_repeated(False)
    try:
        with av.logging.Capture(local=False) as logs, opened(path) as container:
            end = max((p.pos or 0) + p.size for p in container.demux())
            # Raw frames: the demuxer drops a last one that is incomplete.
            left_over = container.format.name == "yuv4mpegpipe" and end + 6 < container.size
    finally:
        av.logging.set_level(level)
        av.logging.set_skip_repeated(skipping)
    return left_over or any(ENDS_EARLY.search(message) for *_, message in logs)


def _stated_frames(apng: Path) -> int:
    image: Any
    with Image.open(apng) as image:
        return int(image.n_frames - image.info.get("default_image", False))


def _ends_with_a_frame(gif: Path) -> bool:
    """Some programs leave out the closing semicolon, and some add bytes after it."""
    with gif.open("rb") as file:
        file.seek(max(0, gif.stat().st_size - 1024))
        return (tail := file.read()).endswith(b"\0") or b"\0;" in tail
