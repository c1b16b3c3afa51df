"""Image files to arrays: upright, at full bit depth, with what is needed to write them back."""

import struct
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from picec.errors import InputError, about
from picec.io import heif, metadata, png, pnm
from picec.io.cicp import Cicp
from picec.io.grids import has_sidecar
from picec.io.mask_reading import stored_hole
from picec.io.picture import MAX_PIXELS, Picture, check_size, upright
from picec.io.tiff import is_tiff
from picec.io.tiff_reading import read_tiff
from picec.utils.arrays import pil_pixels, to_bytes, to_pil

SUFFIXES = frozenset(
    ".avif .bmp .gif .heic .heif .hif .jfif .jpe .jpeg .jpg .pbm .pgm .png .pnm .ppm .tif .tiff "  # noqa: SIM905
    ".webp".split()
)
DAMAGE = (
    OSError,
    SyntaxError,
    ValueError,
    EOFError,
    RuntimeError,
    LookupError,
    TypeError,
    struct.error,
)
"""What the decoders raise for a damaged file."""

pillow_heif.register_heif_opener()
# Pillow warns from 89 megapixels on, and `check_size` has its own limit.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
# It also warns of each garbled EXIF tag that it skips.
warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")


def find_images(folder: Path, empty_ok: bool = False) -> list[Path]:
    """All image files below `folder`, sorted. Hidden files and folders are passed over."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    )
    if not files and not empty_ok:
        raise InputError(f"{folder} holds no images")
    return files


def holds_frames(path: Path) -> bool:
    """Whether the file is an animation."""
    with suppress(UnidentifiedImageError, Image.DecompressionBombError), Image.open(path) as image:
        return _is_animation(path, image)
    return False


def read_picture(path: Path, name: str | None = None) -> Picture:
    """Errors call the file by `name`, if that is not its path."""
    with _decoding(path, name):
        if is_tiff(path):
            return read_tiff(path)
        with _opened(path) as image:
            return _decoded(path, image)


def read_rgb(path: Path, least_side: int) -> np.ndarray:
    """An 8-bit RGB view for training. A JPEG may be decoded smaller, down to `least_side`."""
    with _decoding(path):
        if not is_tiff(path):
            with _opened(path) as image:
                if not image.mode.startswith(("I", "F")):
                    image.draft("RGB", (least_side, least_side))
                    ImageOps.exif_transpose(image, in_place=True)
                    return np.array(image.convert("RGB"))
    picture = read_picture(path)
    return np.array(to_pil(to_bytes(picture.visible()), picture.cmyk).convert("RGB"))


def read_mask(
    path: Path, chosen: Sequence[float] | None = None, invert: bool = False
) -> np.ndarray:
    """Boolean (H, W), True where the file marks a hole, or has one of the `chosen` values."""
    picture = read_picture(path)
    with about(path):
        return stored_hole(picture, chosen, invert)


@contextmanager
def _decoding(path: Path, name: str | None = None) -> Iterator[None]:
    """Errors in the block name the file."""
    name = name or str(path)
    path.open("rb").close()  # a file that is not there, or not ours, is not a damaged one
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {str(error).removeprefix(f'{path}: ')}") from error
    except Image.DecompressionBombError:
        with about(name):
            check_size(MAX_PIXELS, 2)
    except UnidentifiedImageError:
        raise InputError(f"{name} is not an image in a known format, or is damaged") from None
    except DAMAGE as error:
        raise InputError(f"{name} cannot be decoded: {error}") from error


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    """A single, whole picture within the size limit."""
    with path.open("rb") as file, Image.open(file) as image:
        check_size(*image.size)
        if _is_animation(path, image):
            raise InputError("it holds several frames, and one picture is expected")
        timed = image.format == "GIF" and ("loop" in image.info or image.info.get("duration"))
        if timed and not path.read_bytes().rstrip(b"\0\r\n").endswith(b"\0;"):
            raise InputError("it is an animation that is truncated")
        if isinstance(image, PngImageFile):
            png.scale_transparency(image)
        yield image


def _is_animation(path: Path, image: ImageFile.ImageFile) -> bool:
    # Cameras put previews and depth maps beside the photo in HEIF and MPO.
    if image.format == "HEIF":
        return b"moov" in heif.boxes(path)
    return image.format != "MPO" and getattr(image, "n_frames", 1) > 1


def _decoded(path: Path, image: ImageFile.ImageFile) -> Picture:
    picture = Picture(np.empty(0), image.mode == "CMYK", format=image.format)
    # First what Pillow forgets or changes when it loads the pixels.
    deep, exif = _format_notes(path, image, picture), Image.Exif()
    with suppress(SyntaxError, struct.error):  # garbled EXIF must not cost the photo
        exif = image.getexif()
    orientation = exif.get(ExifTags.Base.Orientation)
    if isinstance(image, JpegImageFile):
        picture.format = "JPEG"
        picture.options = metadata.jpeg_options(image, orientation in (5, 6, 7, 8))
    picture.pixels = upright(pil_pixels(image) if deep is None else deep, orientation)
    picture.pixels, picture.bilevel = np.ascontiguousarray(picture.pixels), image.mode == "1"
    picture.metadata, unkept = metadata.metadata_of(image.info, exif)
    picture.unkept += unkept
    if getattr(image, "n_frames", 1) > 1:
        picture.unkept.append("further pictures in the file")
    if has_sidecar(path):
        picture.unkept.append("georeference in the files beside it")
    if picture.cicp and picture.cicp.is_srgb:
        picture.cicp = None
    if picture.cicp and picture.pixels.shape[2] > 2:
        picture.metadata["icc_profile"] = picture.cicp.profile()
    if image.mode == "P":
        picture.stored = upright(np.atleast_3d(np.array(image)), orientation)
        image.apply_transparency()
        picture.palette = np.array(image.getpalette("RGBA"), np.uint8).reshape(-1, 4)
    return picture


def _format_notes(path: Path, image: ImageFile.ImageFile, picture: Picture) -> np.ndarray | None:
    """Note in `picture` what is particular to its format. Gives pixels that Pillow would cut."""
    if isinstance(image, PngImageFile):
        if (layout := str(image.tile[0].args)) in ("L;2", "L;4"):
            picture.unkept.append(f"depth of {layout[-1]} bits, which becomes 8")
        deep = png.deep_pixels(path, image)
        chunks, unkept = metadata.png_text(image)
        for name, data in png.color_chunks(path).items():
            chunks.add(name, data)
            if name == b"cICP":
                picture.cicp = Cicp(data[0], data[1], bool(data[3]))
        picture.options = {"pnginfo": chunks, "icc_profile": image.info.get("icc_profile")}
        picture.unkept += unkept
        return deep
    if image.format == "PPM":
        picture.options = {"top": pnm.largest_value(image)}
        return pnm.deep_pixels(path, image)
    if image.format in ("HEIF", "AVIF"):
        picture.cicp, picture.options = heif.color_tags(path, image), heif.heic_options(image)
        return heif.deep_pixels(path, image)
    return None
