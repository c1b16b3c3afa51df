from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lrtc import dap
from lrtc.algebra import prox_tnn
from lrtc.gaps import Gaps, draw_probes, split_gaps
from lrtc.settings import Solver


@pytest.fixture(scope="module")
def clip(photo):
    frames = np.stack([photo[20:84, k : k + 64, 1] for k in range(30, 38)])
    missing = torch.zeros(frames.shape, dtype=torch.bool)
    missing[:, 10:18, 20:28] = True
    for k, frame in enumerate(missing):
        frame[40:52, 6 * k : 6 * k + 12] = True
    return torch.tensor(frames) / 255, missing


def error(admm, truth):
    return (admm.estimate - truth).norm()


def noise(estimate, _):
    return torch.rand(estimate.shape, generator=torch.Generator().manual_seed(0))


def test_a_good_prior_is_trusted_and_helps(clip):
    truth, missing = clip
    trust = dap.estimate_trust(truth, missing, Solver(), lambda *_: truth)
    assert trust == (1, 1)
    coupled, alone = (dap.solve(*clip, Solver(), lambda *_: truth, t) for t in (trust, Gaps(0, 0)))
    assert error(coupled, truth) < 0.1 * error(alone, truth)


def test_a_bad_prior_is_hardly_trusted(clip):
    trust = dap.estimate_trust(*clip, Solver(), noise)
    coupled, alone = (dap.solve(*clip, Solver(), noise, t) for t in (trust, Gaps(0, 0)))
    assert max(trust) <= 0.003
    assert error(coupled, clip[0]) < 1.2 * error(alone, clip[0])


def test_the_prior_sees_the_current_estimate_and_is_called_rarely(clip):
    truth, missing = clip
    calls = []

    def prior(estimate, gap):
        calls.append((estimate, gap))
        return estimate

    admm = dap.solve(truth, missing, Solver(), prior, Gaps(0, 1))
    [(estimate, gap)] = calls
    assert torch.equal(gap, split_gaps(missing).unseen)
    assert (estimate - truth).norm() < error(dap.begin(truth, missing, Solver()), truth)
    assert admm.converged


@pytest.mark.parametrize("name", ["lam", "b1", "b2", "b3"])
def test_each_parameter_acts_on_the_missing_entries(clip, name):
    base = Solver(iterations=15)
    changed = replace(base, **{name: getattr(base, name) / 30})
    first, second = (dap.solve(*clip, s, noise, Gaps(0.01, 0.01)).estimate for s in (base, changed))
    assert (first - second).abs().max() > 1e-4


def test_with_nothing_observed_but_a_pull_the_solution_is_the_proximal_step(clip):
    truth = clip[0][:4, :16, :16]
    missing = torch.ones_like(truth, dtype=torch.bool)
    admm = dap.begin(truth, ~missing, Solver("fft", lam=2, tolerance=1e-6))
    admm.observed, admm.O = ~missing, torch.zeros_like(truth)
    admm.pull(missing, truth, trust=0.5)
    admm.solve()
    expected = prox_tnn((truth - admm.mean).movedim(0, 2), 2 / (10 * 0.5)).movedim(2, 0) + admm.mean
    torch.testing.assert_close(admm.estimate, expected, atol=1e-4, rtol=0)


def test_a_still_start_is_not_taken_for_convergence(clip):
    admm = dap.begin(*clip, Solver(b3=1e-9, iterations=5))
    admm.solve()
    assert (len(admm.history), admm.converged) == (5, False)


@given(st.tuples(st.integers(1, 5), st.integers(1, 20), st.integers(1, 20)), st.floats(0, 0.95))
def test_probes_hide_observed_entries_of_their_own_kind(shape, share):
    missing = torch.rand(shape, generator=torch.Generator().manual_seed(0)) < share
    missing[:, 0, 0] = False
    probes = draw_probes(missing)
    hidden = missing | probes.seen | probes.unseen
    assert not hidden.all()
    for probe, kind in zip(probes, split_gaps(hidden), strict=True):
        assert not (probe & (missing | ~kind)).any()
