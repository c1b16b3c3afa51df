"""A picture in memory, with what is needed to write it back as it came."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from picec.errors import InputError

if TYPE_CHECKING:
    from picec.io.cicp import Cicp
    from picec.io.geotiff import Raster

MAX_PIXELS = 150_000_000
MAX_BANDS = 16


@dataclass
class Picture:
    pixels: np.ndarray
    """(H, W, C): grey, RGB or CMYK, then any alpha and `extra` bands. No-data is masked."""
    cmyk: bool = False
    metadata: dict[str, Any] = field(default_factory=dict)
    """ICC profile, EXIF, XMP and resolution, as Pillow's options for saving."""
    format: str | None = None
    """Pillow's name for that of the file."""
    options: dict[str, Any] = field(default_factory=dict)
    """What only that format takes, such as a JPEG's quantisation tables and a PNG's text."""
    palette: np.ndarray | None = None
    """The colour table, (N, 4)."""
    bilevel: bool = False
    unkept: list[str] = field(default_factory=list)
    """In words, what the file holds and cannot be written back."""
    stored: np.ndarray | None = None
    """The file's own samples (H, W, C), where they are not the pixels: indices, say, or Lab."""
    extra: tuple[int, ...] = ()
    """The channels that are neither colour nor alpha, such as infrared."""
    cicp: "Cicp | None" = None
    """Colour tags other than sRGB's. The ICC profile then says the same, as far as it can."""
    raster: "Raster | None" = None

    @property
    def alpha(self) -> int | None:
        """Which channel it is."""
        seen = [at for at in range(self.pixels.shape[2]) if at not in self.extra]
        return seen[-1] if len(seen) in ((5,) if self.cmyk else (2, 4)) else None

    def visible(self, pixels: np.ndarray | None = None) -> np.ndarray:
        """Its pixels, or others like them, as grey or RGB with any alpha, or as CMYK."""
        pixels = np.ma.getdata(self.pixels if pixels is None else pixels)
        return (np.delete(pixels, self.extra, axis=2) if self.extra else pixels)[..., :4]


def check_size(width: int, height: int, bands: int = 1) -> None:
    if width * height > MAX_PIXELS or width * height * bands > 5 * MAX_PIXELS:
        raise InputError(f"it is larger than the limit of {MAX_PIXELS // 10**6} megapixels")
    if bands > MAX_BANDS:
        raise InputError(f"it has {bands} bands, too many for a picture; try lrtc complete")


def upright(pixels: np.ndarray, orientation: int | None) -> np.ndarray:
    """As EXIF's `orientation` says to show them."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    rows = -1 if orientation in (3, 4, 7, 8) else 1
    columns = -1 if orientation in (2, 3, 6, 7) else 1
    return pixels[::rows, ::columns]
