"""Completing maps of class labels, where a value between two classes would be a third."""

import numpy as np
from scipy import ndimage

from lrtc.methods.result import Completion
from lrtc.problem.missing import as_frames
from picec.errors import InputError

CONTEXT = 16
VOTES = 3


def nearest_labels(values: np.ndarray, missing: np.ndarray, wanted: np.ndarray) -> Completion:
    """Each gap takes the nearest observed label, and then the commonest one around it.

    Distance along an axis counts by how often labels change along it.
    """
    result = values.copy(order="K")
    for channel in zip(
        *(as_frames(x).swapaxes(0, 1) for x in (result, missing, wanted)), strict=True
    ):
        if channel[2].any():
            _fill(*channel)
    return Completion(result, blend={"nearest label": 1.0})


def _fill(planes: np.ndarray, holes: np.ndarray, gaps: np.ndarray) -> None:
    if holes.all():
        raise InputError("nothing was observed of one channel of the class labels")
    [spans] = ndimage.find_objects(gaps.view(np.uint8))
    box = tuple(slice(max(span.start - CONTEXT, 0), span.stop + CONTEXT) for span in spans)
    box = (slice(None),) * 3 if holes[box].all() else box
    labels, hole = planes[box], holes[box]
    rates = np.array([_change_rate(labels, hole, axis) for axis in range(3)])
    nearest = ndimage.distance_transform_edt(hole, rates, False, True)
    labels = labels[tuple(nearest)]
    for _ in range(VOTES):
        labels = np.where(hole, _commonest(labels, hole, rates), labels)
    np.copyto(planes[box], labels, where=gaps[box])


def _change_rate(labels: np.ndarray, missing: np.ndarray, axis: int) -> float:
    labels, missing = labels.swapaxes(0, axis), missing.swapaxes(0, axis)
    both = ~(missing[1:] | missing[:-1])
    return (np.count_nonzero((labels[1:] != labels[:-1]) & both) + 0.1) / (both.sum() + 1)


def _commonest(labels: np.ndarray, missing: np.ndarray, rates: np.ndarray) -> np.ndarray:
    widths, weight = (1.5 * np.median(rates) / rates).clip(0.1, 3), np.where(missing, 0.2, 1)
    best, most = labels.copy(), np.zeros(labels.shape, np.float32)
    for label in np.unique(labels[missing]):
        [box] = ndimage.find_objects((labels == label).view(np.uint8))
        votes = ndimage.gaussian_filter(
            weight[box] * (labels[box] == label), widths, mode="constant"
        )
        best[box][votes > most[box]] = label
        most[box] = np.maximum(most[box], votes)
    return best
