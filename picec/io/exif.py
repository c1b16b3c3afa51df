"""EXIF with only the tags that are known to hold words and numbers."""

import struct
from collections.abc import Container, Mapping
from contextlib import suppress
from typing import Any

from PIL import Image, TiffImagePlugin, TiffTags
from PIL.ExifTags import GPS, IFD, Base, Interop

from picec.io.plain_text import is_plain

WINDOWS_TEXT = range(Base.XPTitle, Base.XPSubject + 1)
TEXT = (269, 270, 271, 272, 285, 305, 306, 315, 316, 33432)
"""Names, description, camera, software, date, artist and copyright."""
MAIN = frozenset([*TEXT, *WINDOWS_TEXT, 18246, 18249, 282, 283, 296, 318, 319, 531])
"""With the rating, the resolution, the white point, the primaries and the place of chroma."""
SHOT = frozenset(
    [
        *(Base.ExposureTime, Base.FNumber, Base.ExposureProgram, Base.SpectralSensitivity),
        *(Base.ISOSpeedRatings, *range(34864, 34870), *range(36864, 36883), 37121, 37122),
        *range(Base.ShutterSpeedValue, Base.FocalLength + 1),
        *(37396, Base.UserComment, *range(37520, 37523), *range(37888, 37894)),
        *range(Base.FlashPixVersion, Base.RelatedSoundFile + 1),
        *(Base.FlashEnergy, *range(41486, 41496), *range(41728, 41731), *range(41985, 41995)),
        *(Base.SubjectDistanceRange, *range(42016, 42045), 42080, 42081, Base.Gamma),
    ]
)
"""Exposure, lens, dates and the like from EXIF 3.0, but none of its free-form blocks."""
SIGNED = (37377, 37379, 37380, 37888, 37891, 37893)
HEADER = b"Exif\0\0II*\0\x08\0\0\0"
SHORT = 64
"""No picture fits into so many bytes or numbers."""


def safe_exif(exif: Image.Exif) -> tuple[bytes, bool]:
    """What is known to be safe of `exif`, and whether that leaves out maker notes."""
    shot = exif.get_ifd(IFD.Exif)
    inner = {
        IFD.Exif: _listed(shot, SHOT, IFD.Exif),
        IFD.GPSInfo: _listed(exif.get_ifd(IFD.GPSInfo), set(GPS), IFD.GPSInfo),
    }
    if IFD.Interop in shot:  # by which cameras say Adobe RGB
        inner[IFD.Exif][IFD.Interop] = _listed(exif.get_ifd(IFD.Interop), set(Interop), IFD.Interop)
    tags = _listed(exif, MAIN) | {int(tag): folder for tag, folder in inner.items() if folder}
    return HEADER + directory(tags, 8) if tags else b"", Base.MakerNote in shot


def loaded(data: bytes) -> Image.Exif:
    exif = Image.Exif()
    exif.load(data)
    return exif


def folders(data: bytes) -> dict[int, dict[int, Any]]:
    """What EXIF says about the shot and its place, by the tags that point there."""
    exif = loaded(data)
    return {tag: exif.get_ifd(tag) for tag in (IFD.Exif, IFD.GPSInfo) if tag in exif}


def directory(tags: Mapping[int, Any], offset: int, group: int | None = None) -> bytes:
    """`tags` as they stand at `offset` in a little-endian TIFF, followed by their folders."""
    table = TiffImagePlugin.ImageFileDirectory_v2(group=group)
    for tag, value in tags.items():
        # Pillow guesses these types wrongly, and strict readers then skip the tag.
        if group == IFD.Exif and (tag in SIGNED or isinstance(value, bytes)):
            table.tagtype[tag] = TiffTags.SIGNED_RATIONAL if tag in SIGNED else TiffTags.UNDEFINED
        if isinstance(value, dict):
            table.tagtype[tag], value = TiffTags.LONG, 0
        elif isinstance(value, str):  # as it was read: UTF-8 in practice, which Pillow would lose
            table.tagtype[tag], value = TiffTags.ASCII, value.encode("latin-1", "replace")
        table[tag] = value
    end, behind = offset + len(table.tobytes(offset)), b""
    for tag, value in tags.items():
        if isinstance(value, dict):
            table[tag] = end + len(behind)
            behind += directory(value, end + len(behind), tag)
    return table.tobytes(offset) + behind


def _listed(
    tags: Mapping[int, Any], allowed: Container[int], group: int | None = None
) -> dict[int, Any]:
    kept = {}
    for tag in filter(allowed.__contains__, list(tags)):
        # A tag of the wrong type must not cost the photo.
        with suppress(TypeError, ValueError, AttributeError, struct.error):
            if _is_harmless(tag, tags[tag]) and directory({tag: tags[tag]}, 0, group):
                kept[tag] = tags[tag]
    return kept


def _is_harmless(tag: int, value: Any) -> bool:
    if not isinstance(value, str | bytes | tuple) or len(value) <= SHORT:
        return True
    if isinstance(value, str):
        return is_plain(value.replace("\0", " "))
    value = bytes(value)
    if tag in WINDOWS_TEXT or value.startswith(b"UNICODE\0"):
        # In either byte order. Binary data is not valid UTF-16 for long.
        texts = [value.decode(order, "replace") for order in ("utf-16-le", "utf-16-be")]
        return all(is_plain(t.replace("\0", " ")) for t in texts) and any(
            "\ufffd" not in t for t in texts
        )
    return is_plain(value.replace(b"\0", b" "))
