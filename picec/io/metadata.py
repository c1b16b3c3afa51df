"""What an image file says beside its pixels, as Pillow's options for saving it again."""

import re
import struct
from typing import Any

from PIL import ExifTags, Image, JpegImagePlugin, PngImagePlugin, TiffImagePlugin

THUMBNAILS = re.compile(rb"<(x[am]p:Thumbnails)\b.*?</\1>", re.DOTALL)
TIFF_TEXT = (269, 270, 271, 272, 305, 306, 315, 33432)
"""Names, description, camera, software, date, artist and copyright."""


def metadata_of(image: Image.Image) -> dict[str, Any]:
    """Of an upright `image`. Thumbnails are dropped: they would still show what was removed."""
    metadata = {key: image.info[key] for key in ("icc_profile", "dpi") if image.info.get(key)}
    exif = image.getexif()
    if isinstance(image, TiffImagePlugin.TiffImageFile):  # whose own layout Pillow counts as EXIF
        described = Image.Exif()
        described.update({tag: exif[tag] for tag in TIFF_TEXT if tag in exif})
        described.update(
            {
                tag: exif.get_ifd(tag)
                for tag in (ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo)
                if tag in exif
            }
        )
        exif = described
    if len(exif):
        metadata["exif"] = exif.tobytes()
    if xmp := image.info.get("xmp"):
        metadata["xmp"] = THUMBNAILS.sub(b"", xmp.encode() if isinstance(xmp, str) else xmp)
    return metadata


def own_options(image: Image.Image, turned: bool) -> dict[str, Any]:
    """Options that only the `image`'s own format takes. `turned` says that rows became columns."""
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        order = [8 * (at % 8) + at // 8 if turned else at for at in range(64)]
        iptc = [
            data
            for name, data in image.applist
            if name == "APP13" and not image.info.get("photoshop", {}).keys() & {0x409, 0x40C}
        ]
        return {
            "qtables": {
                key: [table[at] for at in order] for key, table in image.quantization.items()
            },
            "subsampling": JpegImagePlugin.get_sampling(image),
            "progressive": bool(image.info.get("progressive")),
            "comment": image.info.get("comment"),
            "extra": b"".join(
                b"\xff\xed" + struct.pack(">H", len(data) + 2) + data for data in iptc
            ),
        }
    if isinstance(image, PngImagePlugin.PngImageFile):
        chunks = PngImagePlugin.PngInfo()
        for key, text in image.text.items():
            if key not in ("XML:com.adobe.xmp", "Raw profile type exif"):
                chunks.add_text(key, text)
        for name, key in ((b"gAMA", "gamma"), (b"cHRM", "chromaticity")):
            if values := image.info.get(key):
                values = values if isinstance(values, tuple) else [values]
                chunks.add(
                    name, b"".join(struct.pack(">I", round(1e5 * value)) for value in values)
                )
        if "srgb" in image.info:
            chunks.add(b"sRGB", bytes([image.info["srgb"]]))
        return {"pnginfo": chunks}
    return {}


def unkept(image: Image.Image) -> list[str]:
    """In words, what no format gets back."""
    photoshop = image.info.get("photoshop")
    signs = {
        "IPTC data, which holds a thumbnail": isinstance(photoshop, dict)
        and photoshop.keys() & {0x409, 0x40C},
        "further pictures in the file": getattr(image, "n_frames", 1) > 1,
        "depth and gain maps": image.info.get("depth_images") or image.info.get("aux"),
        "depth of more than 8 bits": image.info.get("bit_depth", 8) > 8,
    }
    return [what for what, present in signs.items() if present]
