"""The choice of an encoder, and of the samples that it gets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import av
from av.video.reformatter import ColorRange

from lrtc.io.planes import BT709, UNSPECIFIED, Layout
from picec.errors import InputError

HIGH_QUALITY = 15
"""The constant rate factor for a source that was lossy already."""
HEVC_BLOCK = 64
"""x265 writes outside its memory for a frame that is smaller than this."""
REPACKED = {
    "ffv1": {"rgb24": "bgr0", "rgba": "bgra", "gbrp": "bgr0", "gbrap": "bgra"}
    | {"rgb48le": "gbrp16le", "rgba64le": "gbrap16le"},
    "libx264rgb": {"gbrp": "rgb24"},
    "libvpx-vp9": {"rgb24": "gbrp", "gray": "gbrp"},
}
"""Where an encoder takes the same samples in another arrangement."""
LOSSLESS = {
    "ffv1": {"level": "3"},
    "libx264": {"qp": "0", "preset": "fast"},
    "libx264rgb": {"qp": "0", "preset": "fast"},
    "libx265": {"x265-params": "log-level=none:lossless=1", "preset": "veryfast"},
    "libvpx-vp9": {"lossless": "1", "cpu-used": "8"},
}
LOSSY = {
    "libx264": {"preset": "faster"},
    "libx265": {"x265-params": "log-level=none", "preset": "veryfast"},
    "libvpx-vp9": {"b": "0", "cpu-used": "4"},
}


@dataclass
class Encoder:
    codec: str
    pixel_format: str
    options: dict[str, str]
    layout: Layout
    """Of the frames that it is given."""
    properties: dict[str, Any]


def choose(
    kind: str, size: Sequence[int], layout: Layout, properties: dict[str, Any], crf: int | None
) -> Encoder:
    """For a container of this kind. The samples stay as they are wherever an encoder takes them."""
    if crf is None:
        codecs = _lossless_codecs(kind, layout, properties)
    elif kind == "webm":
        codecs = ["libvpx-vp9"]
    else:  # players take H.264 with 8 bits, and HEVC with more
        codecs = ["libx265"] * (layout.bits > 8 and kind != "avi") + ["libx264"]
    codecs = [codec for codec in codecs if codec != "libx265" or min(size) >= HEVC_BLOCK]
    if crf is None:
        if encoder := _first(codecs, layout, properties):
            return replace(encoder, options=dict(LOSSLESS[encoder.codec]))
        raise InputError(f"cannot hold {layout.pixel_format} video without loss; write a .mkv file")
    plain = layout.is_yuv and len(layout.steps) == 3
    encoder = _first(codecs, layout, properties) if plain else None
    for name in ("yuv420p10le",) * (layout.bits > 8) + ("yuv420p",):
        encoder = encoder or _first(codecs, *_as_yuv(name, properties))
    assert encoder
    return replace(encoder, options=LOSSY[encoder.codec] | {"crf": str(crf)})


def _lossless_codecs(kind: str, layout: Layout, properties: dict[str, Any]) -> list[str]:
    if kind == "webm":
        return ["libvpx-vp9"]
    if kind == "avi" and layout.is_yuv:
        # Neither AVI nor FFV1 has colour tags, and a player then assumes BT.601 in limited range.
        tags = (properties.get(name, UNSPECIFIED) for name in ("colorspace", "color_trc"))
        if layout.full_range or any(tag not in (UNSPECIFIED, 5, 6) for tag in tags):
            return ["libx264"]
    return ["ffv1"] if kind in ("avi", "matroska") else ["libx264", "libx264rgb", "libx265"]


def _first(codecs: list[str], layout: Layout, properties: dict[str, Any]) -> Encoder | None:
    # Grey and RGB use their whole range unless they say otherwise, and H.264 assumes the opposite.
    if layout.full_range or not (layout.is_yuv or properties.get("color_range")):
        properties = properties | {"color_range": ColorRange.JPEG}
    for codec in filter(av.codecs_available.__contains__, codecs):
        taken = [form.name for form in av.Codec(codec, "w").video_formats or ()]
        # A "j" only repeats that the range is full.
        for name in (layout.pixel_format, layout.pixel_format.replace("yuvj", "yuv")):
            if (given := REPACKED.get(codec, {}).get(name, name)) in taken:
                if given.startswith(("rgb", "bgr", "gbr")):
                    properties = properties | {"colorspace": 0}
                return Encoder(codec, given, {}, replace(layout, pixel_format=name), properties)
    return None


def _as_yuv(name: str, properties: dict[str, Any]) -> tuple[Layout, dict[str, Any]]:
    """With every tag stated, so that no player has to guess."""
    tags = {"color_primaries": BT709, "color_trc": BT709}
    tags |= {
        key: value for key, value in properties.items() if value != UNSPECIFIED or key not in tags
    }
    matrix = 9 if tags["color_primaries"] == 9 else BT709
    tags |= {"colorspace": matrix, "color_range": ColorRange.MPEG, "chroma_sample_location": 2}
    return Layout(name, matrix), tags


def add_hdr(encoder: Encoder, hdr: dict[str, list[int]]) -> bool:
    """Have the encoder state the mastering display and light levels. False if anything is lost."""
    if encoder.codec != "libx265":
        return not hdr
    hdr = dict(hdr)
    if numbers := hdr.pop("MASTERING_DISPLAY_METADATA", None):
        units = [50_000] * 8 + [10_000] * 2
        codes = [
            round(unit * numbers[2 * at] / (numbers[2 * at + 1] or 1))
            for at, unit in enumerate(units)
        ]
        text = "G({2},{3})B({4},{5})R({0},{1})WP({6},{7})L({9},{8})".format(*codes)
        encoder.options["x265-params"] += f":master-display={text}"
    if numbers := hdr.pop("CONTENT_LIGHT_LEVEL", None):
        encoder.options["x265-params"] += ":max-cll={},{}".format(*numbers)
    return not hdr
