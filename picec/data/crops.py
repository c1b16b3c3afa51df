"""From a folder of photos to square crops: fixed views and augmentation."""

from pathlib import Path

import cv2
import numpy as np

from picec.io.reading import read_rgb

ZOOM = (0.75, 1.4)


def view(photo: np.ndarray, index: int, views: int, size: int) -> np.ndarray:
    """Square number `index` of `views`, spread along the long side; a single one is central."""
    side = min(photo.shape[:2])
    place = index / (views - 1) if views > 1 else 0.5
    top, left = (int((length - side) * place) for length in photo.shape[:2])
    return _square(photo, top, left, side, size)


def central_square(path: Path, size: int) -> np.ndarray:
    """A photo's central square at `size` px, as RGB bytes."""
    return cv2.convertScaleAbs(view(read_rgb(path, 4 * size), 0, 1, size), alpha=255)


def random_crop(photo: np.ndarray, size: int, crop: int, rng: np.random.Generator) -> np.ndarray:
    """A `crop` px square of the photo at about `size` px, zoomed, turned and recoloured."""
    short = min(photo.shape[:2])
    side = min(short, max(1, round(short * crop / size / rng.uniform(*ZOOM))))
    top, left = (int(rng.integers(length - side + 1)) for length in photo.shape[:2])
    square = _square(photo, top, left, side, crop)
    if rng.random() < 0.5:
        square = square[:, ::-1]
    if rng.random() < 0.3:
        square = np.rot90(square, int(rng.integers(1, 4)))
    return cv2.transform(np.ascontiguousarray(square), _recoloring(rng)).clip(0, 1)


def _recoloring(rng: np.random.Generator) -> np.ndarray:
    """An affine map of colours. Some are grey, as are the video frames and bands of tensors."""
    mix = np.eye(3)[rng.permutation(3)] if rng.random() < 0.3 else np.eye(3)
    saturation = 0.0 if rng.random() < 0.15 else rng.uniform(0.7, 1.3)
    contrast = rng.uniform(0.7, 1.25)
    offset = (1 - contrast) * rng.random()
    return np.c_[contrast * (saturation * mix + (1 - saturation) / 3), np.full(3, offset)]


def _square(photo: np.ndarray, top: int, left: int, side: int, size: int) -> np.ndarray:
    # OpenCV's area method repeats pixels when it enlarges.
    method = cv2.INTER_AREA if side >= size else cv2.INTER_CUBIC
    square = cv2.resize(
        photo[top : top + side, left : left + side], (size, size), interpolation=method
    )
    return square / np.float32(255)
