"""Inputs of any size, made from the sample photos."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from picec.data.samples import sample_photos, sample_square
from picec.masks import Strokes


def photo(height: int, width: int, name: str = "coffee") -> np.ndarray:
    """Mirrored copies of a sample, so that a large one has detail at its own resolution."""
    tile = sample_square(name, min(height, width, 400))
    return np.pad(tile, ((0, height - len(tile)), (0, width - len(tile)), (0, 0)), "symmetric")


def strokes(seed: int, size: int = 256) -> np.ndarray:
    return Strokes(coverage=(0.1, 0.4))(size, np.random.default_rng(seed))


def discs(height: int, width: int, count: int, diameter: int) -> np.ndarray:
    hole = np.zeros((height, width), np.uint8)
    for share in np.linspace(0, 1, count + 2)[1:-1]:
        cv2.circle(hole, (int(share * width), int(share * height)), diameter // 2, (1,), -1)
    return hole > 0


def photo_folders(root: Path, count: int, size: int) -> tuple[Path, Path]:
    """Photos as JPEG, and a mask for each."""
    photos, masks = root / "photos", root / "masks"
    squares = [Image.fromarray(sample_square(name, size)) for name in sample_photos()]
    for folder in (photos, masks):
        folder.mkdir(parents=True)
    for number in range(count):
        squares[number % len(squares)].save(photos / f"{number}.jpg", quality=92)
        Image.fromarray(strokes(number, size)).save(masks / f"{number}.png")
    return photos, masks


def video(height: int, width: int, frames: int) -> np.ndarray:
    """Bytes: a camera that drifts and turns across a photo, with a little noise."""
    scene = cv2.cvtColor(photo(2 * height, 2 * width, "chelsea"), cv2.COLOR_RGB2GRAY)
    rng, views = np.random.default_rng(0), []
    for frame in range(frames):
        motion = np.asarray(cv2.getRotationMatrix2D((width, height), 0.1 * frame, 1), float)
        motion[:, 2] -= np.array([width / 2 + 20 * np.sin(frame / 40), height / 2])
        view = cv2.warpAffine(scene, motion, (width, height), borderMode=cv2.BORDER_REFLECT)
        views.append(cv2.convertScaleAbs(view + rng.normal(0, 1.5, view.shape)))
    return np.dstack(views)


def scattered(shape: tuple[int, ...]) -> np.ndarray:
    """Nine entries in ten are missing."""
    return np.random.default_rng(0).random(shape, np.float32) >= 0.1
