import numpy as np
import pytest

from lrtc.methods.result import Completion
from lrtc.pieces.tally import Tally


def test_pieces_add_up_to_the_whole():
    filled = np.zeros((12, 4, 5), bool)
    filled[:, 1, :2] = filled[:6, 3, 3] = True
    tally = Tally(filled.shape, band_axis=0)
    for run, error, name in ((slice(0, 6), 1.0, "early"), (slice(6, 12), 3.0, "late")):
        result = Completion(None, uncertainty=filled[run] * error, blend={name: 1}, empty_tubes=9)
        tally.add((run, slice(0, 4), slice(0, 5)), result, filled[run])
    total = tally.summary()
    assert (total.filled, total.empty_tubes, total.blend) == (30, 2, {"early": 0.6, "late": 0.4})
    assert total.error == pytest.approx(np.sqrt((18 + 12 * 9) / 30))
