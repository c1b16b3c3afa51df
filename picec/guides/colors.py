"""Flat colour maps: median 21, k-means with 3 colours, median 3 (PIC-EC, section 4.2)."""

import cv2
import numpy as np

FIRST_MEDIAN = 21
SECOND_MEDIAN = 3
PALETTE_SIZE = 3
PALETTE_SAMPLES = 1024


def flatten(image: np.ndarray) -> np.ndarray:
    """The first median of an RGB uint8 `image`, which must have a smooth fill in any hole."""
    return cv2.medianBlur(image, FIRST_MEDIAN)


def fit_palette(flat: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """The k-means centres (3, 3) of the known pixels of `flat`; the same on every call."""
    known = np.flatnonzero(~hole)
    picks = np.random.default_rng(0).choice(known, PALETTE_SAMPLES)
    samples = flat.reshape(-1, 3)[picks].astype(np.float32)
    cv2.setRNGSeed(0)
    stop = (cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 20, 0.5)
    labels = np.empty((PALETTE_SAMPLES, 1), np.int32)
    return cv2.kmeans(samples, PALETTE_SIZE, labels, stop, 3, cv2.KMEANS_PP_CENTERS)[2]


def color_map(flat: np.ndarray, palette: np.ndarray) -> np.ndarray:
    """Give each pixel of `flat` its nearest `palette` colour and smooth the borders."""
    # |x - c|^2 less the |x|^2 that all centres share, as one affine map per pixel.
    affine = np.hstack([-2 * palette, np.square(palette).sum(axis=1, keepdims=True)])
    nearest = cv2.transform(flat.astype(np.float32), affine).argmin(axis=-1)
    return cv2.medianBlur(palette.round().astype(np.uint8).take(nearest, axis=0), SECOND_MEDIAN)
