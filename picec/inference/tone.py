"""Keeps a fill at the colour of plain surroundings, where a shift of a few levels would show."""

import numpy as np

from picec.inference.surroundings import Surroundings

PLAIN = 3 / 255
"""Surroundings whose colour varies by less than about this, grain apart, are plain."""
MOST = 8 / 255
"""A greater shift is something that the network meant."""


def match_tone(image: np.ndarray, hole: np.ndarray, wanted: np.ndarray) -> None:
    """Shifts the filled `image` where it is `wanted`."""
    around = Surroundings(hole, wanted)
    plain = np.exp(-around.variances(image)[1] / PLAIN**2)[:, None]
    if plain.max() < 0.05:
        return
    cells = around.cell_of(*np.nonzero(wanted))
    sums = np.stack([np.bincount(cells, plane)[around.cells] for plane in image[wanted].T], axis=1)
    counts = np.bincount(cells)[around.cells, None]
    # The mean of a few pixels is mostly their grain.
    shift = (around.mean(image[around.points]) * counts - sums) / counts.clip(min=32)
    image[wanted] += around.as_plane(plain * shift.clip(-MOST, MOST))[wanted]
