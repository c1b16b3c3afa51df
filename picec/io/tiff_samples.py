"""Between a TIFF's samples and plain pixels: min-is-white, Lab and associated alpha."""

from typing import NamedTuple

import numpy as np
from tifffile import PHOTOMETRIC

from picec.utils.arrays import cast, to_unit

LAB = (PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB)


class Encoding(NamedTuple):
    photometric: int
    colors: int
    """How many channels come before alpha and other bands."""
    associated: int | None = None
    """The alpha channel by which the colours are multiplied."""
    bits: int | None = None
    """If fewer than the type has."""

    @property
    def is_plain(self) -> bool:
        return self.photometric not in (PHOTOMETRIC.MINISWHITE, *LAB) and self.associated is None

    def decode(self, samples: np.ndarray) -> np.ndarray:
        if self.is_plain:
            return samples
        pixels = samples.copy()
        colors = pixels[..., : self.colors]
        if self.associated is not None:
            opacity = to_unit(pixels[..., [self.associated]])
            straight = np.divide(colors, opacity, np.zeros(colors.shape, "f4"), where=opacity > 0)
            colors[:] = cast(straight, pixels.dtype)
        if self.photometric == PHOTOMETRIC.MINISWHITE:
            colors[:] = self._white(pixels.dtype) - colors
        elif self.photometric in LAB and self.colors == 3:
            colors[:] = _converted(colors ^ self._signs(pixels.dtype), "lab", "rgb")
        return pixels

    def encode(self, pixels: np.ndarray, stored: np.ndarray | None) -> np.ndarray:
        """What has not changed gets its `stored` samples back, bit for bit."""
        if self.is_plain:
            return pixels
        changed = np.ones(pixels.shape[:2], bool)
        if stored is not None:
            changed = (pixels != self.decode(stored)).any(axis=2)
        samples, new = (pixels if stored is None else stored).copy(), pixels[changed]
        if not new.size:
            return samples
        colors = new[:, : self.colors]
        if self.photometric == PHOTOMETRIC.MINISWHITE:
            colors[:] = self._white(new.dtype) - colors
        elif self.photometric in LAB and self.colors == 3:
            colors[:] = _converted(colors, "rgb", "lab") ^ self._signs(new.dtype)
        if self.associated is not None:
            colors[:] = cast(colors * to_unit(new[:, [self.associated]]), new.dtype)
        samples[changed] = new
        return samples

    def _white(self, dtype: np.dtype) -> int:
        """For floats, 0: a change of sign loses nothing."""
        if dtype.kind == "u":
            return 2 ** (self.bits or 8 * dtype.itemsize) - 1
        return -1 if dtype.kind == "i" else 0

    def _signs(self, dtype: np.dtype) -> np.ndarray:
        """The bits that turn CIELab's signed a and b into ones that count from the least."""
        sign = (self.photometric == PHOTOMETRIC.CIELAB) << (8 * dtype.itemsize - 1)
        return np.array([0, sign, sign], dtype)


def _converted(colors: np.ndarray, source: str, target: str) -> np.ndarray:
    """Between "rgb", which is sRGB, and "lab" under D50 with unsigned a and b."""
    import imagecodecs

    profiles = {"rgb": imagecodecs.cms_profile("srgb"), "lab": imagecodecs.cms_profile("lab4")}
    return imagecodecs.cms_transform(
        np.ascontiguousarray(colors).reshape(-1, 1, 3),
        profiles[source],
        profiles[target],
        colorspace=source,
        outcolorspace=target,
        planar=False,
        flags=imagecodecs.CMS.FLAGS.NOOPTIMIZE,  # its tables are coarse at the edge of the gamut
    ).reshape(colors.shape)
