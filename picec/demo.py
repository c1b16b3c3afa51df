"""The photo half of `picec demo`."""

from pathlib import Path

import numpy as np

from picec.inference import Inpainter
from picec.masks import Strokes
from picec.samples import sample_square
from picec.sheets import edge_drawing, with_hole, write_sheet

SIZE = 256


def run(folder: Path) -> None:
    inpainter, rng, rows = Inpainter.load(), np.random.default_rng(0), []
    for name in ("astronaut", "coffee", "chelsea"):
        photo = sample_square(name, SIZE)
        hole = Strokes(width=(0.03, 0.07), coverage=(0.15, 0.25))(SIZE, rng)
        result = inpainter.with_maps(photo, hole)
        rows.append(
            {
                "damaged": with_hole(photo, hole),
                "predicted edges": edge_drawing(result.edges, hole),
                "predicted colours": result.colors,
                "repaired": result.image,
                "original": photo,
            }
        )
    path = folder / "demo-photo.png"
    write_sheet(rows, path)
    print(f"{path}: {len(rows)} photos repaired")
