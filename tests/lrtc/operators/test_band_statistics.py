import torch

from lrtc.operators.band_statistics import kriged, weak_components


def test_kriging_is_the_conditional_mean_of_each_tube():
    torch.manual_seed(0)
    detail, observed = torch.randn(1, 5, 16, 16).cumsum(1), (torch.rand(1, 5, 16, 16) < 0.5).float()
    tubes = detail.view(5, -1)
    covariance = tubes @ tubes.T / 256
    result = (detail + kriged(detail, observed, ridge=0.1, steps=8)).view(5, -1)
    for pixel, seen in enumerate(observed.view(5, -1).T.bool()):
        system = (covariance + 0.1 * covariance.diag().diag())[seen][:, seen]
        expected = covariance[:, seen] @ torch.linalg.solve(system, tubes[seen, pixel])
        torch.testing.assert_close(result[:, pixel], expected, atol=1e-3, rtol=0)


def test_the_weak_components_of_one_spectrum_with_noise_are_the_noise():
    torch.manual_seed(0)
    noise = 0.01 * torch.randn(1, 20, 32, 16)
    [weak] = weak_components(torch.randn(1, 20, 1, 1) * torch.randn(32, 16) + noise, 0.1)
    assert (weak - noise).norm() < 0.35 * noise.norm()
