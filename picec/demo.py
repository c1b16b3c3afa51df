"""The photo half of `picec demo`."""

from pathlib import Path

import numpy as np

from picec.data.samples import sample_square
from picec.inference.inpainter import Inpainter
from picec.io.image_grid import panels, write_sheet
from picec.masks import Strokes

SIZE = 256


def run(folder: Path) -> None:
    inpainter, rng = Inpainter.load(), np.random.default_rng(0)
    strokes = Strokes(width=(0.03, 0.07), coverage=(0.15, 0.25))
    photos = [sample_square(name, SIZE) for name in ("astronaut", "coffee", "chelsea")]
    path = folder / "demo-photo.png"
    cases = [(photo, strokes(SIZE, rng)) for photo in photos]
    write_sheet([panels(*case, *inpainter.with_maps(*case)) for case in cases], path)
    print(f"{path}: {len(photos)} photos repaired")
