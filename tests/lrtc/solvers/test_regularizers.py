import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lrtc.operators.transforms import cosine, cosine_basis, framelet
from lrtc.solvers.regularizers import FrameletNorm, GradientNorm, TubalNorm, UnfoldingNorm


def nuclear(matrices):
    return torch.linalg.matrix_norm(matrices, "nuc").sum()


def dct_norm(x):
    return nuclear(torch.einsum("fb,bij->fij", cosine_basis(x), x)) / len(x) ** 0.5


TERMS = {
    "tubal": (TubalNorm(cosine), dct_norm),
    "unfolding": (UnfoldingNorm(1), lambda x: nuclear(x.movedim(1, 0).flatten(1)) / 3),
    "framelet": (FrameletNorm(framelet(4, 1).double()), lambda x: nuclear(x) / len(x) ** 0.5),
    "gradient": (GradientNorm(cosine, 2, 0.5), lambda x: 0.5 * dct_norm(x)),
}


@pytest.mark.parametrize("name", TERMS)
@given(st.integers(0, 99), st.floats(0.2, 3))
def test_the_proximal_step_minimises_its_objective(name, seed, step):
    term, norm = TERMS[name]
    torch.manual_seed(seed)
    x = torch.randn(4, 5, 6, dtype=torch.float64)
    z = term.prox(x, step)

    def objective(candidate):
        return step * norm(candidate) + (candidate - x).square().sum() / 2

    others = [0.98 * z, 1.02 * z, z.lerp(x, 0.02), z + 0.01 * torch.randn_like(z)]
    assert all(objective(z) <= objective(other) + 1e-9 for other in others)


@pytest.mark.parametrize("name", TERMS)
def test_synthesis_is_the_adjoint_of_analysis(name):
    term, x = TERMS[name][0], torch.randn(4, 5, 6, dtype=torch.float64)
    y = torch.randn_like(term.analyse(x))
    torch.testing.assert_close((term.analyse(x) * y).sum(), (x * term.synthesise(y)).sum())
