"""Resampling and smooth filling of float32 pictures, which are (channels, height, width).

`places` are (height, width, 2): for each pixel of one picture, its x and y in another.
"""

from collections.abc import Iterator

import cv2
import numpy as np

Window = tuple[slice, slice]

LONGEST_SIDE = 32_000
"""OpenCV resamples no larger pictures."""
SPLINE_REACH = 10
_PREFILTER = (3**0.5 * (3**0.5 - 2) ** abs(np.arange(-SPLINE_REACH, SPLINE_REACH + 1))).astype("f4")
"""Turns samples into the coefficients of the cubic B-spline through them."""


def grid(window: Window) -> np.ndarray:
    """The places of a window's own pixels."""
    rows, columns = (np.arange(side.start, side.stop, dtype=np.float32) for side in window)
    return cv2.merge(np.meshgrid(columns, rows))


def whole(picture: np.ndarray) -> Window:
    return slice(0, picture.shape[-2]), slice(0, picture.shape[-1])


def around(mask: np.ndarray, margin: int) -> Window:
    """The bounding box of a mask, with a margin where there is room."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return (
        slice(max(top - margin, 0), min(top + height + margin, mask.shape[0])),
        slice(max(left - margin, 0), min(left + width + margin, mask.shape[1])),
    )


def grown(mask: np.ndarray, radius: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8)).view(bool)


def pieces(mask: np.ndarray, radius: int) -> Iterator[np.ndarray]:
    """The parts of a mask that stay apart when grown by `radius`, or by more if they are many."""
    while True:
        count, labels = cv2.connectedComponents(grown(mask, radius).view(np.uint8))
        if count - 1 <= 6 + mask.size // 20_000:
            return (mask & (labels == label) for label in range(1, count))
        radius *= 2


def blurred(plane: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(plane, (2 * round(2.5 * sigma) + 1,) * 2, sigma)


def resized(plane: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if plane.shape[:2] == shape[:2]:
        return plane
    kind = cv2.INTER_AREA if shape[0] < plane.shape[0] else cv2.INTER_LINEAR
    return cv2.resize(plane, (shape[1], shape[0]), interpolation=kind)


def scaling(shape: tuple[int, ...], to: tuple[int, ...]) -> np.ndarray:
    """The matrix that takes places in a plane to those in a resized copy."""
    y, x = to[0] / shape[0], to[1] / shape[1]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def gradients(plane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (
        cv2.Sobel(plane, cv2.CV_32F, 1, 0, ksize=1, scale=0.5),
        cv2.Sobel(plane, cv2.CV_32F, 0, 1, ksize=1, scale=0.5),
    )


def length(vectors: np.ndarray) -> np.ndarray:
    return cv2.magnitude(*cv2.split(vectors))


def sample(plane: np.ndarray, places: np.ndarray, outside: float | None = None) -> np.ndarray:
    """Bilinearly. Beyond its border, the plane goes on as there, or is `outside`."""
    border = cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT
    return cv2.remap(plane, places, None, cv2.INTER_LINEAR, None, border, (outside or 0,))


def resample(picture: np.ndarray, places: np.ndarray) -> np.ndarray:
    """By a cubic spline, which keeps fine detail and is exact at whole pixels.

    OpenCV's cubic kernel shifts ramps, and its Lanczos kernel rounds the places. The spline's 16
    taps are all positive, so four bilinear samples add up to them (Sigg and Hadwiger, 2005).
    """
    crop, taps = [], []
    for along, size in zip(cv2.split(places), picture.shape[:0:-1], strict=True):
        along = along.clip(0, size - 1)
        start = max(int(along.min()) - SPLINE_REACH, 0)
        crop.append(slice(start, int(along.max()) + SPLINE_REACH + 2))
        taps.append(_spline_taps(along - start))
    result = np.zeros((len(picture), *places.shape[:2]), np.float32)
    splines = [
        cv2.sepFilter2D(plane, -1, _PREFILTER, _PREFILTER) for plane in picture[:, crop[1], crop[0]]
    ]
    for x, x_share in taps[0]:
        for y, y_share in taps[1]:
            share = x_share * y_share
            for total, spline in zip(result, splines, strict=True):
                part = cv2.remap(spline, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT_101)
                cv2.accumulateProduct(part, share, total)
    return result


def _spline_taps(along: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    cell = np.floor(along)
    past = along - cell
    rest = 1 - past
    first, last = rest * rest * rest / 6, past * past * past / 6
    lower = first + 2 / 3 + past * past * (past / 2 - 1)
    upper = 1 - lower
    return [(cell - first / lower, lower), (cell + 1 + last / upper, upper)]


def spread(plane: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Push-pull: a plane, or up to four interleaved, filled smoothly as far as `weight` is below 1.

    With no weight anywhere, it is zero.
    """
    if plane.ndim == 3:
        weight = cv2.merge([weight] * plane.shape[2])
    return _push_pull(plane * weight, weight)


def _push_pull(weighted: np.ndarray, weight: np.ndarray) -> np.ndarray:
    if max(weight.shape[:2]) <= 4:
        return weighted + (1 - weight) * (weighted.sum((0, 1)) / (weight.sum((0, 1)) + 1e-20))
    coarse_weight = cv2.pyrDown(weight)
    # Half-known cells count as fully known, which keeps the fill close to the rim.
    gain = 1 / np.maximum(coarse_weight, 0.5)
    coarse = _push_pull(cv2.pyrDown(weighted) * gain, coarse_weight * gain)
    return weighted + (1 - weight) * cv2.pyrUp(coarse, dstsize=weight.shape[1::-1])


def spread_picture(picture: np.ndarray, weight: np.ndarray) -> np.ndarray:
    if len(picture) > 4 or len(picture) == 1:
        return np.stack([spread(plane, weight) for plane in picture])
    return np.stack(cv2.split(spread(cv2.merge(list(picture)), weight)))
