"""What an image file says beside its pixels, as Pillow's options for saving it again.

Only what is known to be safe is kept, since a preview would still show what was removed.
"""

import re
import struct
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from PIL import Image, IptcImagePlugin, JpegImagePlugin, PngImagePlugin

from picec.io.exif import loaded, safe_exif
from picec.io.plain_text import is_plain
from picec.io.xmp import safe_xmp

IPTC = 0x404
IPTC_TEXT = {(1, 90), *((2, number) for number in range(200) if number != 125)}
"""The character set and the editorial fields, but for the caption as a bitmap."""
SAFE_RESOURCES = {0x40A, 0x40B, *range(0x7D0, 0xBB8)}
"""Of Photoshop's: the copyright flag, its address, and paths."""
PREVIEW_KEYS = re.compile("thumb|preview|blurhash", re.IGNORECASE)
PNG_XMP = "XML:com.adobe.xmp"


def metadata_of(info: Mapping[Any, Any], exif: Image.Exif) -> tuple[dict[str, Any], list[str]]:
    """What most formats take, for an upright picture; and in words, what is left out."""
    metadata = {key: info.get(key) for key in ("icc_profile", "dpi")}
    metadata["exif"], notes = safe_exif(exif)
    metadata["xmp"], private = safe_xmp(info["xmp"]) if info.get("xmp") else (None, False)
    signs = {
        "camera's maker notes": notes,
        "private XMP fields": private,
        "depth and gain maps": info.get("depth_images") or info.get("aux"),
    }
    unkept = [what for what, present in signs.items() if present]
    return {key: value for key, value in metadata.items() if value}, unkept


def safe_info(image: Image.Image) -> dict[Any, Any]:
    """For the `info` of a repaired copy of `image`, which is not turned upright."""
    exif = image.getexif()
    info, _ = metadata_of(image.info, exif)
    if orientation := exif.get(0x112):
        kept = loaded(info.get("exif", b""))
        kept[0x112] = orientation
        info["exif"] = kept.tobytes()
    plain = {
        key: value
        for key, value in image.info.items()
        if key not in ("transparency", "exif", "xmp", PNG_XMP)
        and (isinstance(value, int | float | tuple) or _is_safe_text(key, value))
    }
    return plain | {key: image.info[key] for key in ["nclx_profile"] if key in image.info} | info


def jpeg_options(image: JpegImagePlugin.JpegImageFile, turned: bool) -> dict[str, Any]:
    """`turned` says that rows became columns."""
    order = [8 * (at % 8) + at // 8 if turned else at for at in range(64)]
    comment = image.info.get("comment", b"")
    return {
        "quality": -1,
        "qtables": {key: [table[at] for at in order] for key, table in image.quantization.items()},
        "subsampling": JpegImagePlugin.get_sampling(image),
        "progressive": bool(image.info.get("progressive")),
        "comment": comment if is_plain(comment) else None,
        "extra": _photoshop_segments(image),
    }


def png_text(image: PngImagePlugin.PngImageFile) -> tuple[PngImagePlugin.PngInfo, list[str]]:
    """Its plain texts; and in words, the others that are not read elsewhere."""
    chunks, unkept = PngImagePlugin.PngInfo(), []
    for key, text in image.text.items():
        if key in (PNG_XMP, "Raw profile type exif"):
            continue
        if _is_safe_text(key, text):
            chunks.add_text(key, text)
        else:
            unkept.append(f"encoded text {key!r}")
    return chunks, unkept


def _is_safe_text(key: Any, text: Any) -> bool:
    named = isinstance(key, str) and not key.startswith("Raw profile")
    return (
        named
        and isinstance(text, str | bytes)
        and is_plain(text)
        and not (PREVIEW_KEYS.search(key) and not key.startswith("Thumb::"))
    )


def _photoshop_segments(image: JpegImagePlugin.JpegImageFile) -> bytes:
    """APP13, built anew from IPTC's text and the safe resources."""
    found = image.info.get("photoshop", {})
    resources = {code: found[code] for code in found if code in SAFE_RESOURCES}
    with suppress(SyntaxError, OSError, IndexError, struct.error):
        fields = IptcImagePlugin.getiptcinfo(image) or {}
        resources[IPTC] = b"".join(
            struct.pack(">BBBH", 0x1C, *key, len(text)) + text
            for key, texts in fields.items()
            for text in (texts if isinstance(texts, list) else [texts])
            if key in IPTC_TEXT and text and (len(text) < 8 or is_plain(text))
        )
    blocks = b"".join(
        struct.pack(">4sHHI", b"8BIM", code, 0, len(data)) + data + bytes(len(data) % 2)
        for code, data in sorted(resources.items())
        if data
    )
    pieces = [b"Photoshop 3.0\0" + blocks[at : at + 65000] for at in range(0, len(blocks), 65000)]
    return b"".join(struct.pack(">HH", 0xFFED, len(piece) + 2) + piece for piece in pieces)
