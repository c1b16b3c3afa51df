from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import distance_transform_edt

from lrtc.cli import main
from lrtc.completion import Completion
from lrtc.demo import sample_video


@pytest.fixture
def lrtc_complete(tmp_path, monkeypatch, error_of, sample):
    """`lrtc complete` in an empty folder but for hole.png, with the nearest neighbour as solver."""
    monkeypatch.chdir(tmp_path)
    Image.fromarray(sample.hole).save("hole.png")

    def nearest(data, missing, method=None, *, keep_missing=None, **settings):
        run.calls.append(SimpleNamespace(data=data, missing=missing, **settings))
        far = [1, 1, 99, 50][: data.ndim]
        sources = distance_transform_edt(missing, far, return_distances=False, return_indices=True)
        filled = missing if keep_missing is None else missing & ~keep_missing
        values, errors = np.where(filled, data[tuple(sources)], data), filled * np.float32(1.5)
        result = Completion(values, filled=int(filled.sum()), error=1.5)
        object.__setattr__(result, "uncertainty", errors)
        return result

    def run(line):
        main(["complete", *line.split()])

    def refused(line):
        """The error, which must come before the solve and leave no file."""
        before, calls = set(tmp_path.rglob("*")), len(run.calls)
        error = error_of(main, "complete", *line.split())
        assert (set(tmp_path.rglob("*")), len(run.calls)) == (before, calls)
        return error

    run.calls, run.refused = [], refused
    monkeypatch.setattr("lrtc.completion.complete", nearest)
    return run


@pytest.fixture
def in_pieces(monkeypatch):
    """Makes every file a large one."""
    monkeypatch.setattr("lrtc.problem.limits.IN_MEMORY_ENTRIES", 0)
    monkeypatch.setattr("lrtc.pieces.lazy.BLOCK_ENTRIES", 5000)
    settings = {"CONTEXT_PIXELS": 12, "CONTEXT_FRAMES": 2, "SHORT_AXIS": 4, "DENSE": 1}
    settings |= {"LEAST_ENTRIES": 0, "SMALL_ENTRIES": 0, "MOST_ENTRIES": 9000}
    for name, value in settings.items():
        monkeypatch.setattr(f"lrtc.pieces.plan.{name}", value)


@pytest.fixture(scope="session")
def sample():
    """Twelve frames of 48x32 px in three types, and a hole at odd places."""
    grey = sample_video(12)[40:72, 60:108]
    hole = np.zeros(grey.shape[:2], bool)
    hole[9:14, 21:25] = True

    def assert_filled(result, truth):
        assert (result.shape, result.dtype) == (truth.shape, truth.dtype)
        np.testing.assert_array_equal(result[~hole], truth[~hole])
        assert 0 < np.abs(result.astype(float) - truth)[hole].mean() < 0.15 * truth.max()

    color = np.stack([grey, grey[::-1], 255 - grey], axis=2)
    return SimpleNamespace(
        grey=grey, deep=grey * np.uint16(200), color=color, hole=hole, assert_filled=assert_filled
    )
