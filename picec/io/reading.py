"""Image files to arrays: upright, at full bit depth, with what is needed to write them back."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError

from picec.errors import InputError, about
from picec.io import metadata
from picec.io.mask_reading import LOSSY, file_hole, picture_hole
from picec.utils.arrays import pil_pixels, to_unit

MAX_PIXELS = 150_000_000
SUFFIXES = frozenset(
    ".avif .bmp .gif .heic .heif .jfif .jpeg .jpg .pbm .pgm .png .ppm .tif .tiff .webp".split()  # noqa: SIM905
)

pillow_heif.register_heif_opener()
# Pillow warns from 89 megapixels on, and `_opened` has its own limit.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


@dataclass
class Picture:
    pixels: np.ndarray
    """(H, W, C): grey, grey and alpha, RGB, RGBA or CMYK."""
    cmyk: bool = False
    metadata: dict[str, Any] = field(default_factory=dict)
    """ICC profile, EXIF, XMP and resolution, as Pillow's options for saving."""
    format: str | None = None
    """Pillow's name for that of the file. The fields below apply only when it is written again."""
    options: dict[str, Any] = field(default_factory=dict)
    """Such as a JPEG's quantisation tables and a PNG's text."""
    palette: np.ndarray | None = None
    """The colour table, (N, 4)."""
    bilevel: bool = False
    unkept: list[str] = field(default_factory=list)
    """In words, what the file holds and cannot be written back."""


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
        return _is_animation(image)
    return False


def _is_animation(image: ImageFile.ImageFile) -> bool:
    # Cameras put previews and depth maps beside the photo in these two formats.
    return getattr(image, "n_frames", 1) > 1 and image.format not in ("MPO", "HEIF")


def read_picture(path: Path, name: str | None = None) -> Picture:
    """Errors call the file by `name`, if that is not its path."""
    with _opened(path, name) as image:
        layout = str(image.tile[0].args) if image.format in ("PNG", "TIFF") else ""
        pixels = _deep_color(path, image) if ";16" in layout else None
        if pixels is not None and layout.startswith("LA"):
            pixels = pixels[..., 2:]
        turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        ImageOps.exif_transpose(image, in_place=True)
        picture = Picture(
            pil_pixels(image) if pixels is None else pixels,
            image.mode == "CMYK",
            metadata.metadata_of(image),
            "JPEG" if image.format == "MPO" else image.format,
            metadata.own_options(image, turned),
            bilevel=image.mode == "1",
            unkept=metadata.unkept(image),
        )
        if layout in ("L;2", "L;4"):
            picture.unkept.append(f"depth of {layout[-1]} bits, which becomes 8")
        if image.mode == "P":
            image.apply_transparency()
            picture.palette = np.array(image.getpalette("RGBA"), np.uint8).reshape(-1, 4)
        return picture


def read_rgb(path: Path, least_side: int) -> np.ndarray:
    """An 8-bit RGB view for training. A JPEG may be decoded smaller, down to `least_side`."""
    with _opened(path) as image:
        image.draft("RGB", (least_side, least_side))
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith(("I", "F")):
            grey = cv2.convertScaleAbs(to_unit(pil_pixels(image)), alpha=255)
            return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
        return np.array(image.convert("RGB"))


def read_mask(
    path: Path, chosen: Sequence[float] | None = None, invert: bool = False
) -> np.ndarray:
    """Boolean (H, W), True where the file marks a hole, or has one of the `chosen` values."""
    picture = read_picture(path)
    with about(path):
        if chosen is not None:
            return file_hole(picture.pixels[..., 0], chosen, invert)
        return picture_hole(picture.pixels, None, invert, picture.format in LOSSY)


@contextmanager
def _opened(path: Path, name: str | None = None) -> Iterator[ImageFile.ImageFile]:
    """A single picture within the size limit. Errors while decoding it name the file."""
    name = name or str(path)
    too_large = f"{name} is larger than the limit of {MAX_PIXELS // 10**6} megapixels"
    with path.open("rb") as file:
        try:
            with Image.open(file) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise InputError(too_large)
                if _is_animation(image):
                    raise InputError(f"{name} holds several frames, and one picture is expected")
                _scale_transparency(image)
                yield image
        except InputError:
            raise
        except Image.DecompressionBombError:
            raise InputError(too_large) from None
        except UnidentifiedImageError:
            raise InputError(f"{name} is not an image in a known format") from None
        except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
            raise InputError(f"{name} cannot be decoded: {error}") from error


def _scale_transparency(image: ImageFile.ImageFile) -> None:
    """Pillow stretches 2 and 4-bit greys to bytes, but not the one that is transparent."""
    if image.format == "PNG" and image.mode == "L" and "transparency" in image.info:
        top = {"L;2": 3, "L;4": 15}.get(str(image.tile[0].args), 255)
        image.info["transparency"] = (image.info["transparency"] & top) * (255 // top)


def _deep_color(path: Path, image: ImageFile.ImageFile) -> np.ndarray | None:
    """The pixels of a 16-bit colour PNG or TIFF, which Pillow would cut to 8 bits."""
    if image.mode not in ("RGB", "RGBA"):
        return None
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise OSError("the data is damaged")
    pixels = pixels[..., [2, 1, 0, 3][: pixels.shape[-1]]]
    if image.format == "TIFF":  # OpenCV has turned it upright
        return pixels
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    rows = -1 if orientation in (3, 4, 7, 8) else 1
    columns = -1 if orientation in (2, 3, 6, 7) else 1
    return pixels[::rows, ::columns]
