"""How far fills follow strokes: hole PSNR when a photo's own edges or colours are drawn in."""

import argparse
from pathlib import Path
from statistics import fmean
from typing import Any

import cv2
import numpy as np
from timing import row, table

from picec import Inpainter
from picec.data.crops import central_square
from picec.guides.edges import edge_map
from picec.io.reading import find_images
from picec.masks import Squares
from picec.utils.arrays import to_unit

SIZE, SIDE, DAB = 256, 96, 10


def drawings(photo: np.ndarray, hole: np.ndarray) -> dict[str, dict[str, Any]]:
    """Canny's edges as lines on a clear layer, and four dabs of the colour beneath them."""
    edges = edge_map(cv2.cvtColor(to_unit(photo), cv2.COLOR_RGB2GRAY), np.zeros_like(hole))
    lines, dabs = np.dstack([np.uint8(255) * edges] * 4), np.zeros((SIZE, SIZE, 4), np.uint8)
    blurred = cv2.blur(photo, (2 * DAB, 2 * DAB))
    for y, x in np.argwhere(hole)[0] + SIDE // 3 * (1 + np.argwhere(np.ones((2, 2)))):
        cv2.circle(dabs, (x, y), DAB, (*blurred[y, x].tolist(), 255), -1)
    both = {"edges": lines, "colors": dabs}
    return {"None": {}, "Lines": {"edges": lines}, "Dabs": {"colors": dabs}, "Both": both}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    inpainter, rng = Inpainter.load(), np.random.default_rng(0)
    scores = []
    for path in find_images(parser.parse_args().photos):
        photo, hole = central_square(path, SIZE), Squares([SIDE / SIZE] * 2)(SIZE, rng)
        fills = {name: inpainter(photo, hole, **d) for name, d in drawings(photo, hole).items()}
        scores.append({name: cv2.PSNR(fill[hole], photo[hole]) for name, fill in fills.items()})
    table("Hole PSNR by what is drawn", *scores[0])
    row(*(f"{fmean(score[name] for score in scores):.2f}" for name in scores[0]))


if __name__ == "__main__":
    main()
