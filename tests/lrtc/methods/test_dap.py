from itertools import pairwise

import numpy as np
import pytest

import lrtc
from lrtc.problem.patterns import video_holes
from lrtc.settings import Dap


@pytest.fixture(scope="module")
def holes(clip):
    return video_holes(clip.shape, np.random.default_rng(1))


def noise(estimate, gaps):
    return np.random.default_rng(0).random(estimate.shape)


def test_on_holes_it_beats_either_prior_alone(clip, holes, rms):
    coupled, *alone = (
        rms(lrtc.complete(clip, holes, method).data, clip, holes)
        for method in ("dap", "tnn", "inpaint", Dap(trust=0))
    )
    assert coupled < 0.85 * min(alone)


def test_on_scattered_entries_it_beats_its_parts_and_tctv(clip, rms):
    missing = np.random.default_rng(0).random(clip.shape) > 0.1
    results = [lrtc.complete(clip, missing, name) for name in ("dap", "tnn", "inpaint", "tctv")]
    coupled, *others = (rms(result.data, clip, missing) for result in results)
    assert coupled < 0.85 * min(others)
    assert all(result.converged for result in results)


def test_a_good_prior_is_trusted_and_a_bad_one_is_not(clip, holes, rms):
    unit = (clip - clip[~holes].min()) / np.ptp(clip[~holes])
    good, bad = (lrtc.complete(clip, holes, "dap", prior=p) for p in (lambda *_: unit, noise))
    alone = rms(lrtc.complete(clip, holes, Dap(trust=0)).data, clip, holes)
    assert (good.trust.seen, good.trust.unseen) == (1, 1)
    assert rms(good.data, clip, holes) < 0.15 * alone
    assert max(bad.trust) <= 0.003
    assert rms(bad.data, clip, holes) < 1.3 * alone


def test_the_x_step_refines_the_low_rank_iterate(clip):
    missing, seen = np.random.default_rng(0).random(clip.shape) > 0.3, []

    def prior(estimate, gaps):
        seen.append(estimate)
        return estimate

    lrtc.complete(clip, missing, Dap(trust=0.01, passes=4), prior=prior)
    _, _, *steps = seen  # the first two calls make the start, without held-out entries and with
    assert len(steps) == 4
    assert all(np.abs(after - before).max() > 1e-3 for before, after in pairwise(steps))
