"""The photos inside scikit-image that are CC0 or in the public domain."""

from importlib.resources import files
from pathlib import Path

import numpy as np

from picec.data.crops import central_square

NAMES = (
    *("astronaut.png", "brick.png", "camera.png", "chelsea.png", "coffee.png"),
    *("grass.png", "gravel.png", "retina.jpg", "rocket.jpg"),
)


def sample_photos() -> dict[str, Path]:
    folder = Path(str(files("skimage"))) / "data"
    return {Path(name).stem: folder / name for name in NAMES}


def sample_square(name: str, size: int) -> np.ndarray:
    return central_square(sample_photos()[name], size)
