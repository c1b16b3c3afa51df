"""Pictures side by side, for people to look at."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from picec.io.picture import Picture
from picec.io.writing import write_picture
from picec.utils.arrays import to_bytes, to_pil, to_unit

GAP = 4
HEADING = 22


def with_hole(image: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """`image` with its hole in white."""
    return np.where(hole[..., None], 1, to_unit(np.atleast_3d(image)))


def edge_drawing(edges: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """Black on white, with the generated part in blue, as in the paper's Figure 4."""
    return 1 - edges[..., None] * np.where(hole[..., None], (1, 0.7, 0), 1)


def panels(
    photo: np.ndarray, hole: np.ndarray, result: np.ndarray, edges: np.ndarray, colors: np.ndarray
) -> dict[str, np.ndarray]:
    """One row of the paper's Figure 4."""
    return {
        "damaged": with_hole(photo, hole),
        "predicted edges": edge_drawing(edges, hole),
        "predicted colours": colors,
        "repaired": result,
        "original": photo,
    }


def write_sheet(rows: Sequence[Mapping[str, np.ndarray]], path: Path) -> None:
    """Rows of equally sized pictures, bytes or floats in [0, 1], headed by the first row's keys."""
    height, width = next(iter(rows[0].values())).shape[:2]
    size = (len(rows[0]) * (width + GAP) - GAP, HEADING + len(rows) * (height + GAP) - GAP)
    sheet = Image.new("RGB", size, "white")
    for column, title in enumerate(rows[0]):
        left = column * (width + GAP)
        ImageDraw.Draw(sheet).text((left + 2, 3), title, "black", font_size=14)
        for number, row in enumerate(rows):
            pixels = to_bytes(np.atleast_3d(row[title]))
            sheet.paste(to_pil(pixels), (left, HEADING + number * (height + GAP)))
    write_picture(Picture(np.array(sheet)), path)
