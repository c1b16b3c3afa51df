"""The photo half of `picec demo`."""

from pathlib import Path

import numpy as np

from picec.inference import Inpainter
from picec.masks import Strokes
from picec.samples import sample_square
from picec.sheets import edge_drawing, with_hole, write_sheet

SIZE = 256


def panels(inpainter: Inpainter, photo: np.ndarray, hole: np.ndarray) -> dict[str, np.ndarray]:
    image, edges, colors = inpainter.with_maps(photo, hole)
    return {
        "damaged": with_hole(photo, hole),
        "predicted edges": edge_drawing(edges, hole),
        "predicted colours": colors,
        "repaired": image,
        "original": photo,
    }


def run(folder: Path) -> None:
    inpainter, rng = Inpainter.load(), np.random.default_rng(0)
    strokes = Strokes(width=(0.03, 0.07), coverage=(0.15, 0.25))
    photos = [sample_square(name, SIZE) for name in ("astronaut", "coffee", "chelsea")]
    path = folder / "demo-photo.png"
    write_sheet([panels(inpainter, photo, strokes(SIZE, rng)) for photo in photos], path)
    print(f"{path}: {len(photos)} photos repaired")
