"""Video and animations, through FFmpeg. The values are upright frames in grey or RGB."""

import logging
import os
from functools import partial
from pathlib import Path

import av
import numpy as np

from lrtc.io.planes import sharing
from lrtc.io.stored import Options, Stored
from lrtc.io.video import streams
from lrtc.io.video.clip import probe
from lrtc.io.video.encoding import Encoding
from lrtc.io.video.streams import CONTAINERS
from lrtc.pieces.lazy import reshaped
from picec.errors import InputError
from picec.io.atomic import atomic_write

log = logging.getLogger(__name__)


def read(path: Path, options: Options) -> Stored:
    clip = probe(path)
    if streams.has_alpha_stream(path):
        log.warning("%s: the transparency of this animation is left out", path)
    values, step = clip.display.shown(clip.frames.lazy()), clip.layout.step
    if values.shape[2] == 1:
        values = reshaped(values, (*values.shape[:2], values.shape[3]))
    stored = Stored(values, clip, ["frame rate", *streams.others(path)])
    if step != (1, 1):
        stored.taint = partial(_tainted, (step[1], step[0]) if clip.display.swaps else step)
    return stored


def _tainted(step: tuple[int, int], missing: np.ndarray) -> np.ndarray:
    """A pixel that shares its chroma with a hole has some of the colour that is being removed."""
    shared = sharing(missing, step)
    return missing if shared is None else shared


def _encoding(stored: Stored, path: Path, options: Options) -> Encoding:
    if path.suffix.lower() not in CONTAINERS:
        raise InputError(f"video is written as one of {', '.join(CONTAINERS)}")
    return Encoding(stored, CONTAINERS[path.suffix.lower()], options)


def check(stored: Stored, path: Path, options: Options) -> list[Path]:
    """Writes one frame and all other streams, since only FFmpeg knows what a container takes."""
    encoding = _encoding(stored, path, options)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            encoding.encode(nowhere, count=1)
    except (av.FFmpegError, ValueError) as error:
        raise InputError(
            f"cannot hold this video ({getattr(error, 'strerror', error)}); "
            "write a .mkv file, without --crf if a side is odd"
        ) from error
    if encoding.lost:
        log.warning("%s cannot keep the %s", path, " and the ".join(encoding.lost))
    if (
        encoding.crf is None
        and encoding.kind in ("mp4", "mov")
        and not (options.lossless or stored.layer)
    ):
        log.warning("%s is lossless, which few players show; --crf 15 plays anywhere", path)
    return [path]


def write(stored: Stored, path: Path, options: Options) -> None:
    with atomic_write(path) as file:
        _encoding(stored, path, options).encode(file)
