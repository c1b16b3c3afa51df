"""A TIFF as one picture, in any layout and type of sample."""

from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from picec.errors import InputError
from picec.io.metadata import metadata_of
from picec.io.palette import looked_up
from picec.io.picture import Picture, check_size, upright
from picec.io.tiff import GEO_TAGS, is_geotiff, is_whole, pictures
from picec.io.tiff_samples import LAB, Encoding
from picec.utils.arrays import pil_pixels, rescaled

COLORS = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.SEPARATED: 4,
    **dict.fromkeys(LAB, 3),
}
UNKEPT = {33723: "IPTC data", 37724: "layers", 330: "further pictures in the file"}


def read_tiff(path: Path) -> Picture:
    if not is_whole(path):
        raise InputError("it is truncated or damaged")
    with tifffile.TiffFile(path) as file:
        page = _only_page(file)
        bits = max(np.atleast_1d(page.bitspersample))
        # GDAL also writes samples of 10, 12 or 14 bits back as they are packed.
        by_gdal = is_geotiff(path) or (bits > 8 and bits % 8)
        picture = _raster(path) if by_gdal else _samples(path, page)
        picture.metadata, unkept = _metadata(path, file, page)
        picture.unkept += unkept + [what for tag, what in UNKEPT.items() if tag in page.tags]
        _interpret(picture, page)
    return picture


def _only_page(file: tifffile.TiffFile) -> Any:
    page, *others = pictures(file) or [file.pages.first]
    if file.is_dng or page.photometric not in COLORS or (page.is_reduced and page.subifds):
        raise InputError("it holds a camera's raw data or unusual colours; export it as RGB")
    if others or page.imagedepth > 1 or (file.imagej_metadata or {}).get("images", 1) > 1:
        raise InputError("it holds several frames, and one picture is expected")
    if page.dtype is None or page.dtype.kind == "c":
        raise InputError("its samples are not real numbers of a known type")
    check_size(page.imagewidth, page.imagelength, page.samplesperpixel)
    return page


def _raster(path: Path) -> Picture:
    from picec.io.geotiff import open_raster

    with open_raster(path) as source:
        values, raster = source.read(alpha=False), source.raster
    picture = Picture(values if values.mask.any() else values.data, format="TIFF", raster=raster)
    if raster.colormap and values.shape[2] == 1:
        picture.palette = np.array([(*rgba[:3], 255) for rgba in raster.colormap.values()], "u1")
    return picture


def _samples(path: Path, page: Any) -> Picture:
    picture = Picture(np.empty(0), format="TIFF", bilevel=page.bitspersample == 1)
    paletted, count = page.photometric == PHOTOMETRIC.PALETTE, page.samplesperpixel
    if page.photometric == PHOTOMETRIC.YCBCR or (count > 1 if paletted else picture.bilevel):
        # Pillow knows subsampled colour, palettes with alpha and fax codes. It turns them upright.
        with Image.open(path) as image:
            image.seek(page.index)
            pixels = pil_pixels(image)
        picture.pixels = ~pixels if page.photometric == PHOTOMETRIC.MINISWHITE else pixels
        return picture
    samples = np.atleast_3d(np.moveaxis(page.asarray(squeeze=False)[:, 0], 0, 2))
    samples = samples.reshape(page.imagelength, page.imagewidth, -1)
    picture.pixels = upright(samples, page.tags.valueof("Orientation"))
    if paletted:
        table = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
        picture.palette = np.pad(table, [(0, 0), (0, 1)], constant_values=255).astype(np.uint8)
        picture.pixels = picture.pixels.view(np.uint8) if picture.bilevel else picture.pixels
    elif page.bitspersample in range(2, 8):
        picture.pixels = rescaled(picture.pixels, 2**page.bitspersample - 1, 255).astype(np.uint8)
        picture.unkept.append(f"depth of {page.bitspersample} bits, which becomes 8")
    return picture


def _metadata(path: Path, file: tifffile.TiffFile, page: Any) -> tuple[dict[str, Any], list[str]]:
    info = {"xmp": page.tags.valueof("XMP")}
    if page.photometric not in LAB:  # whose profile does not describe the RGB that it is read as
        info["icc_profile"] = page.iccprofile
    if page.resolutionunit != tifffile.RESUNIT.NONE and "XResolution" in page.tags:
        info["dpi"] = page.get_resolution(tifffile.RESUNIT.INCH)
    exif = Image.Exif()
    exif.bigtiff, exif.endian = file.is_bigtiff, file.byteorder
    with path.open("rb") as source:
        exif.load_from_fp(source, page.offset)
        # Its resolution is in `info`, and tifffile's own notes are not the user's.
        for tag in (282, 283, 296, *(270, 305) * page.is_shaped):
            exif.pop(tag, None)
        return metadata_of(info, exif)


def _interpret(picture: Picture, page: Any) -> None:
    """Turn the samples in `picture` into pixels, and note the way back."""
    samples, count = np.ma.getdata(picture.pixels), picture.pixels.shape[2]
    photometric = page.photometric
    if photometric == PHOTOMETRIC.YCBCR or (photometric == PHOTOMETRIC.PALETTE and count > 2):
        photometric = PHOTOMETRIC.RGB  # as it was decoded
    colors = COLORS[photometric] if count >= COLORS[photometric] else 1
    # Without the tag, viewers take the one further channel for alpha.
    kinds = page.extrasamples or (EXTRASAMPLE.UNASSALPHA,) * (count == colors + 1)
    kinds = (*kinds, *[EXTRASAMPLE.UNSPECIFIED] * count)[: count - colors]
    alpha = next((at for at, kind in enumerate(kinds, colors) if kind), None)
    shown = 3 if colors == 1 and count >= 3 and alpha not in (1, 2) else colors
    associated = alpha if alpha and kinds[alpha - colors] == EXTRASAMPLE.ASSOCALPHA else None
    bits = picture.raster and picture.raster.creation.get("nbits")
    encoding = Encoding(photometric, colors, associated, int(bits) if bits else None)

    picture.cmyk = photometric == PHOTOMETRIC.SEPARATED and colors == 4
    picture.extra = tuple(at for at in range(shown, count) if at != alpha)
    picture.options = {
        "encoding": encoding,
        "extrasamples": kinds,
        "separate": page.planarconfig == tifffile.PLANARCONFIG.SEPARATE and count > 1,
        "uncompressed": page.compression == tifffile.COMPRESSION.NONE,
        "iccprofile": page.iccprofile,
        "resolution": (page.resolution, page.resolutionunit),
        "colormap": page.colormap,
        "tags": [tag.astuple() for tag in page.tags.values() if tag.code in GEO_TAGS],
        "booleans": picture.bilevel and page.is_shaped,
    }
    if picture.palette is not None:
        pixels = looked_up(samples, picture.palette)
    elif encoding.is_plain:
        return
    else:
        pixels = encoding.decode(samples)
    if np.ma.is_masked(picture.pixels):
        missing = np.broadcast_to(np.ma.getmaskarray(picture.pixels), pixels.shape)
        pixels = np.ma.MaskedArray(pixels, missing.copy())
    picture.pixels, picture.stored = pixels, samples
