"""What an entry's error grows with, as far as an estimate and its mask show it."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from torch import Tensor

from lrtc.problem.masked_tensor import MaskedTensor
from picec.guides.push_pull import smooth_picture

MARGIN = 12
FARTHEST = 8
"""Frames, up to which the distance to an observed entry of the same tube is counted."""


def _blur(plane: np.ndarray, width: float) -> np.ndarray:
    return cv2.GaussianBlur(plane, (0, 0), width, borderType=cv2.BORDER_REFLECT)


def _from_the_rim(plane: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """A fill is smoother than what it replaces, so its surroundings say more about the detail."""
    return plane if hole.all() else smooth_picture(plane[..., None], hole)[..., 0]


def _run_length(gaps: np.ndarray) -> np.ndarray:
    """How many frames from the first are missing in a row. The clip's end is no observation."""
    run = np.logical_and.accumulate(gaps[:FARTHEST])
    return np.where(run[-1], FARTHEST, run.sum(axis=0).clip(1)).astype(np.float32)


def usual_powers(guesses: int) -> np.ndarray:
    """What a fit to few samples leans toward, in the order of `cues`."""
    return np.array([0.15, 0.35, 0.1, 0.1, *[0.25 / max(guesses, 1)] * guesses, 0.2, 0.4])


def cues(
    estimate: Tensor,
    tensor: MaskedTensor,
    kind: Tensor,
    where: Tensor,
    guesses: Sequence[Tensor],
    floor: float,
) -> Iterator[tuple[tuple[int, slice, slice], np.ndarray]]:
    """For each band, a box around the entries `where`, and the cues' logarithms (cues, H, W).

    `kind` marks the holes among the gaps, and `guesses` are the candidates' own.
    """
    values, missing, holes, asked = (
        x.cpu().numpy() for x in (estimate, tensor.missing, kind, where)
    )
    guessed, step = [guess.cpu().numpy() for guess in guesses], tensor.channels
    for band in np.flatnonzero(asked.any(axis=(1, 2))).tolist():
        left, top, width, height = cv2.boundingRect(asked[band].view(np.uint8))
        rows = slice(max(top - MARGIN, 0), top + height + MARGIN)
        columns = slice(max(left - MARGIN, 0), left + width + MARGIN)
        tube, gaps = (
            values[band % step :: step, rows, columns],
            missing[band % step :: step, rows, columns],
        )
        frame = band // step
        plane, hole = np.ascontiguousarray(tube[frame]), holes[band, rows, columns] & gaps[frame]

        detail = np.abs(plane - _blur(plane, 1))
        beside = [tube[k] for k in (frame - 1, frame + 1) if 0 <= k < len(tube)] or [plane]
        change = np.mean([np.abs(other - plane) for other in beside], axis=0)
        amounts = [
            _blur(detail, 1.2),
            _from_the_rim(_blur(detail, 2.5), hole),
            _blur(change, 1.2),
            _from_the_rim(_blur(change, 2.5), hole),
            *(guess[band, rows, columns] for guess in guessed),
        ]
        depth = cv2.distanceTransform(gaps[frame].astype(np.uint8), cv2.DIST_L2, 3)
        before, after = (_run_length(side) for side in (gaps[frame::-1], gaps[frame:]))
        planes = [
            *(amount + floor for amount in amounts),
            depth.clip(1, max(plane.shape)),
            before * after / (before + after),
        ]
        yield (band, rows, columns), np.log(np.stack(planes))
