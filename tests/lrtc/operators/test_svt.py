import pytest
import torch

from lrtc.operators.svt import svt, svt_by_products


@pytest.mark.parametrize("function", [svt, svt_by_products])
@pytest.mark.parametrize("dtype", [torch.float32, torch.complex64])
@pytest.mark.parametrize("threshold", [1e-4, 1e-2, 1.0, 1e3])
def test_thresholding_in_single_precision_matches_an_svd_in_double(function, dtype, threshold):
    matrices = torch.randn(4, 40, 50, dtype=dtype, generator=torch.Generator().manual_seed(0))
    matrices *= torch.logspace(0, -5, 40)[:, None]
    matrices[2, 20:], matrices[3] = 0, 0
    u, values, vh = torch.linalg.svd(matrices.to(torch.complex128), full_matrices=False)
    expected = u * (values - threshold).clamp_min(0)[:, None] @ vh
    assert (function(matrices, threshold) - expected).norm() < 1e-4 * matrices.norm()


def test_off_the_cpu_it_reads_no_value():
    assert svt(torch.empty(3, 50, 40, dtype=torch.complex64, device="meta"), 0.1).shape == (
        3,
        50,
        40,
    )
