"""What Pillow leaves out of PNG: 16-bit colour, and the colour tags."""

import logging
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import ChunkStream, PngImageFile, PngInfo

from picec.io.cicp import Cicp
from picec.io.metadata import PNG_XMP
from picec.io.picture import Picture

SIGNATURE, HEADER = 8, 33
COLOR_CHUNKS = (b"gAMA", b"cHRM", b"sRGB", b"cICP")

# It warns of every interlaced file, and reads it rightly.
logging.getLogger("imagecodecs").setLevel(logging.ERROR)


def color_chunks(path: Path) -> dict[bytes, bytes]:
    chunks = {}
    with path.open("rb") as file:
        file.seek(SIGNATURE)
        stream = ChunkStream(file)
        while (chunk := stream.read())[0] != b"IDAT":
            name, start, length = chunk
            if name in COLOR_CHUNKS and length <= 32:
                chunks[name] = file.read(length)
            file.seek(start + length + 4)
    return chunks


def scale_transparency(image: PngImageFile) -> None:
    """Pillow stretches 2 and 4-bit greys to bytes, but not the one that is transparent."""
    if image.mode == "L" and "transparency" in image.info:
        top = {"L;2": 3, "L;4": 15}.get(str(image.tile[0].args), 255)
        image.info["transparency"] = (image.info["transparency"] & top) * (255 // top)


def deep_pixels(path: Path, image: PngImageFile) -> np.ndarray | None:
    if ";16" not in str(image.tile[0].args) or image.mode.startswith("I"):
        return None
    import imagecodecs

    return imagecodecs.png_decode(path.read_bytes())


def with_chunks(options: dict[str, Any], cicp: Cicp | None) -> dict[str, Any]:
    """Pillow takes a PNG's XMP and colour tags only as chunks."""
    chunks = deepcopy(options.get("pnginfo", PngInfo()))
    if "xmp" in options:
        chunks.add_itxt(PNG_XMP, options["xmp"].decode(errors="replace"))
    if cicp:
        chunks.add(b"cICP", bytes([cicp.primaries, cicp.transfer, 0, cicp.full_range]))
    return options | {"pnginfo": chunks}


def write_deep(picture: Picture, options: dict[str, Any], file: BinaryIO) -> None:
    import imagecodecs

    # Pillow's chunks of metadata, from a PNG of one pixel, go behind the header.
    Image.new("RGB", (1, 1)).save(stub := BytesIO(), "PNG", **options)
    chunks = stub.getvalue()[HEADER : stub.getvalue().rindex(b"IDAT") - 4]
    encoded = bytes(imagecodecs.png_encode(np.ascontiguousarray(picture.pixels)))
    file.writelines([encoded[:HEADER], chunks, encoded[HEADER:]])
