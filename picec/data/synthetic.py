"""Made-up training pictures, of two kinds that photos are short of and users notice at once."""

import cv2
import numpy as np

SHORTEST_PERIOD = 4


def synthetic_picture(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A pattern or a wall in place of a float32 RGB `crop`."""
    picture = repeating_pattern(crop, rng) if rng.random() < 0.6 else plain_wall(len(crop), rng)
    return picture.clip(0, 1).astype(np.float32)


def repeating_pattern(crop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A piece of the `crop` as tiles or stripes, either on the pixel grid or turned and sheared."""
    side = len(crop)
    height, width = (SHORTEST_PERIOD * (side / 4 / SHORTEST_PERIOD) ** rng.random(2)).astype(int)
    # A small piece alone would be nearly flat, so it is cut from a smaller copy.
    shrunk = int(rng.integers(max(height, width), side + 1))
    source = cv2.resize(crop, (shrunk, shrunk), interpolation=cv2.INTER_AREA)
    tile = source[: 1 if rng.random() < 0.3 else height, :width]
    lattice = np.eye(2, 3)
    if rng.random() < 0.6:
        lattice[:] = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 180), 1)
        lattice[:, :2] += rng.normal(0, 0.1, (2, 2))
    pattern = cv2.warpAffine(tile, lattice, (side, side), borderMode=cv2.BORDER_WRAP)
    return pattern + _shading(side, rng)


def plain_wall(side: int, rng: np.random.Generator) -> np.ndarray:
    """Any colour, however strong, with a camera's grain."""
    grain = rng.normal(0, rng.uniform(0, 6 / 255), (side, side, rng.choice([1, 3])))
    return rng.random(3) + _shading(side, rng) + grain


def _shading(side: int, rng: np.random.Generator) -> np.ndarray:
    """Uneven light, or for a third of the pictures none."""
    strength = max(rng.uniform(-0.04, 0.08), 0)
    field = cv2.resize(rng.normal(0, strength, (3, 3)), (side, side), interpolation=cv2.INTER_CUBIC)
    return field[..., None]
