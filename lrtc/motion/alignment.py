"""Gauss-Newton steps that align two grey planes to a fraction of a pixel, on known pixels only."""

from typing import NamedTuple

import cv2
import numpy as np

from lrtc.motion.planes import gradients, grid, grown, whole

NOISE = 0.004
"""Differences below this, one step of eight bits, all count as a match."""
STIFFNESS = 3.0
"""How firmly the flow at one scale is tied to that at the next coarser."""
AFFINE_DAMPING = 1.0


class Evidence(NamedTuple):
    """The normal equations for the shift of each cell of 2 x 2 pixels: the structure tensor, and
    the gradient times the difference. Pixels count less where their surroundings match badly."""

    xx: np.ndarray
    xy: np.ndarray
    yy: np.ndarray
    x: np.ndarray
    y: np.ndarray

    def coarser(self) -> "Evidence":
        return Evidence(*(4 * cv2.pyrDown(term) for term in self))


def evidence(target: np.ndarray, warped: np.ndarray, valid: np.ndarray) -> Evidence:
    weight = (~grown(~valid, 1)).astype(np.float32)
    difference = target - warped
    # A change of light is no motion.
    difference -= _mean_nearby(difference, weight, 21)
    weight /= _mean_nearby(difference * difference, weight, 5) + NOISE**2
    dx, dy = gradients((target + warped) / 2)
    wx, wy = weight * dx, weight * dy
    return Evidence(wx * dx, wx * dy, wy * dy, wx * difference, wy * difference).coarser()


def _mean_nearby(plane: np.ndarray, weight: np.ndarray, side: int) -> np.ndarray:
    return cv2.blur(plane * weight, (side, side)) / (cv2.blur(weight, (side, side)) + 1e-4)


def affine_step(target: np.ndarray, warped: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """The 3 x 3 matrix that takes each pixel of `target` to its match in `warped`."""
    cells = evidence(target, warped, valid).coarser()
    height, width = target.shape
    radius = max(height, width) / 2
    centring = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, radius]]) / radius
    places = 4 * grid(whole(cells.x)).reshape(-1, 2)
    basis = centring[:, :2] @ places.T + centring[:, 2:]
    xx, xy, yy = (basis * term.ravel() @ basis.T for term in cells[:3])
    normal = np.block([[xx, xy], [xy, yy]]) + AFFINE_DAMPING * np.diag([30, 30, 1] * 2)
    step = np.linalg.solve(normal, np.concatenate([basis @ term.ravel() for term in cells[3:]]))
    return np.eye(3) + np.vstack([step.reshape(2, 3) @ centring, np.zeros(3)])


def flow_step(target: np.ndarray, warped: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """The shift (height, width, 2) from each pixel of `target` to its match in `warped`.

    Each scale starts from the next coarser, and keeps that where it has no evidence of its own. So
    the flow is completed inside holes, along edges and over flat areas, all in one way.
    """
    return cv2.pyrUp(
        cv2.merge(_shifts(evidence(target, warped, valid))), dstsize=target.shape[::-1]
    )


def _shifts(cells: Evidence) -> list[np.ndarray]:
    x, y, size = cells.x, cells.y, cells.x.shape[::-1]
    if max(size) > 3:
        coarse = [cv2.pyrUp(shift, dstsize=size) for shift in _shifts(cells.coarser())]
        x, y = x + STIFFNESS * coarse[0], y + STIFFNESS * coarse[1]
    # The relative part keeps the determinant positive in float32 along a straight edge.
    xx, yy = 1.001 * cells.xx + STIFFNESS, 1.001 * cells.yy + STIFFNESS
    determinant = xx * yy - cells.xy * cells.xy
    return [(yy * x - cells.xy * y) / determinant, (xx * y - cells.xy * x) / determinant]


def moved(places: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return cv2.transform(places, matrix[:2])


def snapped(matrix: np.ndarray, places: np.ndarray, tolerance: float) -> np.ndarray:
    """A shift by whole pixels in place of a matrix that is nearly one, as with a still camera."""
    corners = places[[0, 0, -1, -1], [0, -1, 0, -1]][None]
    shifts = (moved(corners, matrix) - corners)[0]
    x, y = nearest = shifts.mean(axis=0).round()
    if abs(shifts - nearest).max() > tolerance:
        return matrix
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)
