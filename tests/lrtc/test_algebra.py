import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lrtc.algebra import prox_tnn, t_identity, t_product, t_svd, t_transpose, tnn, tubal_rank

sizes = st.integers(1, 6)
shapes = st.tuples(sizes, sizes, sizes)


def random(*shape, seed=0):
    return torch.randn(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))


def block_circulant(a):
    bands = range(a.shape[2])
    return torch.cat([torch.cat([a[..., i - j] for j in bands], dim=1) for i in bands])


@given(shapes, sizes)
def test_the_t_product_convolves_tubes(shape, columns):
    a, b = random(*shape), random(shape[1], columns, shape[2], seed=1)
    bands = range(shape[2])
    slices = [sum(a[..., j] @ b[..., k - j] for j in bands) for k in bands]
    torch.testing.assert_close(t_product(a, b), torch.stack(slices, dim=2))


@given(shapes)
def test_transpose_and_identity(shape):
    a = random(*shape)
    torch.testing.assert_close(block_circulant(t_transpose(a)), block_circulant(a).T)
    torch.testing.assert_close(t_product(t_identity(shape[0], shape[2], a.dtype), a), a)


@given(shapes, st.booleans())
def test_the_t_svd_is_orthogonal_and_f_diagonal(shape, deficient):
    a = random(*shape)
    if deficient:
        a = t_product(a[:, :1], a[:1])
    u, s, v = t_svd(a)
    torch.testing.assert_close(t_product(t_product(u, s), t_transpose(v)), a)
    for q in (u, v):
        identity = t_identity(len(q), shape[2], a.dtype)
        torch.testing.assert_close(t_product(t_transpose(q), q), identity)
        torch.testing.assert_close(t_product(q, t_transpose(q)), identity)
    assert not s[~torch.eye(*shape[:2], dtype=torch.bool)].any()


@given(st.integers(0, 5), sizes)
def test_tubal_rank_counts_the_singular_tubes(rank, bands):
    a = t_product(
        random(7, 5, bands) * (torch.arange(5) < rank)[:, None], random(5, 6, bands, seed=1)
    )
    tubes = t_svd(a).s.diagonal().norm(dim=0)
    assert tubal_rank(a) == tubal_rank(a.float()) == (tubes > 1e-9).sum() == rank


@given(shapes)
def test_tnn_is_the_block_circulants_nuclear_norm_per_band(shape):
    a = random(*shape)
    expected = torch.linalg.matrix_norm(block_circulant(a), "nuc") / shape[2]
    torch.testing.assert_close(tnn(a), expected)


@given(shapes, st.floats(0.01, 5))
def test_the_proximal_step_is_optimal(shape, threshold):
    a = random(*shape)
    z = prox_tnn(a, threshold)
    # Optimal exactly when (a - z) / threshold is a subgradient of the norm at z.
    subgradient = (a - z) / threshold
    assert torch.linalg.matrix_norm(block_circulant(subgradient), 2) <= 1 + 1e-9
    assert (subgradient * z).sum() == pytest.approx(tnn(z).item(), abs=1e-9)
