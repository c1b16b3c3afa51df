from dataclasses import replace

import pytest
import torch

from lrtc.admm import Admm
from lrtc.algebra import prox_tnn, t_product
from lrtc.observation import Observation
from lrtc.operators.transforms import along_bands, fourier
from lrtc.problem.masked_tensor import MaskedTensor
from lrtc.settings import LowRank, Solver
from lrtc.solvers.consensus_admm import ConsensusAdmm
from lrtc.solvers.regularizers import TubalNorm


@pytest.fixture(scope="module")
def tensor():
    generator = torch.Generator().manual_seed(0)
    values, draws = torch.rand(2, 4, 12, 14, generator=generator)
    return MaskedTensor(values, draws < 0.4)


def test_two_steps_are_the_stated_updates(tensor):
    lam, b1, b2, b3, trust = 0.3, 2.0, 3.0, 0.5, 0.2
    observed, mask, start = tensor.values, (~tensor.missing).float(), tensor.start()
    W = trust * (1 - mask)
    admm = Admm(tensor, start, Solver("fft", lam, b1, b2, b3, 1.0), lambda x: x.square(), W)
    X = Y = start
    B, L1, L2, L3 = observed, 0, 0, 0
    for _ in range(2):
        centred = (Y + L3 / b3 - tensor.mean).movedim(0, 2)
        Z = tensor.mean + prox_tnn(centred, lam / b3).movedim(2, 0)
        Y = (mask * (b2 * B + L2) + b2 * W * X + b3 * Z - L3) / (b2 * mask + b2 * W + b3)
        B = (b1 * observed - L1 + b2 * mask * Y - L2) / (b1 + b2)
        X = torch.where(tensor.missing, Y, B).square()
        L1, L2, L3 = L1 + b1 * (B - observed), L2 + b2 * (B - mask * Y), L3 + b3 * (Y - Z)
        admm.step()
    torch.testing.assert_close((admm.X, admm.Y, admm.Z, admm.L1), (X, Y, Z, L1))


def test_the_prior_is_asked_only_when_it_is_due(tensor):
    asked = []
    admm = Admm(
        tensor,
        tensor.start(),
        Solver(),
        lambda x: asked.append(len(admm.history)) or x,
        when=(1, 4),
    )
    admm.solve(until=8)
    assert asked == [1, 4]


def test_b3_rises_to_its_own_limit_whatever_b1_is(tensor):
    admm = Admm(tensor, tensor.start(), Solver(b1=0.1, b3=1, growth=2, b3_limit=5, tolerance=0))
    admm.solve(until=4)
    assert admm.b3 == 5


@pytest.mark.parametrize("name", ["lam", "b1", "b2", "b3"])
def test_each_parameter_acts_on_the_missing_entries(tensor, name):
    base, estimates = Solver(iterations=15), []
    for settings in (base, replace(base, **{name: getattr(base, name) / 30})):
        admm = Admm(tensor, tensor.start(), settings, trust=0.01 * tensor.missing)
        admm.solve()
        estimates.append(admm.estimate)
    assert torch.dist(*estimates, p=torch.inf) > 1e-4


def test_with_nothing_observed_the_solution_is_the_proximal_step_at_x(tensor):
    nothing = MaskedTensor(tensor.values, torch.ones_like(tensor.missing))
    admm = Admm(nothing, tensor.values, Solver("fft", lam=2, tolerance=1e-6), trust=0.5)
    admm.solve()
    expected = prox_tnn(tensor.values.movedim(0, 2), 2 / (10 * 0.5)).movedim(2, 0)
    torch.testing.assert_close(admm.estimate, expected, atol=1e-4, rtol=0)


def test_a_still_start_is_not_taken_for_convergence(tensor):
    admm = Admm(tensor, tensor.start(), Solver(b3=1e-9, iterations=5))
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
