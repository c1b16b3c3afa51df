"""What Pillow leaves out of HEIC and AVIF: depth, colour tags, and whether the file is whole."""

import re
import struct
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pillow_heif
from PIL import ImageFile

from picec.errors import InputError
from picec.io.cicp import Cicp
from picec.io.picture import Picture
from picec.utils.arrays import rescaled, to_pil

NCLX = re.compile(rb"(?<=\0\0\0\x13colrnclx)....", re.DOTALL)
AV1_DEPTH = re.compile(rb"av1C\x81.(.)", re.DOTALL)
HDR_NOTES = (
    "content_light_level",
    "mastering_display_colour_volume",
    "ambient_viewing_environment",
)


def boxes(path: Path) -> dict[bytes, range]:
    """Where the outermost boxes lie. libheif shows what is cut off of a file as green."""
    found, at, end = {}, 0, path.stat().st_size
    with path.open("rb") as file:
        while at + 8 <= end:
            file.seek(at)
            size, name, long = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\xff"))
            size = {0: end - at, 1: long}.get(size, size)
            if name in (b"meta", b"mdat", b"moov") and at + size > end:
                raise InputError("it is truncated")
            if size < 8:
                break
            found[name], at = range(at, at + size), at + size
    return found


def _properties(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek((meta := boxes(path).get(b"meta", range(0))).start)
        return file.read(len(meta))


def color_tags(path: Path, image: ImageFile.ImageFile) -> Cicp | None:
    """An ICC profile takes precedence."""
    if image.info.get("icc_profile"):
        return None
    if tags := image.info.get("nclx_profile"):
        return Cicp(tags["color_primaries"], tags["transfer_characteristics"])
    first = NCLX.search(_properties(path)) if image.format == "AVIF" else None
    return Cicp(*struct.unpack(">HH", first[0])) if first else None


def deep_pixels(path: Path, image: ImageFile.ImageFile) -> np.ndarray | None:
    """Stretched from 10 or 12 bits to 16."""
    if image.format == "HEIF":
        if (bits := image.info["bit_depth"]) <= 8 or image.mode.endswith("a"):
            return None
        pixels = np.array(pillow_heif.open_heif(path, False, hdr_to_16bit=False))
    else:
        flags = found[1][0] if (found := AV1_DEPTH.search(_properties(path))) else 0
        if not flags & 0x40:
            return None
        import imagecodecs

        bits = 12 if flags & 0x20 else 10
        pixels = imagecodecs.avif_decode(path.read_bytes())
    return rescaled(np.atleast_3d(pixels), 2**bits - 1, 65535)


def heic_options(image: ImageFile.ImageFile) -> dict[str, Any]:
    return {key: image.info[key] for key in ("bit_depth", *HDR_NOTES) if key in image.info}


def write_heic(picture: Picture, options: dict[str, Any], file: BinaryIO) -> None:
    if cicp := picture.cicp:
        options = options | {
            "icc_profile": None,
            "color_primaries": cicp.primaries,
            "transfer_characteristics": cicp.transfer,
            "matrix_coefficients": 9 if cicp.primaries == 9 else 6,
            "full_range_flag": 1,
        }
    pixels = picture.pixels
    mode = ("L", "LA", "RGB", "RGBA")[pixels.shape[2] - 1] + ";16" * (pixels.dtype == np.uint16)
    image = pillow_heif.from_bytes(mode, pixels.shape[1::-1], pixels.tobytes())
    image.save(file, **options)


def write_avif(picture: Picture, options: dict[str, Any], file: BinaryIO) -> None:
    image = to_pil(picture.pixels)
    if not (cicp := picture.cicp):
        image.save(file, "AVIF", **options)
        return
    # Pillow always writes the tags of sRGB. They do not enter the conversion to YCbCr.
    stream = {
        "color-primaries": str(cicp.primaries),
        "transfer-characteristics": str(cicp.transfer),
    }
    image.save(encoded := BytesIO(), "AVIF", **options | {"icc_profile": None, "advanced": stream})
    file.write(NCLX.sub(lambda _: struct.pack(">HH", *cicp[:2]), encoded.getvalue(), count=1))
