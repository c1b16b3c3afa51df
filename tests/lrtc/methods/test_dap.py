from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lrtc.admm import Admm
from lrtc.algebra import prox_tnn, t_product
from lrtc.methods import dap
from lrtc.observation import Observation, Samples
from lrtc.operators.transforms import along_bands, fourier
from lrtc.problem.holdout import Gaps, draw_probes, split_gaps
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.settings import LowRank, Solver
from lrtc.solvers.consensus_admm import ConsensusAdmm
from lrtc.solvers.regularizers import TubalNorm

NO_TRUST = Gaps(0, 0, 0)


@pytest.fixture(scope="module")
def clip(photo):
    frames = np.stack([photo[20:84, k : k + 64, 1] for k in range(30, 38)])
    missing = torch.zeros(frames.shape, dtype=torch.bool)
    missing[:, 10:18, 20:28] = True
    for k, frame in enumerate(missing):
        frame[40:52, 6 * k : 6 * k + 12] = True
    return MaskedTensor(torch.tensor(frames) / 255, missing)


def error(admm, clip):
    return (admm.estimate - clip.data).norm()


def both(prior):
    return SimpleNamespace(for_holes=prior, for_scattered=prior)


NOISE = both(lambda x, *_: torch.rand(x.shape, generator=torch.Generator().manual_seed(0)))


def test_a_good_prior_is_trusted_and_helps(clip):
    oracle = both(lambda *_: clip.data)
    trust = dap.estimate_trust(clip, Solver(), oracle)
    assert trust[:2] == (1, 1)
    coupled, alone = (dap.solve(clip, Solver(), oracle, t) for t in (trust, NO_TRUST))
    assert error(coupled, clip) < 0.1 * error(alone, clip)


def test_a_bad_prior_is_hardly_trusted(clip):
    trust = dap.estimate_trust(clip, Solver(), NOISE)
    coupled, alone = (dap.solve(clip, Solver(), NOISE, t) for t in (trust, NO_TRUST))
    assert max(trust) <= 0.003
    assert error(coupled, clip) < 1.2 * error(alone, clip)


def test_the_prior_sees_the_current_estimate_and_is_called_rarely(clip):
    calls = []

    def prior(estimate, gap, channels):
        calls.append((estimate, gap))
        return estimate

    admm = dap.solve(clip, Solver(), both(prior), Gaps(0, 1, 0))
    [(estimate, gap)] = calls
    assert torch.equal(gap, split_gaps(clip.missing).unseen)
    assert (estimate - clip.data).norm() < error(dap.begin(clip, Solver()), clip)
    assert admm.converged


@pytest.mark.parametrize("name", ["lam", "b1", "b2", "b3"])
def test_each_parameter_acts_on_the_missing_entries(clip, name):
    base, trust = Solver(iterations=15), Gaps(0.01, 0.01, 0.01)
    changed = replace(base, **{name: getattr(base, name) / 30})
    first, second = (dap.solve(clip, s, NOISE, trust).estimate for s in (base, changed))
    assert (first - second).abs().max() > 1e-4


def test_with_nothing_observed_but_a_pull_the_solution_is_the_proximal_step(clip):
    truth = clip.data[:4, :16, :16]
    missing = torch.ones_like(truth, dtype=torch.bool)
    admm = Admm(Samples(truth, missing), 0 * truth, Solver("fft", lam=2, tolerance=1e-6))
    admm.pull(missing, truth, trust=0.5)
    admm.solve()
    expected = prox_tnn(truth.movedim(0, 2), 2 / (10 * 0.5)).movedim(2, 0)
    torch.testing.assert_close(admm.estimate, expected, atol=1e-4, rtol=0)


def test_a_still_start_is_not_taken_for_convergence(clip):
    admm = dap.begin(clip, Solver(b3=1e-9, iterations=5))
    admm.solve()
    assert (len(admm.history), admm.converged) == (5, False)


class Mixed(Observation):
    """Samples of rotated tubes: a degradation that is no mask."""

    def __init__(self, truth):
        self.rotation = torch.linalg.qr(torch.randn(len(truth), len(truth))).Q
        self.kept = torch.rand(truth.shape) < 0.7
        super().__init__(self.degrade(truth))

    def degrade(self, tensor):
        return along_bands(self.rotation, tensor) * self.kept

    def adjoint(self, measured):
        return along_bands(self.rotation.T, measured * self.kept)

    def solve(self, right, scale, diagonal):
        gains = scale * self.kept + torch.as_tensor(diagonal).mean()
        return along_bands(self.rotation.T, along_bands(self.rotation, right) / gains)


@pytest.mark.parametrize(
    "begin",
    [
        lambda *problem: Admm(*problem, Solver("fft")),
        lambda *problem: ConsensusAdmm(*problem, [TubalNorm(fourier)], LowRank()),
    ],
)
def test_the_solvers_take_another_linear_degradation(begin):
    torch.manual_seed(0)
    truth = t_product(torch.randn(30, 2, 6), torch.randn(2, 30, 6)).movedim(2, 0) / 20
    solver = begin(Mixed(truth), torch.zeros_like(truth))
    solver.solve()
    assert (solver.estimate - truth).norm() < 0.02 * truth.norm()


def test_holes_are_told_from_scattered_entries(clip):
    sprinkled = torch.rand(clip.data.shape, generator=torch.Generator().manual_seed(0)) < 0.5
    gaps = split_gaps(clip.missing | sprinkled)
    assert gaps.unseen[:, 10:18, 20:28].all()
    assert gaps.seen[0, 40:52, :12].all()
    assert gaps.scattered.sum() > 0.95 * (sprinkled & ~clip.missing).sum()


@given(st.tuples(st.integers(1, 5), st.integers(1, 20), st.integers(1, 20)), st.floats(0, 0.95))
def test_probes_hide_observed_entries_and_never_all(shape, share):
    missing = torch.rand(shape, generator=torch.Generator().manual_seed(0)) < share
    missing[:, 3:9, 3:9], missing[:, 0, 0] = True, False
    gaps = split_gaps(missing)
    assert torch.equal(sum(gaps), missing.long())
    hidden = sum(draw_probes(gaps)) + missing
    assert hidden.max() <= 1
    assert not hidden.all()
