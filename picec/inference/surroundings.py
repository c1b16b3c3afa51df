"""What the known pixels around a hole say of each part of it."""

import cv2
import numpy as np

from picec.guides.push_pull import smooth_picture
from picec.inference.regions import cells_holding, depth_of

Points = tuple[np.ndarray, np.ndarray]
"""Rows and columns."""

CELL, MOST_CELLS = 8, 64
"""The least side of a cell, and the most cells across a picture."""
RING = 6
"""The least width of the ring. It grows with the cells."""
MOST_POINTS = 6000


class Surroundings:
    """A ring of known `points` around the `wanted` part of a hole, which is cut into `cells`.

    For a cell, a point counts by the inverse fourth power of its distance.
    """

    def __init__(self, hole: np.ndarray, wanted: np.ndarray) -> None:
        self.shape = height, width = hole.shape
        self.side = side = max(CELL, -(-max(hole.shape) // MOST_CELLS))
        self.grid = (-(-height // side), -(-width // side))
        ring = ~hole & (depth_of(~wanted) <= RING * side / CELL)
        points = np.flatnonzero(ring)
        if len(points) > MOST_POINTS:
            points = np.random.default_rng(0).choice(points, MOST_POINTS, replace=False)
        homes = self.cell_of(*np.divmod(points, width))
        order = homes.argsort(kind="stable")
        self.points = np.divmod(points[order], width)
        homes, self._starts, self.counts = np.unique(
            homes[order], return_index=True, return_counts=True
        )
        self.cells = np.flatnonzero(cells_holding(wanted, side))
        rows, columns = (side * x + side // 2 for x in np.divmod(self.cells, self.grid[1]))
        self.centres = rows.clip(max=height - 1), columns.clip(max=width - 1)
        here, there = (np.array(np.divmod(x, self.grid[1]), "f4") for x in (self.cells, homes))
        squares = sum(np.subtract.outer(a, b) ** 2 for a, b in zip(here, there, strict=True))
        self._weights = 1 / np.square(squares + 1)
        self._weights /= (self._weights @ self.counts.astype("f4"))[:, None]

    def cell_of(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return rows // self.side * self.grid[1] + columns // self.side

    def _totals(self, values: np.ndarray) -> np.ndarray:
        """Of `values` (points, ...), within each cell that has points."""
        return np.add.reduceat(values, self._starts, dtype=np.float32)

    def _spread(self, totals: np.ndarray) -> np.ndarray:
        """From those totals, the weighted means (cells, ...) that the hole's cells see."""
        return np.tensordot(self._weights, totals, 1)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self._spread(self._totals(values))

    def variances(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each cell, that of its surroundings within cells, and that between them."""
        colors = image[self.points]
        of_means = self._spread(self._totals(colors) ** 2 / self.counts.astype("f4")[:, None])
        within, between = self.mean(colors**2) - of_means, of_means - self.mean(colors) ** 2
        return within.mean(axis=1).clip(min=0), between.mean(axis=1).clip(min=0)

    def as_plane(self, values: np.ndarray) -> np.ndarray:
        """`values` (cells, C) at each pixel (H, W, C), interpolated."""
        grid = np.zeros((self.grid[0] * self.grid[1], values.shape[1]), np.float32)
        grid[self.cells] = values
        known = np.zeros(len(grid), bool)
        known[self.cells] = True
        grid = smooth_picture(grid.reshape(*self.grid, -1), ~known.reshape(self.grid))
        plane = cv2.resize(grid, None, fx=self.side, fy=self.side, interpolation=cv2.INTER_LINEAR)
        return np.atleast_3d(plane)[: self.shape[0], : self.shape[1]]
