"""Colour spaces given by the code points of ITU-T H.273: HEIF's and AVIF's nclx, PNG's cICP."""

from typing import NamedTuple

import numpy as np

D65, ILLUMINANT_C = (0.3127, 0.3290), (0.310, 0.316)
P3 = ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060))
SMPTE_170 = ((0.630, 0.340), (0.310, 0.595), (0.155, 0.070), D65)
PRIMARIES = {
    1: ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060), D65),
    4: ((0.670, 0.330), (0.210, 0.710), (0.140, 0.080), ILLUMINANT_C),
    5: ((0.640, 0.330), (0.290, 0.600), (0.150, 0.060), D65),
    6: SMPTE_170,
    7: SMPTE_170,
    8: ((0.681, 0.319), (0.243, 0.692), (0.145, 0.049), ILLUMINANT_C),
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046), D65),
    11: (*P3, (0.314, 0.351)),
    12: (*P3, D65),
    22: ((0.630, 0.340), (0.295, 0.605), (0.155, 0.077), D65),
}
"""Red, green, blue and white, as CIE x and y."""
GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6}
PQ, HLG = 16, 18
PAPER_WHITE = 203
"""In cd/m², as ITU-R BT.2408 has it."""
KNEE = 0.75


class Cicp(NamedTuple):
    primaries: int
    transfer: int
    full_range: bool = True

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (PQ, HLG)

    @property
    def is_srgb(self) -> bool:
        """Viewers show the curves of video, and unspecified ones, as sRGB's."""
        usual = self.primaries == 1 or self.primaries not in PRIMARIES
        return usual and self.full_range and not self.is_hdr and self.transfer not in GAMMAS

    def profile(self) -> bytes:
        """The same space as an ICC profile, which must squeeze HDR's highlights below white."""
        import imagecodecs

        *colors, white = ((*xy, 1.0) for xy in PRIMARIES.get(self.primaries, PRIMARIES[1]))
        signal = np.linspace(0, 1, 1024)
        if not self.full_range:
            signal = ((255 * signal - 16) / 219).clip(0, 1)
        curve = np.rint(65535 * self._light(signal)).astype(np.uint16)
        return imagecodecs.cms_profile(
            "rgb", whitepoint=white, primaries=sum(colors, ()), transferfunction=curve
        )

    def _light(self, signal: np.ndarray) -> np.ndarray:
        if self.transfer in GAMMAS:
            return signal ** GAMMAS[self.transfer]
        if not self.is_hdr:
            return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
        if self.transfer == PQ:  # ITU-R BT.2100, tables 4 and 5
            root = signal ** (1 / 78.84375)
            ratio = (root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)
            nits = 10_000 * ratio ** (1 / 0.1593017578125)
        else:
            bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
            nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
        light = nits / PAPER_WHITE
        above = (light - KNEE).clip(0)
        return light.clip(max=KNEE) + (1 - KNEE) * above / (above + 1 - KNEE)


def to_srgb(colors: np.ndarray, profile: bytes) -> np.ndarray:
    """RGB or CMYK `colors`, in bytes or words, from the space of an ICC `profile`."""
    import imagecodecs

    return imagecodecs.cms_transform(
        np.ascontiguousarray(colors),
        profile,
        imagecodecs.cms_profile("srgb"),
        colorspace="cmyk" if colors.shape[2] == 4 else "rgb",
        outcolorspace="rgb",
    )
